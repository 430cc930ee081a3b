"""A run folder and a calibration of each format. The comments and scores are invented."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import fairhearing
from fairhearing.analysis.transfer.calibration import read_calibrations

STORED = Path(__file__).parent / "stored"


class Retired:
    """The moderator of the stored run, which can no longer be asked."""

    name, threshold, columns = "retired", 0.5, ()

    def __init__(self):
        self.identity = {"kind": "retired"}

    def score(self, batch):
        raise AssertionError("a stored score was asked for again")


@pytest.fixture(params=["run-1", "run-2"])
def stored(request, tmp_path):
    return shutil.copytree(STORED / request.param, tmp_path / "stored")


def test_a_stored_run_opens_whole(stored):
    assert fairhearing.open_run(stored / "run").read(attributes=True).to_dict(as_series=False) == {
        "id": ["01", "03", "04"],
        "text": ["Lovely day", "You turnip", "NA"],
        "old": ["0.1", "0.8", "0.6"],
        "retired": [0.2, 0.9, None],
        "recorded": [0.1, 0.8, 0.6],
        "retired.INSULT": [0.1, 0.7, None],
    }


def test_a_stored_run_is_audited_again_without_scoring(stored):
    result = fairhearing.audit(
        stored / "comments.csv",
        out=stored / "run",
        moderators=[Retired(), "column:old"],
        recalls=False,
    )

    assert (result.votes, result.skipped) == ([1, 0, 1], {"removed": 1})
    assert result.moderators[0].missing_reasons == {"refused": 1}


def test_a_stored_run_tells_what_its_moderators_are(stored):
    run = fairhearing.open_run(stored / "run")

    assert [each.traits.reads_text for each in run.moderators] == [True, False]
    assert run.moderators[1].traits.spec == "column:old"
    assert next(run.batches()).ids.to_list() == ["01", "03", "04"]


@pytest.mark.parametrize("name", ["calibration-1", "calibration-2"])
def test_a_stored_calibration_opens_whole(name):
    (calibration,) = read_calibrations(STORED / name / "calibration.json").values()

    assert calibration(np.array([0, 0.2, 0.3, 0.4, 1])) == pytest.approx([0, 0.3, 0.7, 0.9, 1])


def test_newer_formats_are_refused(stored):
    manifest = stored / "run" / "manifest.json"
    manifest.write_text('{"format": 99}')

    with pytest.raises(fairhearing.InputError, match="Upgrade"):
        fairhearing.open_run(stored / "run")
    with pytest.raises(fairhearing.InputError, match="Upgrade"):
        read_calibrations(manifest)
