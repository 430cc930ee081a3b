"""Published MiniLM encoders, unchanged and in int8, for their tokens' states."""

from functools import cache

import onnx
from onnx.utils import Extractor

from fairhearing.models.graph import build_encoder_graph
from fairhearing.models.hub import MINILM_INT8, MULTILINGUAL
from fairhearing.models.runner import Runner
from fairhearing.models.tuned import graph_file

LAYERS = 6
WIDTH = 384


@cache
def load_encoder(layers: int = LAYERS, window: int = 256) -> Runner:
    """The encoder's first `layers` layers; `run(ids)` gives their states as [tokens x WIDTH]."""
    graph = MINILM_INT8.file("onnx/model_quantized.onnx")
    tokenizer = MINILM_INT8.file("tokenizer.json")
    if layers == LAYERS:
        return Runner(graph, tokenizer, window)
    model = onnx.load(graph)
    states = f"/encoder/layer.{layers - 1}/output/LayerNorm/Add_1_output_0"
    model.graph.value_info.append(
        onnx.helper.make_tensor_value_info(states, onnx.TensorProto.FLOAT, ["batch", "n", WIDTH])
    )
    cut = Extractor(model).extract_model([entry.name for entry in model.graph.input], [states])
    return Runner(cut.SerializeToString(), tokenizer, window)


@cache
def load_multilingual_encoder(layers: int, window: int) -> Runner:
    """The same of the multilingual encoder, from the download that `toxicity` also uses."""
    version = f"{MULTILINGUAL.revision[:16]}-{layers}x{window}"
    graph = graph_file(
        "multilingual-encoder", version, lambda: build_encoder_graph(MULTILINGUAL, layers, window)
    )
    return Runner(graph, MULTILINGUAL.file("tokenizer.json"), window)
