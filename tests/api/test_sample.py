"""Every input here is invented."""

import numpy as np
import polars as pl
import pytest

from fairhearing import align, audit, sample
from fairhearing.errors import InputError

MODERATORS = ["a", "b", "c", "d"]


@pytest.fixture(scope="module")
def corpus():
    random = np.random.default_rng(0)
    rudeness = random.beta(0.4, 5, 4000)
    scores = {f"score {name}": 1.0 * (random.random(4000) < 2 * rudeness) for name in MODERATORS}
    return pl.DataFrame(
        {
            "body": [f"comment {n} about {'guns' if n % 5 == 0 else 'rain'}" for n in range(4000)],
            "forum": ["big", "big", "big", "small"] * 1000,
            "weight": "heavy",
            "rude": 1 * (rudeness > 0.25),
        }
        | scores
    )


@pytest.fixture(scope="module")
def run(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample") / "run"
    specs = [f"column:score {name},name={name}" for name in MODERATORS]
    audit(corpus, out=folder, moderators=specs, recalls=False)
    return folder


def test_strata_are_drawn_evenly_and_weighted(cli, run, corpus, tmp_path):
    outcome = cli("sample", run, "--size", "80", "--out", path := tmp_path / "sample.csv")
    assert "Drew 80 of 4,000 comments" in outcome.out
    rows = pl.read_csv(path)
    assert rows.columns[:9] == ["item", "text", "stratum", "weight", *MODERATORS, "forum"]
    assert rows["text"].equals(corpus["body"].gather(rows["item"] - 1))
    assert rows["weight_input"].unique().to_list() == ["heavy"]
    assert rows["weight"].sum() == pytest.approx(4000)
    flags = rows.group_by("stratum").agg(pl.len(), pl.sum_horizontal(MODERATORS).min())
    assert set(flags.rows()) == {("none", 20, 0), ("few", 20, 1), ("half", 20, 2), ("most", 20, 3)}
    assert rows["stratum"].head(20).n_unique() > 2


def test_the_seed_decides_the_sample(run):
    assert sample(run, seed=1).rows.equals(sample(run, seed=1).rows)
    assert set(sample(run, seed=1).rows["item"]) != set(sample(run, seed=2).rows["item"])


def test_topics_and_columns_cross_the_strata(run, caplog):
    rows = sample(run, size=40, by="FORUM", topics="arms=gun", strata="none,few").rows
    assert rows.group_by("stratum", "forum", "topic").len()["len"].to_list() == [5] * 8
    assert (rows["text"].str.contains("guns") == (rows["topic"] == "arms")).all()
    assert "not for the whole corpus" in caplog.text


def test_align_estimates_the_corpus_from_a_sample(run, corpus):
    covered = []
    for seed in range(10):
        rows = sample(run, size=400, seed=seed).rows
        (group,) = align(rows, groups="rude").groups
        assert group.rates["yes"].low > corpus["rude"].mean()
        covered.append(group.corpus_rates["yes"])
    assert all(rate.low < corpus["rude"].mean() < rate.high for rate in covered)
    assert np.mean([rate.value for rate in covered]) == pytest.approx(
        corpus["rude"].mean(), abs=0.01
    )


@pytest.mark.parametrize("key", ["text", "item"])
def test_align_finds_a_samples_scores_in_the_run(run, key):
    rows = sample(run, size=40).rows
    expected = align(rows, groups="rude", moderators=[f"column:{name}" for name in MODERATORS])
    assert align(rows[key, "rude"], item=key, groups="rude", run=run).pairs == expected.pairs


def test_align_reads_a_runs_scores_at_another_threshold(run):
    rows, first = sample(run, size=40).rows, MODERATORS[0]
    result = align(rows["text", "rude"], groups="rude", run=run, moderators=f"{first},threshold=9")
    rates = {each.name: each.flag_rate.value for each in result.moderators}
    assert rates[first] == 0 < rates[MODERATORS[1]]


def test_gold_labels_keep_their_weights(run):
    rows = sample(run, size=40).rows
    assert align(rows, groups="rude", gold="rude").labels["weight"].equals(rows["weight"])


def test_every_comment_behind_a_figure_is_written_with_its_id(cli, tmp_path):
    scores = [0.9, 0.1, None, 0.8] * 75
    rows = {"text": [f"post {n}" for n in range(300)], "m": scores, "forum": list("aab") * 100}
    rows = pl.DataFrame(rows).with_columns(comment_id=pl.format("c{}", pl.int_range(300)))
    audit(rows, out=(run := tmp_path / "run"), moderators="column:m", recalls=False)

    where = ["--where", "flagged:m", "--where", "in:forum=a"]
    done = cli("sample", run, *where, "--out", out := tmp_path / "all.csv")
    assert "100 comments" in done.out
    written = pl.read_csv(out)
    assert written.columns[:3] == ["item", "comment_id", "text"]
    assert written["comment_id"].equals(rows.filter(pl.col("m") > 0.5, forum="a")["comment_id"])
    assert set(written["weight"]) == {1}
    assert sample(run, where="in:forum=b").drawn == 100
    assert sample(run, where="unscored:m").drawn == 75
    assert sample(run, where="flagged:m", size=10).rows["weight"].to_list() == [15] * 10


def test_align_refuses_another_corpus(run):
    with pytest.raises(InputError, match="None of the rated items"):
        align([{"text": "elsewhere", "rude": 1}], groups="rude", run=run)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 3}, "Raise size= to 4"),
        ({"by": "body"}, "over 1,000 cells"),
        ({"by": "nope"}, "no column 'nope'"),
        ({"strata": "all"}, "none, few, half, most"),
        ({"where": "flagged:nobody"}, "It has"),
        ({"where": ["votes:0", "votes:1"]}, "No comment of"),
        ({"keywords": "rain"}, "topics="),
    ],
)
def test_a_mistake_is_named_with_its_cure(run, options, message):
    with pytest.raises(InputError, match=message):
        sample(run, **options)


