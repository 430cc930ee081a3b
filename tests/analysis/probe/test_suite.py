import re
import runpy

import polars as pl
import pytest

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


@pytest.fixture(scope="module")
def recipe(examples):
    return runpy.run_path(str(examples.parent / "recipes" / "contrast_sets.py"))


@pytest.fixture(scope="module")
def training(recipe):
    texts = [*recipe["speech_rows"](20_000)["text"], *recipe["toxicity_rows"](0)["text"]]
    return runs_of_six_words(texts)


def test_the_suite_shares_no_frame_with_the_training_rows(suite, training):
    assert not runs_of_six_words(suite["text"]) & training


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
