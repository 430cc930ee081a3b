"""Each stated limit: ten times the usual size below it, and the refusal of an input far past it.

    python benchmarks/limits.py

Every command runs under caps on memory and CPU time, and one that breaks a cap fails the script.
"""

import gzip
import resource
import tempfile
from pathlib import Path

from measuring import PROGRAM, measure

MOST_BYTES, MOST_SECONDS = 2 * 2**30, 60


def long_cell(file, characters):
    file.write_text("text,a\n" + f"{'word ' * (characters // 5)},1\n" * 10)


def wide(file, columns):
    names = ["text", "a", *(f"c{n}" for n in range(columns - 2))]
    file.write_text(",".join(names) + "\n" + (",".join(["1"] * columns) + "\n") * 100)


def nested(file, depth):
    file.write_text(f'{{"text": "hi", "a": 1, "b": {"[" * depth}{"]" * depth}}}\n' * 100)


def packed(file, ratio):
    """Rows of a kilobyte that shrink about `ratio` times: 10 MB, or 4 GB if that is a bomb's."""
    rows = "".join(f"{n * 7919**5 % 10**14:>999},1\n" for n in range(1000))
    block = gzip.compress((rows if ratio < 500 else f"{'a' * 99_999},1\n" * 10).encode())
    file.write_bytes(gzip.compress(b"text,a\n") + block * (10 if ratio < 500 else 4000))


#: What is limited, the function that writes such a file, ten times the usual, and far too much.
FILES = [
    ("characters in a cell", long_cell, 100_000, 5_000_000),
    ("columns", wide, 1_000, 100_000),
    ("levels of JSON", nested, 50, 100_000),
    ("expansion of a compressed file", packed, 50, 700),
]


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))


def outcome(size, arguments, exit_code):
    seconds, megabytes = measure(*PROGRAM, *arguments, exit_code=exit_code, preexec_fn=capped)
    return f"{size:,}: {seconds:.1f} s, {megabytes:.0f} MB"


def main():
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "input")
        command = ("score", file, "-m", "column:a,name=score", "--out", Path(folder, "out.csv"))
        for name, write, *sizes in FILES:
            rows.append([name])
            for size, exit_code in zip(sizes, (0, 2), strict=True):
                write(file, size)
                rows[-1].append(outcome(size, command, exit_code))
    agents = [(5_000, 0), (100_000_000, 2)]
    rows.append(
        ["agents", *(outcome(n, ("simulate", "--set", f"population={n}"), c) for n, c in agents)]
    )
    print("| Limit | Done | Refused |\n|---|---|---|")
    print("\n".join(f"| {' | '.join(row)} |" for row in rows))


if __name__ == "__main__":
    main()
