"""Invented ratings with a known structure."""

import numpy as np
import polars as pl
import pytest

GROUPS = ("A", "B", "C")


@pytest.fixture(scope="session")
def simulated():
    """Ratings of `items` items by three groups, and each group's predictions of the others.

    Everyone follows one hidden truth, flipping an answer with the chance `noise`. On the share
    `misjudged` of the items, A and B both expect of C the opposite of that truth.
    """

    def make(seed, items=300, depth=(3, 3, 3), noise=(0.15, 0.15, 0.15), misjudged=0.0, rate=0.4):
        random = np.random.default_rng(seed)
        truth = random.random(items) < rate
        image = dict.fromkeys(GROUPS, truth) | {"C": truth ^ (random.random(items) < misjudged)}
        frames = []
        for group, raters, flips in zip(GROUPS, depth, noise, strict=True):
            item = np.repeat(np.arange(items), raters)
            columns = {"item": item, "rater": np.arange(len(item)) % 12, "group": group}
            views = {"label": truth} | {f"label_{g}": image[g] for g in GROUPS if g != group}
            for name, view in views.items():
                columns[name] = 1 * (view[item] ^ (random.random(len(item)) < flips))
            frames.append(pl.DataFrame(columns).with_columns(rater=pl.concat_str("group", "rater")))
        return pl.concat(frames, how="diagonal")

    return make


@pytest.fixture(scope="session")
def spelt_out():
    """Ratings from a string a rater and a digit an item: `spelt_out(A="110 1.0")`."""

    def make(**groups):
        return [
            {"item": f"i{item}", "rater": f"{group}{rater}", "group": group, "label": label}
            for group, raters in groups.items()
            for rater, labels in enumerate(raters.split())
            for item, label in enumerate(labels)
            if label != "."
        ]

    return make
