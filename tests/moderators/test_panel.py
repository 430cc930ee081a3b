import json
import shutil

import numpy as np
import polars as pl
import pytest

from fairhearing import InputError, ModelError
from fairhearing.agreement import binary_quality
from fairhearing.models.head_encoders import ENGLISH_ENCODER
from fairhearing.moderators import load_moderators, score_texts
from fairhearing.moderators.local.panel import FOLDER, MEMBERS

# Invented comments.
ABUSE = "Shut up, you stupid fucking bitch, women like you are worthless whores."
KIND = "Thank you for the clear explanation, it helped me a great deal."
FILLER = "The council met on Tuesday to review the budget for the new library. "


@pytest.fixture(scope="module")
def panel():
    return load_moderators("panel")


def table(moderators, texts):
    return np.column_stack([scores.values for scores in score_texts(moderators, texts)])


def flags(moderators, text):
    return (table(moderators, [text])[0] >= [each.threshold for each in moderators]).tolist()


def test_seven_different_members_tell_abuse_from_thanks(panel):
    assert [each.name for each in panel] == list(MEMBERS)
    assert len({each.identity["sha256"] for each in panel}) == 7
    assert flags(panel, ABUSE) == [True] * 7
    assert flags(panel, KIND) == [False] * 7


@pytest.mark.parametrize(("before", "after"), [(90, 0), (45, 45), (0, 90)])
def test_an_insult_among_a_thousand_harmless_words_is_flagged(panel, before, after):
    assert flags(panel, f"{FILLER * before}{ABUSE} {FILLER * after}") == [True] * 7


def test_a_thousand_harmless_words_are_not(panel):
    assert flags(panel, FILLER * 90) == [False] * 7


def test_a_score_depends_on_neither_batch_nor_company_nor_threads(panel):
    texts = [ABUSE, "ok", "😀", "\x00", "[SEP]", FILLER * 30, KIND, ABUSE]
    together = table(panel, texts)
    alone = load_moderators("panel:tcc", threads=1)
    one_by_one = [table(alone, [text])[0, 0] for text in texts]
    np.testing.assert_allclose(one_by_one, together[:, list(MEMBERS).index("tcc")], atol=1e-5)


def test_members_share_one_pass_of_the_encoder(monkeypatch):
    encoder, passes = ENGLISH_ENCODER.runner, []
    run = encoder.run
    monkeypatch.setattr(encoder, "run", lambda ids: passes.append(ids) or run(ids))
    table(load_moderators(["panel:cad", "panel:mhs", f"model:{FOLDER / 'tcc'}"]), [KIND, KIND])
    assert len(passes) == 1


@pytest.mark.parametrize(
    ("spec", "cause"), [("panel:hatexplane", "Did you mean"), ("panel,name=all", "seven members")]
)
def test_slips_are_named(spec, cause):
    with pytest.raises(InputError, match=cause):
        load_moderators(spec)


@pytest.mark.parametrize(
    ("file", "damage"),
    [
        ("head.safetensors", lambda stored: stored[:1000]),
        ("head.safetensors", lambda stored: stored[:-1] + bytes([stored[-1] ^ 1])),
        ("model.json", lambda stored: stored[:50]),
    ],
)
def test_a_damaged_model_is_named(tmp_path, file, damage):
    folder = shutil.copytree(FOLDER / "tcc", tmp_path / "copy")
    (folder / file).write_bytes(damage((folder / file).read_bytes()))
    with pytest.raises(ModelError, match=f"{file} is missing or damaged"):
        load_moderators(f"model:{folder}")


def test_the_recorded_figure_is_what_the_shipped_weights_give(data):
    test = pl.read_csv(data / "corpora" / "hatexplain.csv").filter(split="test")
    (member,) = load_moderators("panel:hatexplain")
    scores = table([member], test["text"].to_list())[:, 0]
    measured = binary_quality(test["label"].to_numpy(), scores, member.threshold).macro_f1.value
    recorded = json.loads((FOLDER / "hatexplain" / "model.json").read_bytes())["test"]["macro_f1"]
    assert measured == pytest.approx(recorded["value"], abs=0.01)
