"""The comparison of models, end to end, on invented texts."""

import random

import numpy as np
import polars as pl
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, precision_recall_fscore_support
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline

import fairhearing
from fairhearing.errors import InputError
from fairhearing.tables import open_table
from fairhearing.training.compare import _mean_ratio
from fairhearing.training.compare_corpus import read_corpus

TOPICS = {"fruit": ["apple", "pear", "plum"], "tool": ["saw", "drill", "axe"]}
FILLER = ["the", "old", "new", "red", "big", "my", "a", "that", "good", "one"]


def posts(rows=120, noise=0.0):
    chance = random.Random(0)
    for number in range(rows):
        label = "fruit" if number % 3 else "tool"
        topic = chance.choice(list(TOPICS)) if chance.random() < noise else label
        words = [*chance.choices(FILLER, k=5), *chance.choices(TOPICS[topic], k=2)]
        yield {"text": " ".join(words), "label": label, "post": number // 2}


@pytest.fixture
def corpus(tmp_path):
    pl.DataFrame(posts()).write_csv(tmp_path / "posts.csv")
    return tmp_path / "posts.csv"


@pytest.fixture
def vectors(tmp_path):
    signs = {"fruit": 1, "tool": -1}
    lines = [f"{w} {signs[t]} {n / 10}" for t, words in TOPICS.items() for n, w in enumerate(words)]
    (tmp_path / "vectors.txt").write_text("\n".join(lines))
    return tmp_path / "vectors.txt"


def folded(rows, **options):
    defaults = {"text": None, "label": "label", "group": None, "folds": 5, "sample": None}
    return read_corpus(open_table(rows), seed=0, **defaults | options)


def test_nine_simple_rows_learn_an_easy_corpus(cli, corpus, vectors):
    models = ("--model", "n-grams", "--model", "TF-IDF", "--model", "glove")
    result = cli("compare", corpus, *models, "--vectors", vectors, "--group", "post", "--json").json
    assert (result["texts"], result["groups"], result["baseline"]) == (120, 60, 2 / 3)
    assert len({model["name"] for model in result["models"]}) == 9
    assert all(model["accuracy"]["low"] > 2 / 3 for model in result["models"])


def test_figures_match_scikit_learn():
    rows = list(posts(noise=0.5))
    corpus = folded(rows)
    pipeline = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+"), LogisticRegression()
    )
    predicted = cross_val_predict(pipeline, corpus.texts, corpus.labels, cv=corpus.folds)
    expected = precision_recall_fscore_support(corpus.labels, predicted, average="macro")[:3]

    models = fairhearing.compare(rows, models=["tfidf"]).models
    row = models[-1]
    assert row.name == "Logistic regression on TF-IDF"
    assert (row.precision.value, row.recall.value, row.f1.value) == pytest.approx(expected)
    assert row.accuracy.value == pytest.approx(accuracy_score(corpus.labels, predicted))
    assert row.precision.low < row.precision.value < row.precision.high
    best = max(model.accuracy.value for model in models)
    assert row.behind_best.value == pytest.approx(best - row.accuracy.value)


@pytest.mark.parametrize(("wins", "separated"), [(0, False), (2, False), (12, True)])
def test_a_lead_of_a_few_texts_does_not_separate_two_models(wins, separated):
    lead = _mean_ratio(np.arange(200)[:, None] < wins, np.ones((200, 1)), np.arange(200), worst=-1)
    assert (lead.value, lead.low > 0) == (wins / 200, separated)


def test_groups_stop_a_model_from_scoring_by_memory():
    chance = random.Random(0)
    labels = [chance.choice("ab") for _ in range(60)]
    rows = [
        {"text": f"author{post} says {word}", "label": label, "post": post}
        for post, label in enumerate(labels)
        for word in FILLER[:4]
    ]
    leaky, grouped = (
        fairhearing.compare(rows, models=["tfidf"], group=group).models[0].accuracy
        for group in (None, "post")
    )
    assert leaky.value > 0.9
    assert grouped.value < 0.65


def test_copies_and_their_groups_share_a_fold():
    rows = [*posts(40), {"text": "Same words!", "label": "tool", "post": 0}]
    rows.append({"text": "same  words", "label": "fruit", "post": 19})
    corpus = folded(rows, group="post")
    assert sorted(np.concatenate([test for _, test in corpus.folds])) == list(range(42))
    assert any({0, 1, 38, 39, 40, 41} <= set(test) for _, test in corpus.folds)


