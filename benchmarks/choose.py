"""How near 400 labels bring `choose` to the truth, beside uniform sampling; and its cost at scale.

    python benchmarks/choose.py quality [--seeds 200] [--cache FOLDER] [--development]
    python benchmarks/choose.py scale [--comments 10000000]

`quality` scores each corpus once, with the panel's seven members, on rows that none was trained on.
Each seed thins the corpus anew to 3% positive, draws the questions, answers them from the corpus's
own labels, and compares the figures with those from all its labels, at a 3% budget. Uniform samples
go through the same estimator. To tune the design, use the other corpora of `--development`.
"""

import argparse
import os
import tempfile
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl
from measuring import PROGRAM, data_file, measure

import fairhearing
from fairhearing.analysis.choose.constraint import Constraint
from fairhearing.analysis.choose.evidence import from_rounds
from fairhearing.analysis.choose.pool import Pool, text_keys
from fairhearing.analysis.choose.rounds import Round, draw_round
from fairhearing.analysis.choose.standings import standings

#: Each corpus's file and split; `all` where no built-in model was trained on any of it.
REPORTED = {
    "jigsaw6.csv.gz": "test",
    "olid.csv": "all",
    "cad.csv.gz": "test",
    "hateval.csv": "all",
    "trac1.csv": "all",
}
DEVELOPMENT = {"jigsaw6.csv.gz": "dev", "hasoc.csv.gz": "all", "edos.csv.gz": "test"}
POSITIVE, BUDGET, LABELS, MANY_LABELS, NEAR = 0.03, 0.03, 400, 2000, 0.03


def scored(file, split, cache):
    """A corpus's distinct harmless texts and 1,000 of its harmful ones, with their scores."""
    path = cache / f"{file.partition('.')[0]}-{split}.parquet"
    if not path.exists():
        rows = pl.read_csv(data_file(f"corpora/{file}")).rename({"toxic": "label"}, strict=False)
        rows = rows if split == "all" else rows.filter(split=split)
        rows = rows.select("text", "label").unique("text", keep="first", maintain_order=True)
        rows = rows.sample(fraction=1, shuffle=True, seed=0)
        rows = pl.concat([rows.filter(label=0), rows.filter(label=1).head(1000)])
        fairhearing.score(rows, moderators="panel", out=path)
    rows = pl.read_parquet(path).drop_nulls()
    scores = pl.Series("scores", rows.drop("text", "label").to_numpy(order="c"))
    return path.stem, pl.DataFrame(
        [text_keys(rows["text"]), scores, rows["label"].alias("true") == 1]
    )


def thinned(corpus, seed):
    harmless = corpus.filter(~pl.col("true"))
    wanted = round(harmless.height * POSITIVE / (1 - POSITIVE))
    return Pool(pl.concat([harmless, corpus.filter("true").sample(wanted, seed=seed)]))


def answered(drawn, truth, share=1.0):
    reached = drawn.asked[: round(share * len(drawn.asked))]
    return replace(drawn, answers={key: truth[key] for key in reached})


