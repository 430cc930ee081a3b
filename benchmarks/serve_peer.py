"""The server that one would write in an afternoon: FastAPI around a RoBERTa-base pipeline.

python benchmarks/serve_peer.py

Its head is untrained, which costs the same time as a trained one. `serve.py` starts it.
"""

import socket

import uvicorn
from fastapi import FastAPI
from transformers import logging, pipeline

logging.set_verbosity_error()
logging.disable_progress_bar()
classify = pipeline("text-classification", "FacebookAI/roberta-base", device="cpu")
app = FastAPI()


@app.post("/v1alpha1/comments:analyze")
def analyze(request: dict):
    (found,) = classify(request["comment"]["text"], truncation=True)
    return {"attributeScores": {"TOXICITY": {"summaryScore": {"value": found["score"]}}}}


if __name__ == "__main__":
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"Serving on http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])