def test_a_sample_takes_whole_groups_and_repeats():
    first, second = (folded(list(posts()), group="post", sample=41) for _ in range(2))
    assert first.texts == second.texts
    assert np.unique(first.groups, return_counts=True)[1].tolist() == [2] * 21


def test_rows_without_a_text_or_a_label_are_counted():
    rows = [*posts(30), {"text": "[removed]", "label": "tool"}, {"text": "hm", "label": " "}]
    assert folded(rows).skipped == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "verdict"}, "no column 'verdict'"),
        ({"label": "post"}, "from 2 to 20 different labels"),
        ({"group": "label"}, "their own column"),
        ({"folds": 50}, "'tool' has too few unrelated texts"),
        ({"folds": 1}, "at least 2 folds"),
        ({"models": ["robreta"]}, "'robreta' is no model"),
        ({"vectors": "absent.txt"}, "no file of word vectors"),
    ],
)
def test_bad_input_is_named(corpus, options, message):
    with pytest.raises(InputError, match=message):
        fairhearing.compare(corpus, **{"models": ["tfidf"]} | options)


def test_a_row_whose_weights_cannot_be_had_says_so(spawn, corpus, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    process = spawn("compare", corpus, "--model", "tfidf", "--model", "glove")
    out, _ = process.communicate(timeout=120)
    assert process.returncode == 0
    assert out.count("not run") == 3 * 4
    assert "--vectors" in out


def test_the_report_keeps_markup_as_text(cli, corpus, tmp_path, page, violations):
    corpus.write_text(corpus.read_text().replace(",tool,", ",<img src=x onerror=ruin()>,"))
    report = tmp_path / "compare.html"
    assert cli("compare", corpus, "--model", "ngrams", "--report", report).code == 0
    page.goto(report.as_uri())
    assert "<img src=x onerror=ruin()> (40)" in page.text_content("body")
    assert not violations(page)


def tiny_encoder(architecture, folder):
    """An untrained encoder of one layer, with a tokenizer for the invented words."""
    import tokenizers
    import transformers

    words = ["<s>", "<pad>", "</s>", "<unk>", *FILLER, *TOPICS["fruit"], *TOPICS["tool"]]
    vocabulary = {word: number for number, word in enumerate(words)}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "<unk>"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    # XLNet classifies from its last token and pads on the left.
    xlnet = architecture == "xlnet"
    tokenizer.post_processor = tokenizers.processors.TemplateProcessing(
        "$A </s> <s>" if xlnet else "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token="<pad>", padding_side="left" if xlnet else "right"
    ).save_pretrained(folder)
    sizes = {"d_model": 16, "n_layer": 1, "n_head": 2, "d_head": 8, "d_inner": 32}
    if not xlnet:
        sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
        sizes["intermediate_size"] = 32
    config = transformers.AutoConfig.for_model(
        architecture, vocab_size=len(words), pad_token_id=1, **sizes
    )
    transformers.set_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return str(folder)


@pytest.mark.slow
@pytest.mark.parametrize("architecture", ["bert", "xlnet", "roberta"])
def test_each_architecture_is_fine_tuned(corpus, tmp_path, architecture):
    folder = tiny_encoder(architecture, tmp_path / architecture)
    (tmp_path / "empty").mkdir()
    models = [folder, str(tmp_path / "empty")]
    tuned, absent = fairhearing.compare(
        corpus, models=models, folds=2, epochs=20, learning_rate=1e-2
    ).models
    assert tuned.accuracy.low > 2 / 3
    assert absent.accuracy.value is None
    assert "Could not load" in absent.unavailable


def test_a_weighted_sample_is_said_to_be_compared_as_it_is(cli, tmp_path):
    pl.DataFrame(posts()).with_columns(weight=2).write_csv(path := tmp_path / "sample.csv")
    shown = cli("compare", path, "--model", "ngrams", "--folds", "2").out
    assert "describe the sample" in " ".join(shown.split())


def test_one_lucky_hit_gives_no_narrow_interval():
    hit = np.arange(200)[:, None] == 0
    precision = _mean_ratio(hit, hit, np.arange(200))
    assert precision.value == 1 and precision.low < 0.3


def test_words_are_counted_in_a_script_without_spaces():
    chance = random.Random(0)
    rows = [
        {"text": "".join(chance.choices("我你他的了是在有", k=8)) + word, "label": word}
        for word in ["苹果", "锤子"] * 30
    ]
    assert fairhearing.compare(rows, models="ngrams").models[0].accuracy.value > 0.9
