from dataclasses import dataclass

import pytest

from fairhearing import Estimate, InputError
from fairhearing.results import Result

RATE = Estimate(0.5, 0.4, 0.6, 100)


@dataclass(frozen=True)
class Nested(Result):
    slices: list
    counts: dict
    votes: list
    nothing: None = None


RESULT = Nested(
    slices=[
        {"value": "news", "words": ["a", "b"], "moderators": [{"name": "tcc", "rate": RATE}]},
        {"value": "games", "words": [], "moderators": [{"name": "tcc", "rate": None}]},
    ],
    counts={"empty": 2},
    votes=[3, 1],
)


def test_what_is_nested_becomes_columns():
    table = RESULT.table("slices")

    assert table.select(
        "value", "words", "moderators.tcc.rate", "moderators.tcc.rate.n"
    ).rows() == [
        ("news", "a, b", 0.5, 100),
        ("games", None, None, None),
    ]
    assert table.write_csv().startswith("value,words,")


def test_any_field_is_a_table():
    assert RESULT.table("counts").to_dicts() == [{"name": "empty", "counts": 2}]
    assert RESULT.table("votes")["votes"].to_list() == [3, 1]
    assert RESULT.table("nothing").is_empty()
    with pytest.raises(InputError, match="slices, counts"):
        RESULT.table("slice")
