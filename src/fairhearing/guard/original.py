"""The rule of Two Headlines (Darius Kazemi, "Transphobic joke detection", 2015), exactly."""

from functools import cache

from fairhearing.guard.names.lexicon import lines, shipped
from fairhearing.guard.verdict import Verdict


@cache
def _first_names() -> dict[str, str]:
    """Names that over 90% of their US bearers were given as girls, or as boys."""
    arrays = shipped().arrays
    owners = {"original_she": "a woman's", "original_he": "a man's"}
    return {name: owner for table, owner in owners.items() for name in lines(arrays[table])}


def check_first_words(old: str, new: str) -> Verdict:
    """Block when the two first words, matched in their exact case, are of different genders."""
    words = old.split()[0], new.split()[0]
    owners = [_first_names().get(word) for word in words]
    reason = ", and ".join(
        f'"{word}" is commonly read as {owner} name' if owner else f'"{word}" has no sure reading'
        for word, owner in zip(words, owners, strict=True)
    )
    block = None not in owners and owners[0] != owners[1]
    return Verdict(block, f"{reason}.", "names" if block else "clear")
