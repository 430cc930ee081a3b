import tomllib
from pathlib import Path

import pytest

import fairhearing
from fairhearing.society import load_scenario

STORED = Path(__file__).parent / "stored" / "scenario-1" / "forum.toml"


def test_a_stored_scenario_opens_whole_and_runs():
    stored, scenario = tomllib.loads(STORED.read_text("utf-8")), load_scenario(STORED)
    assert (scenario.name, scenario.description) == (stored["name"], stored["description"])
    assert scenario.parameters.items() >= stored["parameters"].items()
    assert fairhearing.simulate(STORED).runs[0].ticks == 50


def test_a_stored_seed_and_stored_changes_are_followed():
    stored = STORED.parent.with_name("scenario-2") / "steered.toml"
    scenario = load_scenario(stored)
    assert scenario.changes == {20: {"acts_removed": 80}, 30: {"tick_limit": 40}}
    (run,) = fairhearing.simulate(stored).runs
    assert (run.seed, run.ticks) == (5, 40)
    assert fairhearing.simulate(stored, seed=0).runs[0].seed == 0


def test_a_newer_format_is_refused(tmp_path):
    newer = tmp_path / "newer.toml"
    newer.write_text(
        STORED.read_text("utf-8").replace("format = 1", "format = 3\nnew = 1"), "utf-8"
    )
    with pytest.raises(fairhearing.InputError, match="Upgrade"):
        load_scenario(newer)
