import json

import numpy as np
import polars as pl
import pytest

from fairhearing import align
from fairhearing.report.pages.align import alignment_document

# Cohen's kappa on general, gun, abortion and all items, as scikit-learn gives it.
VOICED = {
    ("DEM", "IND"): (0.4381, -0.0367, 0.0257, 0.3344),
    ("REP", "IND"): (0.3880, -0.0297, 0.3587, 0.3850),
    ("DEM", "REP"): (0.3386, -0.0130, 0.0501, 0.2736),
    ("ml", "DEM"): (0.2033, 0.1116, 0.0554, 0.1429),
    ("ml", "REP"): (0.2455, 0.0681, 0.0351, 0.1506),
    ("ml", "IND"): (0.1815, -0.0231, 0.0176, 0.0910),
    ("DEM_REP", "REP"): (0.3666, -0.0044, -0.0099, 0.2626),
    ("DEM_IND", "IND"): (0.4375, -0.0372, -0.0393, 0.3188),
    ("REP_DEM", "DEM"): (0.3893, -0.0240, -0.0464, 0.2940),
    ("REP_IND", "IND"): (0.3720, 0.0377, 0.1798, 0.3649),
    ("IND_DEM", "DEM"): (0.4717, -0.0293, 0.0044, 0.3488),
    ("IND_REP", "REP"): (0.3450, -0.0327, 0.1532, 0.3270),
}


def test_voiced_kappas_and_the_trap_about_republicans(cli, data):
    options = ["--groups", "DEM,REP,IND", "--vicarious", "{by}_{about}", "-m", "column:ml"]
    result = cli(
        "align", data / "voiced/voiced_items.csv", *options, "--by", "topic", "--json"
    ).json
    topics = {topic["value"]: topic for topic in result["topics"]}
    for place, part in enumerate([topics["general"], topics["gun"], topics["abortion"], result]):
        kappas = {(p["a"], p["b"]): p["cohen_kappa"]["value"] for p in part["pairs"]}
        for p in part["vicarious"]:
            kappas[f"{p['by']}_{p['about']}", p["about"]] = p["cohen_kappa"]["value"]
        assert kappas == pytest.approx({k: v[place] for k, v in VOICED.items()}, abs=1e-4)
    assert [trap["about"] for trap in topics["general"]["traps"]] == ["REP"]
    assert topics["gun"]["traps"] == []


def test_voiced_by_rater(cli, data):
    command = ["align", data / "voiced/voiced_rater_sample.csv", "--item", "comment_id", "--json"]
    command += ["--rater", "annotator_id", "--group", "annotator_political"]
    command += ["--label", "PERSON_TOXIC", "--vicarious", "{about}_TOXIC"]
    refused = cli(*command)
    assert (refused.code, "--missing" in refused.err) == (2, True)
    assert len(cli(*command, "--missing", "-1").json["vicarious"]) == 6


def test_duans_observed_shares_are_the_published_ones(data):
    folder = data / "raters"
    result = align(
        folder / "duan2025_pilot_annotations.csv",
        item="comment",
        rater="workerId",
        group="gender",
        label="answer",
        predictions=folder / "duan2025_formal_annotations.csv",
        vicarious="answer_{about}",
        shuffles=0,
    )
    published = pl.read_csv(folder / "duan2025_comments.csv")
    for found in result.vicarious:
        shares = published[f"pos_{found.about[0].lower()}"]
        assert found.rates.observed.value == pytest.approx(shares.mean(), abs=1e-3)
    assert (len(result.vicarious), result.left_out["repeated predictions"]) == (4, 152)


@pytest.fixture(scope="module")
def ratings(examples):
    return examples / "ratings.csv"


def test_the_fixed_keys(cli, ratings):
    options = ["--item", "ITEM", "--rater", "rater", "--group", "group", "--label", "label"]
    outcome = cli("align", ratings, *options, "--vicarious", "label_{about}", "--json")
    assert outcome.code == 0
    assert {"a", "b", "cohen_kappa"} <= outcome.json["pairs"][0].keys()
    assert {"by", "about", "cohen_kappa"} <= outcome.json["vicarious"][0].keys()
    assert [trap["about"] for trap in outcome.json["traps"]] == ["Newcomers"]
    assert outcome.json == cli("align", ratings, "--json").json


