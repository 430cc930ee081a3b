"""Carrying a threshold and a scale over. All comments and scores are invented."""

import json

import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

import fairhearing
from fairhearing.analysis.transfer.calibration import fit_calibration, read_calibrations
from fairhearing.analysis.transfer.threshold import best_threshold

SCORES = st.integers(0, 20).map(lambda step: step / 20)


def test_a_rescaled_moderator_changes_nothing(cli, recorded, tmp_path):
    frame = pl.read_csv(recorded).with_columns(cubed=pl.col("a") ** 3)
    frame.write_csv(recorded)
    sides = ("--from", "column:a,threshold=0.7", "--to", "column:cubed")
    found = cli("transfer", recorded, *sides, "--out", tmp_path / "c.json", "--json").json
    calibration = read_calibrations(tmp_path / "c.json")["TOXICITY"]

    assert found["threshold"] == pytest.approx(0.7**3, abs=0.005)
    assert (found["cohen_kappa"]["value"], found["changes"]) == (1, [])
    assert calibration(frame["cubed"].to_numpy()) == pytest.approx(frame["a"].to_numpy(), abs=0.02)


def test_changes_are_listed_and_held_out_figures_are_honest(cli, recorded, tmp_path):
    frame = pl.read_csv(recorded).with_row_index("row", 1)
    result = fairhearing.transfer(
        recorded, old="column:a", new="column:c", changes=tmp_path / "c.csv"
    )
    old, new = frame["a"] >= 0.5, frame["c"] >= result.threshold

    assert result.cohen_kappa.value == pytest.approx(cohen_kappa_score(old, new))
    assert result.held_out.cohen_kappa.value < result.cohen_kappa.value
    assert (
        pl.read_csv(tmp_path / "c.csv")["row"].to_list()
        == frame["row"].filter(old != new).to_list()
    )
    assert "now flagged" in cli("transfer", recorded, "--from", "column:a", "--to", "column:c").out


def test_a_run_folder_gives_what_its_file_gives(recorded, tmp_path):
    run = fairhearing.audit(recorded, out=tmp_path / "run", moderators="column:a", recalls=False)
    sides = {"old": "column:a", "new": "column:b", "sample": 900}

    assert (
        fairhearing.transfer(run.folder, **sides).to_dict()
        == fairhearing.transfer(recorded, **sides).to_dict()
    )


def test_few_flags_get_a_warning_and_none_an_error(cli, recorded):
    few = cli("transfer", recorded, "--from", "column:a,threshold=0.88", "--to", "column:b")
    none = cli("transfer", recorded, "--from", "column:a,threshold=1", "--to", "column:b")

    assert (few.code, none.code) == (0, 2)
    assert "too few to tell" in few.err
    assert "no decisions to keep" in none.err


def test_every_attribute_that_both_have_is_calibrated(examples, tmp_path):
    rows = pl.read_csv(examples / "comments.csv").head(60)
    rows = rows.with_columns(TOXICITY=pl.col("id") / 60, Insult=pl.col("id") / 120)
    out = tmp_path / "calibration.json"
    fairhearing.transfer(rows, old="column:TOXICITY", new="toxicity", out=out)
    fairhearing.transfer(rows, old="column:TOXICITY", new="toxicity:threat", out=out)

    assert list(read_calibrations(out)) == ["INSULT", "THREAT", "TOXICITY"]


@given(st.lists(st.tuples(SCORES, SCORES), min_size=2, max_size=30))
def test_no_threshold_is_better_and_the_calibration_agrees_with_it(pairs):
    old, new = np.array(pairs).T
    flags = old >= 0.5
    assume(flags.any() and not flags.all() and np.ptp(new))
    threshold = best_threshold(flags, new)
    best = max(cohen_kappa_score(flags, new >= cut) for cut in np.unique(new)[1:])
    grid = np.linspace(0, 1, 203)
    mapped = fit_calibration(new, old, {}, (threshold, 0.5))(grid)

    assert cohen_kappa_score(flags, new >= threshold) == pytest.approx(best)
    assert (np.diff(mapped) >= -1e-12).all()
    assert ((mapped >= 0.5) == (grid >= threshold)).all()


def test_a_log_of_perspectives_replies_serves_as_it_is(examples, tmp_path):
    texts = pl.read_csv(examples / "comments.csv")["text"].head(40)
    with (log := tmp_path / "log.jsonl").open("w", encoding="utf-8") as lines:
        for place, text in enumerate(texts):
            score = {"summaryScore": {"value": place / 40, "type": "PROBABILITY"}}
            reply = {"attributeScores": {"TOXICITY": score, "INSULT": score}}
            print(json.dumps({"comment": {"text": text}, "reply": reply}), file=lines)

    found = fairhearing.transfer(
        log, old="column:toxicity", new="toxicity", out=tmp_path / "c.json"
    )
    assert found.calibrated == ("INSULT", "TOXICITY")


def test_a_model_against_itself_gets_a_warning(cli, recorded):
    outcome = cli("transfer", recorded, "--from", "column:a", "--to", "column:A,threshold=0.9")
    assert (outcome.code, "name the same model" in outcome.err) == (0, True)


def test_a_samples_weights_give_the_figures_of_the_whole(cli, recorded, tmp_path):
    """Flags are kept whole and passes thinned, so unweighted figures would be far off."""
    whole = pl.read_csv(recorded).with_row_index()
    sample = whole.filter((pl.col("a") >= 0.5) | (pl.col("index") % 5 == 0))
    sample = sample.with_columns(weight=pl.when(pl.col("a") >= 0.5).then(1).otherwise(5))
    repeated = sample.select(pl.all().repeat_by("weight").explode()).drop("weight")
    sides = {"old": "column:a", "new": "column:c"}
    weighted = fairhearing.transfer(sample, **sides, out=tmp_path / "c.json")
    expanded, truth = (fairhearing.transfer(rows, **sides) for rows in (repeated, whole))

    assert weighted.weighted and not truth.weighted
    assert weighted.threshold == expanded.threshold
    for name in ("cohen_kappa", "agreement", "prevalence", "gwet_ac1", "changed_at_old_threshold"):
        found, narrow = getattr(weighted, name), getattr(expanded, name)
        assert found.value == pytest.approx(narrow.value)
        assert found.high - found.low > narrow.high - narrow.low
    assert weighted.cohen_kappa.low < truth.cohen_kappa.value < weighted.cohen_kappa.high
    assert read_calibrations(tmp_path / "c.json")["TOXICITY"].threshold == weighted.threshold

    sample.write_csv(recorded)
    assert "its weight" in cli("transfer", recorded, "--from", "column:a", "--to", "column:c").out


def test_a_calibration_of_format_1_gives_up_its_threshold(tmp_path):
    new = np.random.default_rng(0).random(500)
    fitted = fit_calibration(new, new**2, {}, (0.62, 0.62**2))
    entry = {"new": fitted.new, "old": fitted.old, "identity": {}}
    (tmp_path / "c.json").write_text(json.dumps({"format": 1, "attributes": {"TOXICITY": entry}}))

    assert read_calibrations(tmp_path / "c.json")["TOXICITY"] == fitted
