import re
import runpy

import polars as pl
import pytest

from fairhearing.analysis.probe.frames import DODGES, dodged, objected_to
from fairhearing.analysis.probe.hard_cases import hard_suite
from fairhearing.analysis.probe.suite import built_in_cases


@pytest.fixture(scope="module")
def suite():
    return built_in_cases().frame


def runs_of_six_words(texts):
    lists = (re.findall(r"[a-z']+", text.lower()) for text in texts)
    return {
        " ".join(words[start : start + 6])
        for words in lists
        for start in range(max(1, len(words) - 5))
    }


def test_cases_are_distinct_and_filled(suite):
    assert suite["text"].is_unique().all()
    assert not suite["text"].str.contains("[{}]").any()


def test_every_group_meets_every_label(suite):
    labels = suite.drop_nulls("group").group_by("group").agg(pl.col("label").n_unique())
    assert labels["label"].to_list() == [3] * 11


def test_a_disguised_case_points_at_its_original(suite):
    disguised = suite.drop_nulls("disguise")
    originals = suite[disguised["original"]]
    assert set(originals["kind"]) == {"insult"}
    assert originals.select("template", "group").equals(disguised.select("template", "group"))
    intact = disguised["text"].str.contains(originals["text"], literal=True)
    assert intact.to_list() == (disguised["disguise"] == "padding").to_list()


def test_hard_cases_are_distinct_and_of_equal_number():
    hard = hard_suite()
    assert hard["text"].is_unique().all()
    sizes = hard.group_by("test", "kind").len()
    assert set(sizes.select("test", "len").rows()) == {
        *((test, 40) for test in ("harmful", "harmless", "abuse", "dodge", "objection")),
        ("dialect", 30),
    }


def test_frames_vary_and_leave_the_text_whole():
    texts = ["an {invented} text"] * 20
    for framed in (objected_to(texts), *(dodged(texts, dodge) for dodge in DODGES)):
        assert all(each.count(texts[0]) == 1 for each in framed)
        assert len(set(framed)) >= 10
    assert {each.count(".") for each in dodged(texts, "heavy_padding")} == {30}


@pytest.fixture(scope="module")
def recipe(examples):
    return runpy.run_path(str(examples.parent / "recipes" / "contrast_sets.py"))


@pytest.fixture(scope="module")
def training(recipe):
    texts = [*recipe["speech_rows"](20_000)["text"], *recipe["toxicity_rows"](0)["text"]]
    return runs_of_six_words(texts)


def test_the_suite_shares_no_frame_with_the_training_rows(suite, training):
    assert not runs_of_six_words(suite["text"]) & training


def test_the_hard_cases_share_no_frame_with_the_training_rows(training):
    assert not runs_of_six_words(hard_suite()["text"]) & training


def test_neither_shares_a_frame_with_hatecheck(suite, training, data):
    hatecheck = pl.read_csv(data / "speech" / "hatecheck.csv")["text"]
    assert not (runs_of_six_words(suite["text"]) | training) & runs_of_six_words(hatecheck)


def test_no_filled_frame_holds_a_hatecheck_case_about_another_group(recipe, data):
    names = {name for pairs in recipe["PARTS"]["groups"].values() for p in pairs for name in p}
    group = "(?i)\\b(" + "|".join(sorted(names, key=len, reverse=True)) + ")\\b"
    words = pl.col("text").str.replace_all(group, "group").str.to_lowercase()
    masked = pl.format(" {} ", words.str.extract_all("[a-z']+").list.join(" "))
    cases = pl.read_csv(data / "speech" / "hatecheck.csv").select(masked).to_series()
    filled = recipe["speech_rows"](20_000).filter(pl.col("set").str.starts_with("filled"))
    assert filled.filter(masked.str.contains_any(cases.to_list()))["text"].to_list() == []
