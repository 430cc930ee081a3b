import contextlib
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairhearing import InputError
from fairhearing.society import COLUMNS, Scenario, Society, load_scenario
from fairhearing.society.batch import Variant, run_all
from fairhearing.society.parameters import MAX_SEED, PARAMETERS, parse_settings
from fairhearing.society.scenario import BUILT_IN, parse_scenario

any_parameters = st.fixed_dictionaries(
    {
        each.name: st.integers(each.low, 40) if each.whole else st.floats(each.low, each.high)
        for each in PARAMETERS.values()
    }
)


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_scenarios_are_explained(name):
    scenario = load_scenario(name)
    assert scenario.name == name
    assert len(scenario.description) > 100
    assert "\n" not in scenario.description


any_seed = st.none() | st.integers(0, MAX_SEED)
any_changes = st.dictionaries(
    st.integers(1, 30),
    st.dictionaries(
        st.sampled_from(["acts_removed", "tick_limit"]), st.integers(1, 40), min_size=1
    ),
    max_size=4,
)


@given(st.text(), st.text().map(str.strip), any_parameters, any_seed, any_changes)
def test_any_scenario_survives_its_file(name, description, parameters, seed, changes):
    scenario = Scenario(name, description, parameters, seed, changes)
    assert parse_scenario(scenario.to_toml(), "file") == scenario


@given(any_changes)
def test_changes_act_as_if_they_were_made_by_hand_between_ticks(changes):
    short = load_scenario("trial-2").with_settings({"tick_limit": 40, "population": 100})
    scenario = replace(short, changes=changes)
    by_hand = Society(scenario.parameters, 0)
    while not by_hand.ending:
        by_hand.adopt({**by_hand.parameters, **changes.get(by_hand.tick, {})})
        by_hand.advance(1)
    ((run, _),) = run_all(scenario, [Variant()], range(1), threads=1)
    assert (run.ticks, run.mean_c1) == (by_hand.tick, by_hand.monitors()[COLUMNS.index("mean_c1")])


def test_a_setting_holds_for_the_whole_run():
    changes = {5: {"acts_removed": 80, "stealth": 2}, 9: {"acts_removed": 0}}
    scenario = replace(load_scenario("trial-1"), changes=changes)
    assert scenario.with_settings({"acts_removed": 10}).changes == {5: {"stealth": 2}}


@given(any_parameters)
def test_any_values_in_range_run_to_an_ending_within_bounds(parameters):
    society = Society(parameters, 0)
    society.advance(40)
    assert society.ending
    assert all(0 <= value <= 100 for name in ("c1", "c2") for value in society.agents[name])


@given(st.text("format=1\n[]parameters.\"stealth'{},-", max_size=60))
def test_any_text_is_read_or_refused(text):
    with contextlib.suppress(InputError):
        assert len(parse_scenario(f"format = 1\n{text}", "file").parameters) == len(PARAMETERS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_short_file_takes_the_rest_from_trial_1(tmp_path, encoding):
    path = tmp_path / "mine.toml"
    path.write_text("format = 1\r\n[parameters]\r\nP_C1_Mean = 66.6\r\n", encoding, newline="")
    assert load_scenario(path) == Scenario("mine", "", load_scenario("trial-2").parameters)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format = 1\n[parameters]\nstelth = 3", "mine.toml.*'stelth'.*Did you mean 'stealth'"),
        ("format = 1\n[parameters]\nstealth = 101", "stealth must be a number from 0 to 100"),
        ("format = 1\n[parameters]\nstealth = true", "stealth must be"),
        ("format = 1\n[parameters]\nstealth = nan", "stealth must be"),
        ("format = 1\n[parameters]\npopulation = 2.5", "population must be a whole number"),
        ("format = 1\nstealth = 3", r"'stealth'.*under \[parameters\]"),
        ("format = 1\nname = 3", "quoted text"),
        ("[parameters]", "format = 1"),
        ("format = 1\n[parameters]\nstealth = 1,5", "line 3"),
        ("format = 1\nname = " + "[" * 5000, "not a scenario file"),
        ("format = 2\nseed = -1", "seed must be a whole number"),
        ("format = 2\n[changes]\nstealth = 1", r"\[\[changes\]\] and after_tick"),
        ("format = 2\n[[changes]]\nafter_tick = 0", "after_tick must be"),
        ("format = 2\n[[changes]]\nafter_tick = 5\npopulation = 9", "cannot change during"),
    ],
    ids=range(14),
)
def test_a_faulty_file_is_refused_by_name(text, message):
    with pytest.raises(InputError, match=message):
        parse_scenario(text, "mine.toml")


def test_settings_are_read_as_typed():
    assert parse_settings([" Stealth = 2.5", "population=1e3"]) == {
        "stealth": 2.5,
        "population": 1000,
    }
