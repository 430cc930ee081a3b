"""What many moderators and many slices cost an audit, against its plain case.

python benchmarks/audit_breadth.py

The scores are invented and recorded in the input, so the time is the audit's own.
"""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from measuring import PROGRAM, measure


def write_comments(path, rows):
    random = np.random.default_rng(0)
    harm = random.normal(size=rows)
    scores = {f"m{n}": 1 / (1 + np.exp(1.5 - harm - random.normal(size=rows))) for n in range(30)}
    texts = [f"this is comment number {n}" for n in range(rows)]
    pl.DataFrame({"text": texts, "forum": random.integers(50, size=rows), **scores}).write_csv(path)


def audit(rows, moderators, *options):
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder, "comments.csv"), Path(folder, "run")
        write_comments(source, rows)
        specs = [word for n in range(moderators) for word in ("-m", f"column:m{n}")]
        command = ("audit", source, *specs, *options, "--no-recalls", "--out", out)
        seconds, memory = measure(*PROGRAM, *command)
        page = (out / "report.html").stat().st_size / 1e6
    case = " ".join([f"{rows:,} rows, {moderators} moderators", *options])
    print(f"{case}: {seconds:.1f} s, {memory:.0f} MB, a page of {page:.1f} MB")
    return seconds


def main():
    plain = audit(50_000, 7)
    print(f"  {audit(50_000, 30) / plain:.1f} times as long")
    plain = audit(5_000, 30)
    print(f"  {audit(5_000, 30, '--by', 'forum') / plain:.1f} times as long")


if __name__ == "__main__":
    main()
