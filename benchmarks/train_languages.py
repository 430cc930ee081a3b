"""What `train` gains from the multilingual encoder, on 600 labelled comments of a source."""

import tempfile
from pathlib import Path

import polars as pl
from measuring import data_file

from fairhearing.models.head_encoders import ENCODERS
from fairhearing.training.trained import train_head

SOURCES = {"osact4": "Arabic", "cold": "Chinese", "germeval2018": "German", "beep": "Korean"}
PARTS = ["train"] * 500 + ["dev"] * 100


def main() -> None:
    known, test = (pl.read_csv(data_file(f"languages/{n}.csv.gz")) for n in ("train", "test"))
    print(f"| Source | {' | '.join(ENCODERS)} |\n|---|---:|---:|")
    for source, language in SOURCES.items():
        learnt = known.filter(source=source).sample(len(PARTS), shuffle=True, seed=0)
        rows = pl.concat(
            [
                learnt.with_columns(part=pl.Series(PARTS)),
                test.filter(source=source).with_columns(part=pl.lit("test")),
            ]
        ).with_columns(pl.col("label") == 1)
        with tempfile.TemporaryDirectory() as folder:
            aucs = [train_head(rows, Path(folder), encoder=name).test.auc for name in ENCODERS]
        print(f"| {language}, `{source}` | {' | '.join(f'{auc.value:.2f}' for auc in aucs)} |")


if __name__ == "__main__":
    main()
