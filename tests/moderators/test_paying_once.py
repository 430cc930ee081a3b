"""No command pays twice for one answer. Comments are invented."""

from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest

import fairhearing

ROWS = pl.DataFrame(
    {
        "text": [f"{'you idiot' if n % 2 else 'good point'} {n}" for n in range(12)],
        "label": ["neither", "act"] * 6,
        "old": [0, 1] * 6,
    }
)
RATINGS = (
    ROWS.with_row_index("item")
    .join(pl.DataFrame({"rater": list("abcdef"), "group": ["x", "y"] * 3}), how="cross")
    .with_columns(label="old")
)
COMMANDS = {
    "score": lambda spec: fairhearing.score(ROWS, moderators=spec),
    "probe": lambda spec: fairhearing.probe(ROWS, moderators=spec),
    "transfer": lambda spec: fairhearing.transfer(ROWS, old="column:old", new=spec),
    "align": lambda spec: fairhearing.align(RATINGS, moderators=spec),
    "explain": lambda spec: fairhearing.explain("you idiot", moderators=spec),
}


@pytest.mark.parametrize("command", COMMANDS.values(), ids=list(COMMANDS))
def test_a_second_call_asks_nothing(command, stand_in):
    command(stand_in.spec("openai"))
    assert stand_in.calls
    stand_in.calls.clear()

    command(stand_in.spec("openai"))
    assert stand_in.calls == []


def test_two_commands_that_write_one_file_share_the_answers(stand_in, tmp_path):
    def score(_):
        return fairhearing.score(ROWS, moderators=stand_in.spec("openai"), out=tmp_path / "s.csv")

    with ThreadPoolExecutor(2) as pool:
        assert [result.flagged for result in pool.map(score, range(2))] == [{"openai": 6}] * 2
    assert len(stand_in.calls) == 12


def test_a_runs_remote_scores_need_no_key_or_server(stand_in, tmp_path, monkeypatch):
    fairhearing.audit(ROWS, out=tmp_path, moderators=stand_in.spec("perspective"), recalls=False)
    monkeypatch.delenv("PERSPECTIVE_API_KEY")
    stand_in.calls.clear()

    found = fairhearing.transfer(tmp_path, old="perspective,threshold=0.7", new="column:old")
    assert (found.cohen_kappa.value, stand_in.calls) == (1, [])
