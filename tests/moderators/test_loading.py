import numpy as np
import pytest

from fairhearing import InputError, ModelError, list_moderators
from fairhearing.moderators import Scores, load_moderators
from fairhearing.runs import score_comments

PLUGIN = '''
import numpy as np
from fairhearing.moderators import Scores

class Shouting:
    identity, columns = {"kind": "shouting"}, ()
    def score(self, batch):
        return Scores(np.array([text.isupper() for text in batch.texts]))

def build(spec):
    """shouting: comments in capitals."""
    spec.allow()
    moderator = Shouting()
    moderator.name, moderator.threshold = spec.name, spec.threshold()
    return moderator
'''


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    (tmp_path / "shouting_kind.py").write_text(PLUGIN)
    record = tmp_path / "shouting_kind-1.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: shouting-kind\nVersion: 1\n")
    (record / "entry_points.txt").write_text(
        "[fairhearing.moderators]\nshouting = shouting_kind:build\n"
        "broken = no_such_module:build\ncolumn = shouting_kind:build\n"
    )
    monkeypatch.syspath_prepend(tmp_path)


class Lengths:
    name, threshold, columns = "lengths", 3, ()

    def __init__(self):
        self.identity = {"kind": "lengths"}

    def score(self, batch):
        values = np.array([np.inf if text == "?" else len(text) for text in batch.texts])
        return Scores(values, attributes={"late": values} if "?" in batch.texts else {})


def test_another_package_adds_a_kind(plugin):
    (scores,) = score_comments(load_moderators(["shouting"]), ["STOP", "please"])
    assert scores.values.tolist() == [1, 0]
    assert load_moderators("column:a")[0].identity["kind"] == "column"


def test_a_broken_plugin_harms_only_itself(plugin, caplog):
    with pytest.raises(ModelError, match="no_such_module"):
        load_moderators("broken")
    kinds = {kind.name: kind for kind in list_moderators().kinds}
    assert kinds["shouting"].description == "comments in capitals."
    assert not kinds["shouting"].built_in
    assert "broken" not in kinds
    assert "broken" in caplog.text


def test_the_command_lists_kinds_and_members(cli):
    listed = cli("moderators", "--json").json
    assert {"panel", "hf", "chat", "words"} <= {kind["name"] for kind in listed["kinds"]}
    assert len(listed["panel"]) == 7
    assert "panel:hatexplain" in cli("moderators").out


def test_a_taken_default_name_gets_a_number():
    specs = ["column:a", "column:a,threshold=0.9", "column:b,name=a_2"]
    assert [each.name for each in load_moderators(specs)] == ["a", "a_3", "a_2"]


@pytest.mark.parametrize(
    ("specs", "cause"),
    [
        ([], "No moderator"),
        (["pannel"], "Did you mean 'panel'"),
        (["panel", "panel:tcc"], "given twice"),
        (["column:a,name=x", "column:b,name=X"], "Two moderators are named"),
        (["column:a,spare=all"], "must be recalls"),
        ([len], "not a moderator"),
    ],
)
def test_refusals(specs, cause):
    with pytest.raises(InputError, match=cause):
        load_moderators(specs)


def test_chunks_are_joined_with_their_reasons_and_attributes():
    (scores,) = score_comments(load_moderators(Lengths()), ["four"] * 1500 + ["?"])
    assert (scores.values[:-1] == 4).all()
    assert np.isnan(scores.values[-1])
    assert scores.reasons.to_list() == [None] * 1500 + ["no score"]
    assert np.isnan(scores.attributes["late"][0])
    assert scores.attributes["late"][-2] == 4


def test_a_wrong_number_of_scores_is_refused():
    moderator = Lengths()
    moderator.score = lambda batch: Scores(np.zeros(1))
    with pytest.raises(ModelError, match="one value for each"):
        score_comments([moderator], ["a", "b"])


def test_bare_texts_cannot_feed_a_column():
    with pytest.raises(InputError, match="only texts"):
        score_comments(load_moderators("column:a"), ["hello"])
