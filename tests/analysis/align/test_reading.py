"""Every input here is invented."""

import json

import polars as pl
import pytest

from fairhearing import align
from fairhearing.errors import InputError

A, B = "11001 11000 10001", "10001 10011 10101"


@pytest.fixture
def rows(spelt_out):
    return pl.DataFrame(spelt_out(A=A, B=B))


def relabelled(rows, no, yes):
    return rows.with_columns(pl.col("label").replace({"0": no, "1": yes}))


@pytest.mark.parametrize(
    ("no", "yes", "options"),
    [
        ("-1", "1", {}),
        ("No ", "YES", {}),
        ("false", "True", {}),
        ("0.0", "1.0", {}),
        ("not_toxic", "toxic", {}),
        ("2", "4", {"positive": ">=3"}),
        ("Not at all ", "Very rude", {"positive": "slightly rude,very rude"}),
    ],
)
def test_answers_read_alike_however_they_are_spelt(rows, no, yes, options):
    assert align(relabelled(rows, no, yes), **options).to_dict() == align(rows).to_dict()


@pytest.mark.parametrize(("no", "yes"), [("2", "4"), ("Not at all rude", "Very rude")])
def test_a_scale_needs_a_cut(rows, no, yes):
    with pytest.raises(InputError, match="positive"):
        align(relabelled(rows, no, yes))


def test_numbered_classes_are_read_on_request(rows):
    assert align(relabelled(rows, "2", "4"), nominal=True).classes == ("2", "4")


def test_a_cut_that_nothing_meets_is_refused(rows):
    with pytest.raises(InputError, match=r"'rud'.*'fine', 'rude'"):
        align(relabelled(rows, "fine", "rude"), positive="rud")


@pytest.mark.parametrize("predicted", ["label", pl.lit("1")])
def test_minus_one_beside_zero_needs_explaining(rows, predicted):
    rows = rows.with_columns(A_rude=pl.when(group="B").then(predicted).otherwise(pl.lit("-1")))
    with pytest.raises(InputError, match="missing='-1'"):
        align(rows, vicarious="{about}_rude")
    found = align(rows, vicarious="{about}_rude", missing="-1").vicarious
    assert [(p.by, p.about) for p in found] == [("B", "A")]


def test_a_repeated_row_counts_once(rows):
    result = align(pl.concat([rows, relabelled(rows.head(4), "1", "0")]))
    assert result.pairs == align(rows).pairs
    assert result.left_out == {"repeated rows": 4}


def test_non_answers_are_not_groups_and_spellings_are_one(rows):
    names = ["na", "CONSENT_REVOKED", "DATA_EXPIRED", " ", None]
    strays = [
        rows.with_columns(group=pl.lit(name, pl.String), rater=pl.col("rater") + f"-{number}")
        for number, name in enumerate(names)
    ]
    respelt = rows.with_columns(group=pl.when(rater="A2").then(pl.lit(" a")).otherwise("group"))
    result = align(pl.concat([respelt, *strays]))
    assert [(group.name, group.raters) for group in result.groups] == [("A", 3), ("B", 3)]
    assert result.left_out == {"ratings by raters with no group": 150}


def test_a_small_group_leaves_no_trace_but_a_count(spelt_out, caplog, tmp_path):
    rows = spelt_out(A=A, B=B, Tiny="11111 11111")
    result = align(rows, gold="A", report=tmp_path / "report.html")
    assert "Tiny" in caplog.text
    shared = json.dumps(result.to_dict()) + (tmp_path / "report.html").read_text("utf-8")
    assert "Tiny" not in shared + result.labels.write_csv()
    assert result.cohesion == align(spelt_out(A=A, B=B)).cohesion
    assert sum(result.left_out.values()) == 10
    assert len(align(rows, min_raters=2).groups) == 3


def test_a_group_is_sized_on_the_whole_file_not_the_topic(spelt_out):
    rows = pl.DataFrame(spelt_out(A="10.. ..10 ..10", B="1010 1010 1010"))
    result = align(rows.with_columns(late=pl.col("item") > "i1"), by="late")
    assert [topic.groups[0].raters for topic in result.topics] == [1, 2]


