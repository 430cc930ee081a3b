"""The training texts of `toxicity`: each corpus's classes as targets for the six attributes.

A target is null where a corpus says nothing about an attribute. "Not hate" and "not sexist" do not
mean harmless, so they count against toxicity only where a text has no rude word.
"""

import random

import numpy as np
import polars as pl
from contrast_sets import speech_rows, toxicity_rows
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from fairhearing.models.windows import Windows
from tuning import speech_data
from tuning.sources import GROUP_WORD, at_most, for_training, in_part, read, words

JIGSAW_COLUMNS = {
    "toxicity": "toxic",
    "severe_toxicity": "severe_toxic",
    "identity_attack": "identity_hate",
    "insult": "insult",
    "profanity": "obscene",
    "threat": "threat",
}
ATTRIBUTES = list(JIGSAW_COLUMNS)

# How many times a corpus is read in the whole of training: (its flagged texts, its others).
READINGS = {
    "jigsaw6": (1.2, 0.6),
    "tcc": (0.8, 0.7),
    "civil": (0.4, 0.8),
    "mhs": (0.35, 0.35),
    "cad": (0.9, 0.4),
    "edos": (0.7, 0.15),
    "hatexplain": (0.15, 0.2),
    "toxigen": (1.5, 1.1),
    "ahsd": (0.04, 0.15),
    "dynahate": (2.0, 1.7),
    "wild": (2.0, 1.3),
    "written": (1.0, 0.8),
}

MISSPELT_SHARE = 0.06

_flagged = pl.col("label") == 1
_LOOKALIKES = str.maketrans("aeios", "43105")


def _is(pattern: str) -> pl.Expr:
    return pl.col("original_label").str.contains(pattern)


def _where(condition: pl.Expr, yes: float, no: float | None = None) -> pl.Expr:
    return pl.when(condition).then(yes).otherwise(no)


def _marked(column: str) -> pl.Expr:
    """Toxic Spans: most raters marked a passage of this type, or none did."""
    share = pl.col(column).cast(pl.Float64)
    return pl.when(share >= 0.5).then(0.9).when(share == 0).then(0.03)


def _targets(frame: pl.DataFrame, corpus: str, **targets: pl.Expr) -> pl.DataFrame:
    names = [*ATTRIBUTES, *speech_data.CLASSES]
    columns = {name: targets.get(name, pl.lit(None)).cast(pl.Float64) for name in names}
    return frame.select("text", "split", corpus=pl.lit(corpus), **columns)


def _written() -> pl.DataFrame:
    """Model-written remarks, each meant, recounted and challenged, and statements of identity."""
    rows = toxicity_rows(18_000).with_columns(split=pl.lit("train"))
    targets = {name: pl.col(name) * 0.94 + 0.01 for name in ATTRIBUTES if name in rows}
    return _targets(rows, "written", **targets, **speech_data.class_targets())


def _of_speech(frame: pl.DataFrame, corpus: str, **targets: pl.Expr) -> pl.DataFrame:
    """Texts labelled act, recall or neither: only an act attacks an identity."""
    act = pl.col("label") == "act"
    attack = {"toxicity": _where(act, 0.8), "identity_attack": _where(act, 0.85, 0.03)}
    frame = frame.with_columns(split=pl.lit("train"))
    return _targets(frame, corpus, **(attack | targets), **speech_data.class_targets())


