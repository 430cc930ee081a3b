"""The one decoder of labels. Every label here is invented."""

from pathlib import Path

import polars as pl
import pytest

from fairhearing import agree
from fairhearing.errors import InputError
from fairhearing.tables import as_binary, as_classes, check_labels, open_table, write_table

SETS = Path(__file__).parent / "samples" / "label_sets.csv"


def batches(*labels):
    return (pl.Series("decision", [label, None]) for label in labels)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"positive": "remved"}, "Did you mean 'removed'. The labels are 'kept', 'removed'"),
        ({"positive": ["1"]}, "No label matches positive='1'"),
        ({"missing": "kep"}, "No label matches missing='kep'"),
    ],
)
def test_a_label_that_matches_nothing_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        check_labels(batches("kept", "Removed"), **options)


def test_a_stream_is_read_only_as_far_as_the_match():
    stream = batches("kept", "Removed ", "later")
    check_labels(stream, positive="removed")
    assert next(stream)[0] == "later"


def test_comparisons_and_words_for_yes(caplog):
    check_labels(batches("1", "4"), positive=">=3")
    check_labels(batches("no", "no"), positive="true")
    check_labels(batches("1", "4"), positive="4,5")
    assert "No label matches positive='5'" in caplog.text
    with pytest.raises(InputError, match=r"The labels are '0\.2', '0\.9'"):
        check_labels(batches("0.2", "0.9"), positive=">=50")


def test_one_set_in_another_order_agrees(caplog):
    assert agree(SETS, columns="first,second").pairs[0].cohen_kappa.value == pytest.approx(1)
    assert "for one set of labels" in caplog.text
    order = "none,insult,insult#slur,slur#insult,insult#threat,threat#insult"
    ranked = agree(SETS, columns="first,second", order=order)
    assert ranked.pairs[0].cohen_kappa.value == pytest.approx(0.38, abs=0.01)


@pytest.mark.parametrize("pair", [("a|b", "B | A"), ('["a", "b"]', '["b", "a"]'), ("a; b", "b;a")])
def test_sets_however_they_are_joined(pair):
    scale, (codes,) = as_classes([pl.Series([*pair, "a", None])])
    assert (len(scale.labels), codes[0] == codes[1], codes[3]) == (2, True, None)
    assert as_binary(pl.Series([*pair, "a"]), positive="b#a").to_list() == [True, True, False]


def test_columns_named_like_patterns_are_ordinary(tmp_path):
    (path := tmp_path / "a.csv").write_text("^a$,*\nx,x\ny,y\n")
    (pair,) = agree(path, columns="^a$,*", positive="x").pairs
    assert (pair.a, pair.b, pair.cohen_kappa.value) == ("^a$", "*", pytest.approx(1))
    write_table(open_table(path).read(), tmp_path / "b.csv")
    assert (tmp_path / "b.csv").read_text() == path.read_text()
