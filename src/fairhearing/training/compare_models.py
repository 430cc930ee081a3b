"""The models of Gunturi et al.'s table, each giving a label to the texts that it did not see."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fairhearing import progress
from fairhearing.training.compare_corpus import Corpus
from fairhearing.training.compare_vectors import WORD
from fairhearing.training.folds import Rows
from fairhearing.training.tuning import Tuning

Labels = NDArray[np.str_]

CLASSIFIERS = ("SVM", "Naive Bayes", "Logistic regression")
FEATURES = {"ngrams": "n-grams", "tfidf": "TF-IDF", "glove": "GloVe"}
ENCODERS = {
    "bert": ("BERT", "google-bert/bert-base-uncased"),
    "xlnet": ("XLNet", "xlnet/xlnet-base-cased"),
    "roberta": ("RoBERTa", "FacebookAI/roberta-base"),
}


def simple_predictions(
    corpus: Corpus, features: str, vectors: NDArray[np.float32] | None = None
) -> dict[str, Labels]:
    """Each of `CLASSIFIERS` on one of `FEATURES`, learnt from the training folds alone."""
    inputs = np.array(corpus.texts, dtype=object) if vectors is None else vectors
    predicted = {name: np.empty_like(corpus.labels) for name in CLASSIFIERS}
    for train, test in _tracked(corpus, FEATURES[features]):
        extractor = _extractor(features)
        seen, unseen = extractor.fit_transform(inputs[train]), extractor.transform(inputs[test])
        for name, classifier in zip(CLASSIFIERS, _classifiers(features), strict=True):
            predicted[name][test] = classifier.fit(seen, corpus.labels[train]).predict(unseen)
    return predicted


def encoder_predictions(corpus: Corpus, model: str, tuning: Tuning, seed: int) -> Labels:
    """A hub encoder or a folder, fine-tuned afresh for each fold."""
    from fairhearing.training.finetune import fit, predict

    rows = pl.DataFrame({"text": corpus.texts, "label": corpus.labels.tolist()})
    predicted = np.empty_like(corpus.labels)
    for train, test in corpus.folds:
        tuner = fit(rows[train], model, tuning, seed, f"Fine-tuning {model}")
        predicted[test] = predict(tuner, rows["text"][test])
        del tuner  # Two encoders need not fit in memory together.
    return predicted


def _tracked(corpus: Corpus, name: str) -> Iterator[tuple[Rows, Rows]]:
    with progress.track(name, len(corpus.folds)) as advance:
        for fold in corpus.folds:
            yield fold
            advance(1)


def _extractor(features: str) -> Any:
    from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
    from sklearn.preprocessing import StandardScaler

    if features == "glove":
        return StandardScaler()
    vectorizer = CountVectorizer if features == "ngrams" else TfidfVectorizer
    return vectorizer(ngram_range=(1, 2), token_pattern=WORD.pattern)


def _classifiers(features: str) -> tuple[Any, Any, Any]:
    from sklearn.linear_model import LogisticRegression
    from sklearn.naive_bayes import GaussianNB, MultinomialNB
    from sklearn.svm import LinearSVC

    # Vectors have negative entries, which are no counts.
    bayes = GaussianNB() if features == "glove" else MultinomialNB()
    return LinearSVC(max_iter=10_000, random_state=0), bayes, LogisticRegression(max_iter=1_000)
