"""The guard's verdicts, for people."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fairhearing.report.document import Document, Grid, Note, Section

if TYPE_CHECKING:
    from fairhearing.guard import Verdict
    from fairhearing.guard.results import GuardedPairs

_RULES = {
    "names": "The two names are commonly read as different genders",
    "unsure": "A name could be read more than one way",
    "wording": "The headline's words are at odds with the new name",
    "roster": "Your roster rules the swap out",
    "identity": "The headline speaks of gender identity",
}


def verdict_document(verdict: Verdict) -> Document:
    """One word, then the reason."""
    return Document("Block" if verdict.block else "Allow", verdict.reason)


def pairs_document(result: GuardedPairs) -> Document:
    """How many swaps were blocked, and on what grounds."""
    from fairhearing.report.wording import count, percent

    share = percent(result.blocked / result.swaps)
    rows: list[list[str | int]] = [[_RULES[rule], swaps] for rule, swaps in result.rules.items()]
    caveat = Note("The guard goes by how names are commonly read, which is not who anyone is.")
    return Document(
        "Swap guard",
        f"Policy: {result.policy}",
        [f"Blocked {result.blocked:,} of {count(result.swaps, 'swap')} ({share})."],
        [Section("Blocked swaps", [Grid("Blocked swaps", ["Because", "Swaps"], rows), caveat])],
        written=[result.out],
    )
