"""What each token says by itself, from bag-of-tokens models over more rows than the encoder reads.

These traits are added to the frozen word vectors. A row in training sees traits that were fitted
without it, or else the encoder would learn to trust them more than they deserve on new text. Some
rows see none, since in half of the languages few tokens have any.
"""

import zlib

import numpy as np
import polars as pl
import torch
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import OneHotEncoder, normalize
from tokenizers import Tokenizer
from torch import Tensor
from tuning.low_rank import SCALE, LowRankWords

TRAITS = 3
FOLDS = 3
WHOLE, BLANK = 0, FOLDS + 1


class FoldedWords(LowRankWords):
    """Word vectors with several tables of traits: id + n * vocabulary reads table n."""

    def read_from(self, tables: np.ndarray) -> None:
        """Take new tables, as [tables x vocabulary x TRAITS]. The first is the one that ships."""
        self.tables = torch.from_numpy(tables).flatten(0, 1)
        self.up.copy_(torch.from_numpy(tables[WHOLE]))

    def forward(self, ids: Tensor) -> Tensor:
        return self.frozen(ids % len(self.up)) + SCALE * self.tables[ids] @ self.down


def fold_of(text: str) -> int:
    """The table that was fitted without `text`."""
    return 1 + zlib.crc32(text.encode()) % FOLDS


def fitted_tables(rows: pl.DataFrame, tokenizer: Tokenizer, vocabulary: int) -> np.ndarray:
    """The traits from all `rows`, then without each fold, then none. `ids` holds their tokens."""
    tokens = rows["ids"].list.unique()
    starts = np.concatenate([[0], tokens.list.len().cum_sum()])
    places = tokens.explode().drop_nulls().to_numpy()
    bags = sparse.csr_array((np.ones(len(places)), places, starts), (len(rows), vocabulary))
    spelling = _spelling(tokenizer, vocabulary)
    # Each corpus has its own intercept, so that no language's tokens stand for its share of abuse.
    corpus = OneHotEncoder().fit_transform(rows.select("corpus"))
    features = sparse.hstack([normalize(bags) @ spelling, corpus], format="csr")
    features.indices, features.indptr = sparse.safely_cast_index_arrays(features)
    folds = np.array([fold_of(text) for text in rows["text"]])
    toxic, attack = (rows[name].to_numpy() for name in ("toxicity", "identity_attack"))

    def weights(target: np.ndarray, kept: np.ndarray) -> np.ndarray:
        kept = kept & ~np.isnan(target)
        model = LogisticRegression(C=1.5, solver="liblinear", dual=True, tol=0.1, random_state=0)
        model.fit(features[kept], target[kept] >= 0.5)
        return spelling @ model.coef_[0, : spelling.shape[1]] / 6

    tables = np.zeros((FOLDS + 2, vocabulary, TRAITS), np.float32)
    for table in range(FOLDS + 1):
        kept = folds != table
        leaning = _leaning(bags[kept], toxic[kept], rows["corpus"].filter(kept))
        tables[table] = np.stack([weights(toxic, kept), weights(attack, kept), leaning], axis=1)
    return tables


def _spelling(tokenizer: Tokenizer, vocabulary: int) -> sparse.csr_array:
    """Each token as itself and its runs of letters, which it shares with its other forms."""
    pieces = [(tokenizer.id_to_token(token) or "").lower() for token in range(vocabulary)]
    runs = HashingVectorizer(
        analyzer="char", ngram_range=(3, 4), n_features=2**19, alternate_sign=False
    )
    whole = HashingVectorizer(analyzer=lambda piece: [piece.lstrip("▁")], n_features=2**19)
    parts = [0.7 * sparse.eye(vocabulary), 0.7 * whole.transform(pieces), runs.transform(pieces)]
    return sparse.csr_array(sparse.hstack(parts))


def _leaning(bags: sparse.csr_array, toxic: np.ndarray, corpus: pl.Series) -> np.ndarray:
    """How much more abuse holds each token than its corpora's shares would have it."""
    frame = pl.DataFrame({"toxic": toxic, "corpus": corpus}).fill_nan(None)
    excess = frame.select(pl.col("toxic") - pl.col("toxic").mean().over("corpus")).fill_null(0)
    return 2 * (excess.to_numpy()[:, 0] @ bags) / (bags.sum(axis=0) + 4)
