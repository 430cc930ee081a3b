import polars as pl
import pytest

from fairhearing.analysis.align.reading.files import read_ratings
from fairhearing.analysis.align.reading.layout import Files, Layout
from fairhearing.analysis.align.traps import check_traps
from fairhearing.analysis.align.verdicts import reach_verdicts
from fairhearing.tables.ratings import open_ratings

SEEDS = range(15)


def checks(rows, **layout):
    ratings = read_ratings(Files(open_ratings(rows)), Layout(**layout))
    return check_traps(reach_verdicts(ratings, "majority", {}, {}))


def traps(rows, **layout):
    return [(check.about, check.by) for check in checks(rows, **layout) if check.found]


def one_row_an_item(rows):
    def columns(group):
        own = rows.filter(pl.col("group") == group).select("^label.*$")
        return own.rename(lambda name: name.replace("label", group))

    return pl.concat(map(columns, "ABC"), how="horizontal")


@pytest.mark.parametrize(
    "world",
    [
        pytest.param({"noise": (0.5, 0.5, 0.5)}, id="pure noise"),
        pytest.param({}, id="groups that agree"),
        pytest.param({"items": 40}, id="few items"),
        pytest.param({"rate": 0.05, "noise": (0.03, 0.03, 0.03)}, id="rare offense"),
    ],
)
def test_no_trap_where_none_was_planted(simulated, world):
    assert sum(bool(traps(simulated(seed, **world))) for seed in SEEDS) == 0


def test_a_noisy_third_group_opens_a_gap_and_is_no_trap(simulated):
    world = {"items": 400, "depth": (5, 5, 3), "noise": (0.1, 0.1, 0.3)}
    about_c = [checks(simulated(seed, **world))[-1] for seed in SEEDS]
    assert all(check.gap.low > 0.1 for check in about_c)
    # The check of shared error is a one-sided test at 2.5%.
    assert sum(check.found for check in about_c) <= 2


def test_a_planted_trap_is_found_and_no_other(simulated):
    for seed in SEEDS:
        assert traps(simulated(seed, misjudged=0.2)) == [("C", ("A", "B"))]


def test_predicting_the_opposite_is_a_trap(simulated):
    assert traps(simulated(0, misjudged=1.0)) == [("C", ("A", "B"))]


@pytest.mark.parametrize(("misjudged", "expected"), [(0.0, []), (0.25, [("C", ("A", "B"))])])
def test_the_rule_needs_only_verdicts(simulated, misjudged, expected):
    for seed in SEEDS:
        rows = simulated(seed, items=600, depth=(1, 1, 1), noise=[0.1] * 3, misjudged=misjudged)
        assert traps(one_row_an_item(rows), groups=["A", "B", "C"]) == expected


def test_too_few_items_show_no_trap(simulated):
    (*_, check) = checks(simulated(0, items=25, noise=(0, 0, 0), misjudged=0.5))
    assert check.gap.low > 0
    assert not check.found
