"""The table of words, the probes of pretrained word vectors, and the character model."""

import zlib
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import sources
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from fairhearing.guard.names import vocabulary
from fairhearing.guard.names.lexicon import (
    GRAM_BUCKETS,
    GRAM_SCALE,
    REGIONS,
    SCALE,
    NameEntry,
    grams,
)
from fairhearing.guard.words import fold, phrase

VECTORS = {
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
    "google-bert/bert-base-multilingual-cased": "3f076fdb1ab68d5b2880cb87a0886f315b8146f8",
}
FOLDS = 4


def stored(strings) -> np.ndarray:
    return np.frombuffer("\n".join(strings).encode(), np.uint8)


def as_bytes(values, scale: int) -> np.ndarray:
    return np.clip(np.rint(np.asarray(values) * scale), -127, 127).astype(np.int8)


class Words:
    """Everything that the sources say of single words."""

    def __init__(self, wordnet: Path) -> None:
        self.births = sources.births()
        self.wordnet = sources.wordnet(wordnet)
        self.places = sources.places()
        self.firms = sources.firms()
        self.lists = sources.name_lists()
        self.listed = {kind: Counter() for kind in ("she", "he", "surname")}
        self.regions = defaultdict(lambda: [0, 0])
        written = {(at, kind): names for at, kind, names, ours in self.lists if ours}
        for region, kind, names, _ in self.lists:
            self.listed[kind].update(names)
            if kind != "surname":
                # A locale's list holds its immigrants' names too, so the written lists overrule it.
                overruled = (
                    written[region, "he" if kind == "she" else "she"] - written[region, kind]
                )
                for name in names - overruled:
                    self.regions[name][kind == "he"] |= 1 << REGIONS.index(region)
        self.listed["surname"].update(self.wordnet.surnames)
        self.given = {*self.births["she"], *self.listed["she"], *self.listed["he"]}
        self.unseen = sources.test_subjects()
        self.subjects = sources.subjects()

    def born(self, word: str) -> int:
        return self.births["she"][word] + self.births["he"][word]

    def leans(self) -> dict[str, bool]:
        """Given names that are clearly read one way: True for feminine."""
        leans = {}
        for name in sorted(self.given - self.unseen):
            she, he = (
                self.births[kind][name] ** 0.5 + 30 * self.listed[kind][name]
                for kind in ("she", "he")
            )
            if max(she, he) > 3 * min(she, he) and max(she, he) > 4:
                leans[name] = she > he
        return leans

    def kind(self, word: str) -> int | None:
        """0 given name, 1 surname, 2 place, 4 ordinary word; None where the sources are torn."""
        common = self.wordnet.ordinary.get(word)
        lists = self.listed["she"][word] + self.listed["he"][word]
        if word in self.unseen:
            return None
        if (common or 0) >= 3 or word in vocabulary.FUNCTION_WORDS:
            return 4 if self.born(word) < 20_000 else None
        if self.places.get(word, 0) > 200_000:
            return 2 if self.born(word) < 20_000 else None
        if self.born(word) > 20_000 or (lists > 1 and lists > self.listed["surname"][word]):
            return 0
        if self.listed["surname"][word]:
            return 1 if common is None or self.listed["surname"][word] > 2 else None
        if common is not None:
            return 4
        if word in self.places:
            return 2
        return 0 if lists else None


def _vectors(model: str) -> tuple[list[str], np.ndarray]:
    """A model's input vectors for whole words: the capitalised ones, if it has capitals."""
    paths = [
        hf_hub_download(model, name, revision=VECTORS[model])
        for name in ("vocab.txt", "model.safetensors")
    ]
    tokens = Path(paths[0]).read_text(encoding="utf-8").split("\n")
    with safe_open(paths[1], "numpy") as weights:
        matrix = weights.get_tensor("bert.embeddings.word_embeddings.weight")
    rows = {}
    for row, token in enumerate(tokens):
        cased = "uncased" in model or token[:1].isupper()
        if cased and token.isalpha() and len(token) > 2 and fold(token).isascii():
            rows.setdefault(fold(token), row)
    chosen = matrix[list(rows.values())]
    chosen -= chosen.mean(axis=0)
    return list(rows), chosen / np.linalg.norm(chosen, axis=1, keepdims=True)


def _probe(keys, vectors, labels, score, stressed) -> np.ndarray:
    """Score each word by a linear probe that did not see that word's label."""
    labelled = np.array([labels.get(key) is not None for key in keys])
    truth = np.array([labels.get(key) or 0 for key in keys], dtype=int)
    folds = np.array([zlib.crc32(key.encode()) % FOLDS for key in keys])
    counts = np.bincount(truth[labelled])
    weights = (counts.max() / counts[truth]) ** 0.5 * [8 if key in stressed else 1 for key in keys]
    scores = {}
    for fold_number in range(FOLDS):
        train, held = labelled & (folds != fold_number), np.flatnonzero(folds == fold_number)
        probe = LogisticRegression(C=15, max_iter=100, tol=3e-4)
        probe.fit(vectors[train], truth[train], weights[train])
        scores |= zip(held, score(probe, vectors[held]), strict=True)
    return np.array([scores[row] for row in range(len(keys))])