POSTS = pl.DataFrame(
    [
        ("Work", "My boss said I was so ARTICULATE."),
        ("work", "An inarticulate rant."),
        ("work", "[removed]"),
        ("cats", "An articulate cat."),
        ("hair", "Can I touch\nyour hair? So articulate!"),
    ],
    ["subreddit", "body"],
    orient="row",
)


def test_a_search_gathers_whole_words_from_the_named_communities(cli, tmp_path):
    POSTS.write_ndjson(dump := tmp_path / "dump.ndjson")
    (terms := tmp_path / "terms.txt").write_text("# acts\ntouch your hair\nremoved\n")
    options = ["--keywords", "articulate", "--keywords-file", terms, "--community", "r/work,HAIR"]
    result = cli("sample", dump, *options, "--out", out := tmp_path / "found.csv", "--json").json
    assert pl.read_csv(out).sort("item")["item", "keywords", "subreddit"].rows() == [
        (1, "articulate", "Work"),
        (5, "articulate|touch your hair", "hair"),
    ]
    assert result["keywords"] == {"articulate": 2, "touch your hair": 1, "removed": 0}
    assert sum(result["left_out"].values()) == 3
    assert "Drew 2 of 2 matching posts" in cli("sample", dump, *options, "--out", out).out
    assert cli("sample", dump, *options, "--out", dump).code == 2


def test_a_search_can_be_capped(corpus):
    rows = sample(corpus, keywords="gun", size=10, by="forum").rows
    assert sorted(set(rows["forum", "weight"].rows())) == [("big", 120), ("small", 40)]


def test_a_search_needs_keywords_that_match():
    with pytest.raises(InputError, match="give keywords="):
        sample(POSTS)
    with pytest.raises(InputError, match="communities are 'cats', 'hair', 'work'"):
        sample(POSTS, keywords="articulate", community="wrok")
    with pytest.raises(InputError, match="posts with no keyword: 4"):
        sample(POSTS, keywords="(a+")
