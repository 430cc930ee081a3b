"""The swap guard's quality on the test cases under each policy, and its speed and memory.

    FAIRHEARING_DATA=DATA python benchmarks/guard.py [--swaps N] [--whole-lists]

The speed is of swaps that the guard has not met: real headlines, each with a new subject. The
quality is measured with the cases' subjects taken off the guard's lists; `--whole-lists` leaves
them on, which shows the guard as it ships but is no measure of unseen names.
"""

import argparse
import csv
import os
import time
from collections import defaultdict
from itertools import combinations, pairwise
from pathlib import Path

import psutil

from fairhearing.guard import check_swap
from fairhearing.guard.names.lexicon import shipped
from fairhearing.guard.names.reading import split_titles
from fairhearing.guard.words import phrase, split

POLICIES = ("original", "careful", "strict")


def read(name: str) -> list[dict[str, str]]:
    path = Path(os.environ["FAIRHEARING_DATA"]) / "guard" / name
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def print_speed(count: int) -> None:
    rows = [row for row in read("headlines.csv") if row["subject"]][: count + 1]
    swaps = [(a["subject"], b["subject"], a["headline"]) for a, b in pairwise(rows)]
    start = time.process_time()
    check_swap("Ada Quill", "Tom Quill")
    print(f"Loading: {time.process_time() - start:.2f} s")
    for policy in POLICIES:
        start = time.process_time()
        for swap in swaps:
            check_swap(*swap, policy=policy)
        rate = len(swaps) / (time.process_time() - start)
        print(f"{policy}: {rate:,.0f} swaps a second on one core")
    print(f"Memory: {psutil.Process().memory_info().rss / 1e6:.0f} MB\n")


def hold_out(subjects: set[str]) -> None:
    """Make the guard forget these subjects, and every known name that is a part of one."""
    lexicon = shipped()
    for subject in subjects:
        keys = phrase(subject).split()
        for start, end in combinations(range(len(keys) + 1), 2):
            lexicon.known.pop(" ".join(keys[start:end]), None)
        untitled = split_titles(split(subject))[1]
        lexicon.given_names.pop(" ".join(word.key for word in untitled), None)


def print_quality(rows: list[dict[str, str]]) -> None:
    groups = defaultdict(list)
    for row in rows:
        swap = row["old"], row["new"], row["headline"]
        blocks = [check_swap(*swap, policy=policy).block for policy in POLICIES]
        groups[row["kind"], "all"].append(blocks)
        groups[row["kind"], row["slice"]].append(blocks)
        if row["should_block"] == "0":
            groups["harmless", "all"].append(blocks)
    kinds = ("cross_gender", "same_gender", "person_thing", "thing_thing", "harmless")
    print(f"| kind | slice | cases | {' | '.join(POLICIES)} |\n|---|---|--:|--:|--:|--:|")
    for kind, part in sorted(groups, key=lambda group: (kinds.index(group[0]), group[1])):
        cases = groups[kind, part]
        shares = (f"{100 * sum(column) / len(cases):.1f}" for column in zip(*cases, strict=True))
        print(f"| {kind} | {part} | {len(cases)} | {' | '.join(shares)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--swaps", type=int, default=2000)
    parser.add_argument("--whole-lists", action="store_true")
    options = parser.parse_args()
    print_speed(options.swaps)
    cases = read("pairs.csv")
    if not options.whole_lists:
        hold_out({case[side] for case in cases for side in ("old", "new")})
    print_quality(cases[: options.swaps])