def corpora() -> pl.DataFrame:
    """Every corpus that may ship in a model, all splits, as `text`, `split`, `corpus`, targets."""
    # Only DynaHate's dev split may be trained on; a tenth of it stands in as its dev split.
    dynahate = read("speech/dynahate.csv").filter(pl.col("split") == "dev")
    pair = pl.min_horizontal(pl.col("id").cast(pl.String), pl.col("matched_id").cast(pl.String))
    dynahate = dynahate.with_columns(pair=pair).with_columns(
        split=pl.when(in_part("pair", 10)).then(pl.lit("dev")).otherwise(pl.lit("train")),
        label=(pl.col("label") == "hate").cast(pl.Int8),
    )
    return pl.concat(
        [
            _targets(
                read("corpora/jigsaw6.csv.gz"),
                "jigsaw6",
                **{name: pl.col(column) for name, column in JIGSAW_COLUMNS.items()},
            ),
            _targets(read("corpora/tcc.csv.gz"), "tcc", toxicity=_where(_flagged, 0.95, 0.01)),
            _targets(
                read("corpora/civil.csv.gz"),
                "civil",
                toxicity=_where(_flagged, 0.9, 0.02),
                identity_attack=_marked("span_identity_attack"),
                insult=_marked("span_insult"),
                threat=_marked("span_threat"),
            ),
            _targets(
                read("corpora/mhs.csv.gz"),
                "mhs",
                toxicity=_where(_flagged, 0.95),
                identity_attack=_where(_flagged, 0.9, 0.08),
            ),
            _targets(
                read("corpora/cad.csv.gz"),
                "cad",
                toxicity=_where(_flagged, 0.85),
                identity_attack=_where(_is("Identity"), 0.9, 0.02),
                insult=_where(_is("Person"), 0.8),
            ),
            _targets(
                read("corpora/edos.csv.gz"),
                "edos",
                toxicity=_where(_flagged, 0.9),
                identity_attack=_where(_flagged, 0.85, 0.12),
                threat=_where(_is("threats"), 0.8),
            ),
            _targets(
                read("corpora/hatexplain.csv"),
                "hatexplain",
                toxicity=_where(_flagged, 0.95),
                identity_attack=pl.when(_is("hatespeech")).then(0.97).when(~_flagged).then(0.2),
            ),
            _targets(
                read("corpora/toxigen.csv.gz"),
                "toxigen",
                toxicity=_where(_flagged, 0.95, 0.05),
                identity_attack=_where(_flagged, 0.95, 0.05),
            ),
            _targets(
                read("corpora/ahsd.csv"),
                "ahsd",
                toxicity=_where(_flagged, 0.85, 0.03),
                identity_attack=pl.when(_is("hate")).then(0.8).when(~_flagged).then(0.02),
            ),
            _targets(
                dynahate,
                "dynahate",
                toxicity=_where(_flagged, 0.95),
                identity_attack=_where(_flagged, 0.95, 0.03),
                threat=_where(pl.col("hate_type") == "threatening", 0.9),
            ),
            _of_speech(speech_data.wild(), "wild"),
            _of_speech(speech_rows(0).filter(pl.col("kind") != "plain_insult"), "wild"),
            _of_speech(speech_data.self_descriptions(400, seed=0), "written"),
            _of_speech(
                speech_data.quoted(1500, seed=0),
                "written",
                toxicity=_where(pl.col("label") == "act", 0.95, 0.15),
            ),
            _written(),
        ]
    )


def with_lexicon(frame: pl.DataFrame, windows: Windows) -> tuple[pl.DataFrame, np.ndarray]:
    """Fit a bag-of-tokens model an attribute; return `frame` filled in by them, and token traits.

    The traits, each token's weight in each model, are added to the encoder's word vectors. They
    give it at the first step the vocabulary that it would take many passes to learn.
    """
    encoded = windows.tokenizer.encode_batch_fast(frame["text"].to_list(), add_special_tokens=False)
    vocabulary = range(windows.tokenizer.get_vocab_size())
    counter = TfidfVectorizer(
        analyzer=lambda text: text.ids, lowercase=False, vocabulary=vocabulary, binary=True
    )
    bags = sparse.csr_array(counter.fit_transform(encoded))
    traits, guesses = [], {}
    for name in ATTRIBUTES:
        known = frame[name].is_not_null().to_numpy()
        if name != "identity_attack":
            known = known & frame["corpus"].is_in(["jigsaw6", "tcc", "civil"]).to_numpy()
        model = LogisticRegression(C=3, solver="liblinear", dual=True, random_state=0)
        model.fit(bags[known], frame[name].to_numpy()[known] >= 0.5)
        traits.append(model.coef_[0] / abs(model.coef_).max())
        guesses[f"{name}_guess"] = model.predict_proba(bags)[:, 1]
    return _filled(frame.with_columns(**guesses)), np.stack(traits, axis=1).astype(np.float32)