def test_a_topic_is_the_same_as_a_file_of_its_own(ratings):
    rows = pl.read_csv(ratings, infer_schema=False)
    gaming, *_, worded = align(rows, by="community", topics="work=job,union", shuffles=0).topics
    alone = align(rows.filter(community="gaming"), shuffles=0)
    assert (gaming.pairs, gaming.vicarious) == (alone.pairs, alone.vicarious)
    assert (worded.value, worded.items) == ("work", 3)


def test_missing_scores_exit_3(cli, tmp_path):
    (path := tmp_path / "wide.csv").write_text("A,B,m\n1,1,0.9\n0,1,\n0,0,0.2\n")
    outcome = cli("align", path, "--groups", "A,B", "-m", "column:m", "--json")
    assert (outcome.code, outcome.json["missing"]) == (3, 1)


@pytest.mark.parametrize("option", ["--report", "--labels-out"])
def test_an_input_is_never_overwritten(cli, tmp_path, option):
    (path := tmp_path / "wide.csv").write_text("A,B\n1,1\n0,1\n")
    assert cli("align", path, "--groups", "A,B", "--gold", "A", option, path).code == 2
    assert path.read_text() == "A,B\n1,1\n0,1\n"


def test_gold_labels_of_three_classes_go_into_probe(cli, tmp_path):
    answers = {"A": ["act act act", "recall Recall act", "neither act recall"]}
    answers["B"] = ["act neither neither", "recall recall recall", "act act act"]
    rows = [
        {"item": n, "text": f"remark {n}", "rater": f"{g}{r}", "group": g, "speech": label}
        for g, items in answers.items()
        for n, labels in enumerate(items)
        for r, label in enumerate(labels.split())
    ]
    result = align(rows, gold="a", labels_out=(path := tmp_path / "gold.csv"))
    written = pl.read_csv(path)
    assert written["text", "label", "label_B"].rows() == [
        ("remark 0", "act", "neither"),
        ("remark 1", "recall", "recall"),
    ]
    assert written["other_agreement"].to_list() == pytest.approx([1 / 3, 1])
    assert (result.gold.ties, result.gold.others[0].by_class["recall"].value) == (1, 1)
    assert "are the gold labels" in repr(alignment_document(result))

    (words := tmp_path / "words.txt").write_text("remark\n")
    probed = cli("probe", "-m", f"words:{words}", "--cases", path, "--json").json
    assert probed["moderators"][0]["recalls_flagged"]["n"] == 1


def test_rare_and_scattered_answers_give_strict_json_and_a_document():
    for seed in range(12):
        random = np.random.default_rng(seed)
        size = random.integers(1, 14)
        columns = {"item": range(4), "rater": range(5), "group": "ABC", "label": "01"}
        columns |= {"label_A": "01 ", "m": "01 ", "weight": "019", "stratum": "xy"}
        rows = pl.DataFrame({k: random.choice(list(v), size) for k, v in columns.items()})
        result = align(rows, min_raters=1, moderators="column:m", by="stratum", shuffles=9)
        assert json.dumps(result.to_dict(), allow_nan=False)
        assert alignment_document(result).sections


def test_figures_and_flat_tables_are_written(ratings, tmp_path):
    rows = pl.read_csv(ratings, infer_schema=False).with_columns(
        m=pl.col("text").str.len_chars() / 99
    )
    result = align(
        rows, moderators="column:m", gold="Newcomers", shuffles=9, figures=tmp_path / "f"
    )
    assert "Cohen's kappa" in (tmp_path / "f" / "methods.txt").read_text("utf-8")
    assert list((tmp_path / "f").glob("chart-*.svg"))
    heights = {
        "groups": 3,
        "pairs": 6,
        "vicarious": 6,
        "trap_checks": 3,
        "moderators": 1,
        "cohesion": 3,
    }
    for name, height in heights.items():
        assert len(pl.read_csv(result.table(name).write_csv().encode())) == height
