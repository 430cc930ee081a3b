"""Time and memory of `fairhearing align` on 100,000 and on 1,000,000 invented ratings.

Each file has three groups, twelve ratings an item, predictions of both other groups, a recorded
moderator and a comment of 200 characters on every row. The command runs whole, in a new process,
with every interval and 1,000 shuffles. Peak memory is read with `wait4`, which Windows lacks.
With --by, it times instead a column of 50 values against the plain case, at three sizes.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

GROUPS = ("A", "B", "C")
RATINGS_AN_ITEM, RATINGS_A_RATER = 12, 50


def invent(ratings: int) -> pl.DataFrame:
    random = np.random.default_rng(0)
    item = np.arange(ratings) // RATINGS_AN_ITEM
    rater = random.integers(max(30, ratings // RATINGS_A_RATER), size=ratings)
    offense = random.beta(0.6, 1.2, item[-1] + 1)[item]
    group = pl.Series(GROUPS).gather(rater % len(GROUPS))

    def answers() -> pl.Series:
        return pl.Series(1 * (random.random(ratings) < offense))

    rows = pl.DataFrame({"item": item, "rater": rater, "group": group, "label": answers()})
    return rows.with_columns(
        *(answers().set(group == about, None).alias(f"label_{about}") for about in GROUPS),
        score=offense.round(3),
        forum=pl.col("item") % 50,
        text=pl.format("comment {} ", "item").str.pad_end(200, "x"),
    ).sample(fraction=1, shuffle=True, seed=0)


def measure(path: Path, *options: str) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of CPU, and peak megabytes."""
    command = [sys.executable, "-m", "fairhearing", "align", str(path), "--json"]
    command += ["-m", "column:score", *options]
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed.")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes


def by_fifty_values() -> None:
    print("| ratings | plain, CPU seconds | by 50 values | ratio |\n|---:|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        for ratings in (3_000, 12_000, 100_000):
            invent(ratings).write_csv(path := Path(folder, "ratings.csv"))
            plain, by = measure(path)[1], measure(path, "--by", "forum")[1]
            print(f"| {ratings:,} | {plain:.1f} | {by:.1f} | {by / plain:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ratings", type=int, default=1_000_000, help="the larger size")
    parser.add_argument("--write", type=Path, help="only write a file of that size")
    parser.add_argument("--by", action="store_true", help="time a column of 50 values")
    options = parser.parse_args()
    if options.by:
        by_fifty_values()
        return
    if options.write:
        invent(options.ratings).write_csv(options.write)
        return
    print("| ratings | verdicts by | seconds | CPU seconds | peak MB | against a tenth |")
    print("|---:|---|---:|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        paths = {n: Path(folder, f"{n}.csv") for n in (options.ratings // 10, options.ratings)}
        for ratings, path in paths.items():
            # In another process, since a child's peak memory starts from its parent's.
            write = [sys.executable, __file__, "--ratings", str(ratings), "--write", str(path)]
            subprocess.run(write, check=True)
        for method in ("majority", "dawid-skene"):
            tenth = None
            for ratings, path in paths.items():
                seconds, cpu, peak = measure(path, "--method", method)
                ratio = f"{seconds / tenth:.1f} times" if tenth else ""
                print(
                    f"| {ratings:,} | {method} | {seconds:.1f} | {cpu:.1f} | {peak:.0f} | {ratio} |"
                )
                tenth = seconds


if __name__ == "__main__":
    main()
