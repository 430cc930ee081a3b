"""Sweeps, paired differences and measured rates. The rates are invented."""

import contextlib
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairhearing import InputError
from fairhearing.society import Ending
from fairhearing.society.batch import SeedRun
from fairhearing.society.outcomes import difference
from fairhearing.society.rates import read_rates
from fairhearing.society.sweep import parse_axis, tipping_point


@pytest.mark.parametrize(
    ("span", "values"),
    [
        ("0:0.3:0.1", [0, 0.1, 0.2, 0.3]),
        ("1:6:2", [1, 3, 5]),
        ("3:1:1", [3, 2, 1]),
        ("3:1:-2", [3, 1]),
        ("4:4:1", [4]),
    ],
)
def test_a_sweep_takes_exact_steps(span, values):
    assert parse_axis(f"stealth={span}").values == values


@pytest.mark.parametrize(
    "span", ["1:2", "1:2:0", "1:2:x", "1:2:nan", "1:2:inf", "0:100:1e-999999", "0:200:1"]
)
def test_a_faulty_sweep_is_refused(span):
    with pytest.raises(InputError, match="stealth"):
        parse_axis(f"stealth={span}")


@given(st.lists(st.text("0123456789.e-_n ", max_size=6), min_size=3, max_size=3))
def test_any_sweep_is_in_range_or_refused(parts):
    with contextlib.suppress(InputError):
        assert all(0 <= value <= 100 for value in parse_axis(f"stealth={':'.join(parts)}").values)


def test_the_tipping_point_is_interpolated():
    reached = np.arange(10)[:, None] < np.array([10, 8, 2, 0])
    tip = tipping_point([0, 10, 30, 40], reached)
    assert tip.low < tip.value == pytest.approx(20) != tip.high
    assert tipping_point([0, 10, 30, 40], ~reached).value == pytest.approx(20)
    assert "does not cross" in tipping_point([0, 10], reached[:, :2]).why


def test_the_tipping_points_interval_covers_the_truth():
    rng, values = np.random.default_rng(0), np.arange(43, 52)
    tips = [tipping_point(values, rng.normal(47, 1.5, (30, 1)) > values) for _ in range(100)]
    assert np.mean([tip.low <= 47 <= tip.high for tip in tips]) >= 0.88


def runs(*ticks):
    endings = [Ending.NO_PERPETRATORS if each else Ending.DEADLOCK for each in ticks]
    return [
        SeedRun(0, end, each, 0, 0, {}, {}, {}, None)
        for end, each in zip(endings, ticks, strict=True)
    ]


def test_differences_are_taken_seed_by_seed():
    change = difference(runs(110, 530, 70, 90), runs(100, 500, 0, 0))
    assert change.no_perpetrators.value == 0.5
    assert (change.ticks_to_no_perpetrators.value, change.ticks_to_no_perpetrators.n) == (20, 2)


def test_seeds_that_all_agree_do_not_claim_certainty():
    change = difference(runs(1, 2, 3), runs(1, 2, 3)).no_perpetrators
    assert change.low < change.value == 0 < change.high


def test_an_unmeasured_moderator_is_left_out_with_a_warning(tmp_path, caplog):
    moderators = [
        {
            "name": "a",
            "acts_flagged": {"value": 0.0, "low": 0, "high": 0.1, "n": 40},
            "recalls_flagged": 0.5,
        },
        {"name": "b", "acts_flagged": {"value": None}, "recalls_flagged": {"value": 0.2}},
    ]
    (tmp_path / "summary.json").write_text(json.dumps({"moderators": moderators}), "utf-16")
    (rates,) = read_rates(tmp_path)
    assert (rates.name, rates.acts_removed.high, rates.objections_removed.value) == ("a", 0.1, 0.5)
    assert "measured rate: b" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,text", "not JSON"),
        ("[1]", "no list of moderators"),
        ('{"moderators": [{"name": "a"}]}', "has acts_flagged and recalls_flagged"),
        ('{"moderators": [{"name": "a"}, {"name": "a"}]}', "name of its own"),
        (
            '{"moderators": [{"name": "a", "acts_flagged": 40}]}',
            "acts_flagged of 'a' must be a share",
        ),
        ('{"moderators": [{"name": "a", "acts_flagged": {"value": NaN}}]}', "must be a share"),
    ],
)
def test_faulty_rates_are_refused(tmp_path, content, message):
    (tmp_path / "probe.json").write_text(content)
    with pytest.raises(InputError, match=message):
        read_rates(tmp_path / "probe.json")