def designs(pool, seed):
    """The rounds of each way to spend the labels."""
    truth = dict(pool.rows.select("key", "true").rows())
    keys, generator = np.unique(pool.keys), np.random.default_rng(seed)

    def uniform(size):
        asked = generator.choice(keys, size, replace=False).tolist()
        return [answered(Round(keys, np.full(len(keys), size / len(keys)), asked), truth)]

    def chosen(earlier, size, share=1.0):
        drawn = draw_round(pool, earlier, size=size, focus=BUDGET, seed=seed)
        return [*earlier, answered(drawn, truth, share)]

    return {
        "choose": chosen([], LABELS),
        "choose, half a sheet and a round": chosen(chosen([], LABELS, 0.5), LABELS // 2),
        "uniform": uniform(LABELS),
        f"uniform, {MANY_LABELS:,} labels": uniform(MANY_LABELS),
    }


def trial(pool, rounds):
    """One labelling's errors, against the figures from all the labels."""
    harmful = pool.rows["true"].to_numpy()
    flags = pool.ranking.scores >= pool.ranking.thresholds(BUDGET)
    precision, recall = harmful @ (1.0 * flags) / flags.sum(0), flags[harmful].mean(0)
    names = [str(place) for place in range(len(precision))]
    table = standings(names, pool.ranking, from_rounds(pool, rounds), Constraint(BUDGET))
    pick = int(table.contest.leader or 0)
    found = [(each.precision, each.recall) for each in table.of.values()]
    true = np.column_stack([precision, recall])
    values, lows, highs = (
        np.array([[getattr(e, end) for e in pair] for pair in found], dtype=float)
        for end in ("value", "low", "high")
    )
    # A figure that the labels leave undefined has no error, and no interval that could hold.
    held = (lows <= true) & (true <= highs)
    return {
        "precision": np.nanmean((values - true)[:, 0] ** 2),
        "recall": np.nanmean((values - true)[:, 1] ** 2),
        "bias": np.nanmean((values - true)[:, 0]),
        "near": precision[pick] >= precision.max() - NEAR,
        "held": held.mean(),
        "pick held": held[pick].mean(),
        "decided": table.contest.decided,
        "wrongly": table.contest.decided and precision[pick] < precision.max(),
        "best": precision.max(),
    }


def quality(options):
    wanted = DEVELOPMENT if options.development else REPORTED
    corpora = dict(scored(file, split, options.cache) for file, split in wanted.items())
    corpora["all together"] = pl.concat(corpora.values()).unique("key", maintain_order=True)
    lines = []
    for name, corpus in corpora.items():
        trials = defaultdict(list)
        for seed in range(options.seeds):
            pool = thinned(corpus, seed)
            for design, rounds in designs(pool, seed).items():
                trials[design].append(trial(pool, rounds))
        means = {
            design: pl.DataFrame(rows)
            .fill_nan(None)
            .mean()
            .with_columns(pl.col("precision", "recall").sqrt())
            for design, rows in trials.items()
        }
        # A uniform sample's squared error goes with 1/labels - 1/comments.
        comments = pool.rows.height
        spread = means[f"uniform, {MANY_LABELS:,} labels"]["precision"][0] ** 2
        spread /= 1 / MANY_LABELS - 1 / comments
        for design, mean in means.items():
            worth = round(1 / (mean["precision"][0] ** 2 / spread + 1 / comments), -1)
            about = {"corpus": f"{name} ({comments:,})", "design": design}
            lines.append(about | mean.row(0, named=True) | {"as uniform labels": int(worth)})
    with pl.Config(
        tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200, fmt_str_lengths=40, float_precision=3,
        tbl_formatting="MARKDOWN", tbl_hide_column_data_types=True, tbl_hide_dataframe_shape=True,
    ):  # fmt: skip
        print(pl.DataFrame(lines))


def invent(comments, file):
    number = pl.int_range(comments)
    pl.select(
        text=pl.format(f"Comment {{}}, {'of a usual length ' * 6}", number),
        **{name: number.hash(seed) / 2**64 for seed, name in enumerate("abc")},
    ).write_parquet(file)


def scale(options):
    """The first questions from a run of invented comments, and from one a tenth of its size."""
    for comments in (options.comments // 10, options.comments):
        with tempfile.TemporaryDirectory() as scratch:
            file, run = Path(scratch, "comments.parquet"), Path(scratch, "run")
            # In another process, since a child's peak memory starts from its parent's.
            with ProcessPoolExecutor(1, get_context("spawn")) as apart:
                apart.submit(invent, comments, file).result()
            columns = [word for name in "abc" for word in ("-m", f"column:{name}")]
            measure(*PROGRAM, "audit", file, *columns, "--no-recalls", "--out", run)
            before = sum(os.times()[2:4])
            seconds, megabytes = measure(*PROGRAM, "choose", run, "--out", Path(scratch, "ask.csv"))
            print(
                f"{comments:,} comments: 400 questions in {seconds:.1f} s "
                f"({sum(os.times()[2:4]) - before:.1f} s of CPU) and {megabytes:.0f} MB"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=["quality", "scale"])
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir(), "choose-scores"))
    parser.add_argument("--development", action="store_true")
    parser.add_argument("--comments", type=int, default=10_000_000)
    options = parser.parse_args()
    {"quality": quality, "scale": scale}[options.part](options)