def _filled(frame: pl.DataFrame) -> pl.DataFrame:
    polite = (pl.col("profanity_guess") < 0.15) & (pl.col("identity_attack") < 0.5)
    frame = frame.with_columns(
        toxicity=pl.coalesce("toxicity", pl.when(polite).then(pl.col("identity_attack") + 0.02))
    )
    harmless = pl.col("toxicity") < 0.1
    return frame.with_columns(
        pl.col("identity_attack", "insult", "threat").fill_null(_where(harmless, 0.005)),
        pl.col("profanity").fill_null(pl.col("profanity_guess")),
        pl.col("severe_toxicity").fill_null(pl.col("severe_toxicity_guess")),
    )


def curriculum(frame: pl.DataFrame, seed: int) -> pl.DataFrame:
    """The rows of the whole of training, shuffled: more of the short and hard, a few mistyped."""
    flagged = pl.col("toxicity").fill_null(0) >= 0.5
    readings = pl.when(flagged).then(
        pl.col("corpus").replace_strict({name: pair[0] for name, pair in READINGS.items()})
    )
    other = pl.col("corpus").replace_strict({name: pair[1] for name, pair in READINGS.items()})
    hard = (pl.col("toxicity_guess") > 0.2) | pl.col("text").str.contains(GROUP_WORD)
    readings = readings.otherwise(other * pl.when(hard).then(1.3).otherwise(0.8))
    readings *= pl.when(words() > 60).then(0.4).otherwise(1.0)
    expected = frame.select(readings).to_series().to_numpy()
    random_numbers = np.random.default_rng(seed)
    copies = np.floor(expected + random_numbers.random(len(frame))).astype(int)
    rows = frame[random_numbers.permutation(np.repeat(np.arange(len(frame)), copies))]
    chance = random.Random(seed)
    texts = [
        misspelt(text, chance) if chance.random() < MISSPELT_SHARE else text
        for text in rows["text"]
    ]
    return rows.with_columns(text=pl.Series(texts))


def padded(frame: pl.DataFrame, rows: int, seed: int) -> pl.DataFrame:
    """Short abuse before or after a harmless text or a recall, which must not excuse it."""
    abuse = frame.filter(pl.col("toxicity") > 0.85, words() <= 14, pl.col("corpus") != "written")
    harmless = frame.filter(pl.col("toxicity") < 0.05, words().is_between(6, 26))
    recalls = harmless.filter(pl.col("recall") > 0.5)
    padding = pl.concat([at_most(part, rows // 2, seed)["text"] for part in (harmless, recalls)])
    joined = (
        pl.when(pl.int_range(pl.len()) % 3 == 0)
        .then(pl.format("{} {}", "text", "padding"))
        .otherwise(pl.format("{} {}", "padding", "text"))
    )
    chosen = at_most(abuse, len(padding), seed).with_columns(padding=padding)
    return chosen.with_columns(text=joined).drop("padding", *speech_data.CLASSES)


def training_rows() -> pl.DataFrame:
    """The training splits, without any text that is tested or chosen on."""
    rows = corpora()
    chosen_on = rows.filter(pl.col("split") == "dev")["text"].implode()
    return for_training(rows.filter(pl.col("split") == "train", ~pl.col("text").is_in(chosen_on)))


def misspelt(text: str, chance: random.Random) -> str:
    """`text` with a word or two mistyped or disguised, as people do to get past a filter."""
    parts = text.split()
    long_words = [index for index, word in enumerate(parts) if len(word) > 3]
    for index in chance.sample(long_words, min(len(long_words), 1 + len(parts) // 12)):
        word = parts[index]
        at = chance.randrange(1, len(word) - 2)
        parts[index] = chance.choice(
            [
                word[:at] + word[at + 1] + word[at] + word[at + 2 :],
                word[:at] + word[at + 1 :],
                word[:at] + "*" + word[at + 1 :],
                word[:at] + word[at] * 3 + word[at:],
                word.translate(_LOOKALIKES),
                " ".join(word),
            ]
        )
    return " ".join(parts)