def test_two_groupings_are_crossed(rows):
    rows = rows.with_columns(age=pl.when(pl.col("rater").str.ends_with("0")).then(20).otherwise(9))
    names = [group.name for group in align(rows, group="age,group", min_raters=1).groups]
    assert names == ["9 + A", "9 + B", "20 + A", "20 + B"]


def test_ids_that_several_texts_share_are_pointed_out(rows, caplog):
    align(rows.with_columns(text="item"))
    assert not caplog.text
    align(rows.with_columns(text="group"))
    assert "differ in the column 'text': 5" in caplog.text


def test_two_columns_can_identify_an_item(rows):
    doubled = pl.concat(rows.with_columns(kind=pl.lit(kind)) for kind in "xy")
    assert align(doubled, item="kind,item").items == 10


@pytest.mark.parametrize(("column", "codes"), [("L_rude", "Liberal=L"), ("lib_RUDE", ())])
def test_group_names_are_matched_to_codes(rows, column, codes):
    rows = rows.with_columns(
        pl.col("group").replace({"A": "Liberal", "B": "Labour"}),
        pl.when(group="B").then("label").alias(column),
    )
    (found,) = align(rows, vicarious="{about}_rude", codes=codes).vicarious
    assert (found.by, found.about) == ("Labour", "Liberal")


def test_one_row_an_item_gives_the_same_pairs(rows):
    wide = {"A": [1, 1, 0, 0, 1], "B": [1, 0, 0, 0, 1]}
    result = align(pl.DataFrame(wide), groups="a, b")
    assert result.pairs == align(rows).pairs
    assert (result.raters, result.groups[0].within, result.cohesion) == (None, None, [])


def test_files_of_raters_items_and_predicted_rates_are_joined(rows):
    raters = rows.select(id="rater", side="group").unique()
    items = [{"id": f"i{n}", "text": f"comment {n}", "topic": "xy"[n % 2]} for n in range(4)]
    rates = [0.9, 0.5, 0.25, 0.0, 0.5]
    predictions = [
        {"item": f"i{n}", "rater": f"p{rater}", "role": "expert", "rate_A": rate}
        for n, rate in enumerate([*rates, 0.5])
        for rater in range(3)
    ]
    result = align(
        rows.drop("group"),
        group="side",
        raters=raters,
        items=items,
        by="topic",
        predictions=predictions,
        predictions_group="role",
        vicarious="rate_{about}",
    )
    assert result.pairs == align(rows).pairs
    assert [(topic.value, topic.items) for topic in result.topics] == [("x", 2), ("y", 2)]
    assert result.disputes.divisive.clearest[0].text == "comment 1"
    (found,) = result.vicarious
    errors = [rate - share for rate, share in zip(rates, [1, 2 / 3, 0, 0, 2 / 3], strict=True)]
    assert found.bias.value == pytest.approx(sum(errors) / 5)
    assert found.rates.mean_absolute_error.value == pytest.approx(sum(map(abs, errors)) / 5)
    assert result.left_out == {"predictions about items that nobody rated": 3}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "nope"}, "no column 'nope'"),
        ({"vicarious": "label"}, "needs {about}"),
        ({"vicarious": "{about}_x"}, "codes="),
        ({"groups": "label", "label": "label"}, "one row an item"),
        ({"groups": "label", "vicarious": "{about}"}, "needs {by}"),
        ({"codes": "Z=z"}, "the groups are: A, B"),
        ({"min_raters": 4}, "min_raters="),
        ({"gold": "C"}, "the groups are: A, B"),
        ({"codes": "A"}, "Democrat=DEM"),
        ({"method": "vote"}, "dawid-skene"),
        ({"raters": [{"id": "x", "group": "A"}]}, "raters_id="),
        ({"items": [{"key": "x", "text": "A"}]}, "items_id="),
        ({"predictions": [{"item": "x"}]}, "needs vicarious="),
        ({"moderators": "python:builtins:len"}, "text="),
    ],
)
def test_a_mistake_is_named_with_its_cure(rows, options, message):
    with pytest.raises(InputError, match=message):
        align(rows, **options)


def test_a_column_of_ids_is_not_a_grouping():
    rows = [{"item": 1, "rater": n, "label": 1} for n in range(60)]
    with pytest.raises(InputError, match="limit is 50"):
        align(rows, group="rater", min_raters=1)
