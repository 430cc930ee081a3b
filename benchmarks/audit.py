"""An audit with the panel, against a process that only runs the panel's encoder on the same file.

python benchmarks/audit.py
"""

import sys
import tempfile
from pathlib import Path

from measuring import PROGRAM, data_file, measure


def encode(path):
    """Tokenize each comment and run the layers that the panel uses; keep nothing."""
    import polars as pl

    from fairhearing.models.head_encoders import ENGLISH_ENCODER
    from fairhearing.models.runner import map_texts

    encoder = ENGLISH_ENCODER.runner
    texts = pl.read_csv(path)["text"].drop_nulls().to_list()
    map_texts(lambda text: len([encoder.run(ids) for ids in encoder.windows(text)]), texts)


def main():
    comments = data_file("comments/youtube_debate_2024.csv.gz")
    bare, _ = measure(sys.executable, __file__, comments)
    print(f"the bare encoder: {bare:.1f} s")
    for options in (["--no-recalls"], []):
        with tempfile.TemporaryDirectory() as folder:
            seconds, memory = measure(*PROGRAM, "audit", comments, *options, "--out", Path(folder))
        print(f"audit {options}: {seconds:.1f} s, {seconds / bare - 1:.0%} more; {memory:.0f} MB")


if __name__ == "__main__":
    encode(sys.argv[1]) if sys.argv[1:] else main()