def vector_scores(words: Words) -> dict[str, np.ndarray]:
    """For each word that a model has: 1, its lean, and its chances of being each kind of word."""
    leans, found = words.leans(), defaultdict(list)
    single = {phrase(s.name): s.kind for s in words.subjects if " " not in s.name}
    # Without extra weight, the few stage names would be lost among the brands.
    stars = {key for key, kind in single.items() if kind != "thing"}
    for model in VECTORS:
        keys, vectors = _vectors(model)
        kinds = {key: words.kind(key) for key in keys}
        for key, kind in single.items():
            if kind != "thing":
                kinds[key] = 0
            elif key not in words.places and not words.wordnet.ordinary.get(key):
                kinds[key] = 3
        named = {key: leans.get(key) for key in keys if kinds[key] == 0}
        named |= {key: kind == "she" for key, kind in single.items() if kind != "thing"}
        lean = _probe(keys, vectors, named, LogisticRegression.decision_function, stars)
        chances = _probe(keys, vectors, kinds, LogisticRegression.predict_proba, stars)
        for key, *scores in zip(keys, lean, *chances.T, strict=True):
            found[key].append([1, *scores])
    return {key: np.mean(scores, axis=0) for key, scores in found.items()}


def _gram_matrix(keys) -> csr_matrix:
    rows = [grams(key) for key in keys]
    starts = np.cumsum([0, *map(len, rows)])
    matrix = csr_matrix(
        (np.ones(starts[-1]), np.concatenate(rows), starts), (len(rows), GRAM_BUCKETS)
    )
    matrix.sum_duplicates()
    return matrix


def _gram_weights(keys, labels, classes, weights=None) -> list[np.ndarray]:
    matrix, labels = _gram_matrix(keys), np.array(labels)
    if weights is None:
        sizes = Counter(labels.tolist())
        weights = [(len(labels) / len(sizes) / sizes[label]) ** 0.5 for label in labels.tolist()]
    model = LogisticRegression(
        C=0.25, solver="liblinear", dual=True, fit_intercept=False, tol=0.1, random_state=0
    )
    return [model.fit(matrix, labels == label, weights).coef_[0] for label in classes]


def spelling_model(words: Words) -> np.ndarray:
    """Weights of letter runs, in the order that `Lexicon.spelling` reads them."""
    leans = words.leans()
    # Names from the lists count for more: an unseen name is seldom an American coinage.
    weights = [1.0 if name in words.regions else 0.15 for name in leans]
    columns = _gram_weights(leans, list(leans.values()), [True], weights)

    eastern = [
        (name.replace("-", ""), kind)
        for region, kind, names, _ in words.lists
        if region == "eastasian" and kind != "surname"
        for name in sorted(names)
    ]
    columns += _gram_weights(*zip(*eastern, strict=True), ["she"])

    candidates = {*words.regions, *words.listed["surname"], *words.places, *words.wordnet.ordinary}
    kinds = {key: words.kind(key) for key in sorted(candidates) if " " not in key}
    kinds = {key: kind for key, kind in kinds.items() if kind is not None}
    coined = sorted(firm for firm in words.firms - candidates - words.given if " " not in firm)
    kinds |= dict.fromkeys(coined, 3)
    columns += _gram_weights(kinds, list(kinds.values()), range(5))

    surnames = sources.towns_by_region()
    for region, kind, names, _ in words.lists:
        surnames |= {(name, region) for name in names if kind == "surname"}
    # Other regions' lists hold immigrants' English surnames too.
    english = {name for name, region in surnames if region == "english"}
    surnames = sorted(pair for pair in surnames if pair[1] == "english" or pair[0] not in english)
    columns += _gram_weights(*zip(*surnames, strict=True), REGIONS)
    return as_bytes(np.array(columns).T, GRAM_SCALE)


def word_tables(words: Words) -> dict[str, np.ndarray]:
    """The arrays that describe single words."""
    vectors = vector_scores(words)
    ordinary = words.wordnet.ordinary | dict.fromkeys(vocabulary.FUNCTION_WORDS, 1000)
    towns = {name for name in words.places if " " not in name}
    keys = sorted({*words.given, *words.listed["surname"], *ordinary, *towns, *vectors})
    entries = [
        NameEntry(
            *np.log1p([words.births[kind][key] for kind in ("she", "he")]),
            *np.log1p([words.listed[kind][key] for kind in ("she", "he", "surname")]),
            1 + np.log1p(ordinary[key]) if key in ordinary else 0,
            key in words.wordnet.roles,
            np.log10(max(words.places.get(key, 0), 10_000) / 10_000),
            *vectors.get(key, ()),
        )
        for key in keys
    ]
    return {
        "words": stored(keys),
        # Column by column, the scores compress to about half the size.
        "scores": np.asfortranarray(as_bytes(entries, SCALE)),
        "regions": np.array([words.regions.get(key, (0, 0)) for key in keys], np.uint16),
        "grams": spelling_model(words),
    }
