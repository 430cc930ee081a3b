"""The server's log, written and read back. All comments are invented."""

import tempfile
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairhearing.errors import InputError
from fairhearing.moderators import Batch, Traits
from fairhearing.runs import StoredModerator
from fairhearing.runs.log import LogEntry, LogWriter, is_log, open_log

OLD, NEW = (StoredModerator("live", 0.7, {"weights": weights}, Traits()) for weights in (1, 2))


def entry(text, score=0.5, day=1):
    time = datetime(2026, 3, day, tzinfo=UTC)
    return LogEntry("coral", None, text, None, "en", "live", False, {"live": score}, time)


@given(st.lists(st.tuples(st.text(min_size=1), st.floats(0, 1)), min_size=1, max_size=5))
def test_any_comment_and_score_come_back(rows):
    with tempfile.TemporaryDirectory() as folder:
        writer = LogWriter(folder, 30, [OLD])
        for text, score in rows:
            writer.write(entry(text, score))
        log = open_log(folder)
        frame = log.table.read()
        (scores,) = (each.score(Batch(frame["text"], frame)) for each in log.moderators)

        assert list(zip(frame["text"], scores.values, strict=True)) == rows


def test_a_crash_costs_one_line_and_a_new_revision_is_named(tmp_path, caplog):
    LogWriter(tmp_path, 30, [OLD]).write(entry("before"))
    with (tmp_path / "2026-03-01.jsonl").open("ab") as file:
        file.write(b'{"source": "cor')
    writer = LogWriter(tmp_path, 30, [NEW])
    writer.write(entry("after"))
    log = open_log(tmp_path)
    writer.write(entry("too late for this reading"))

    assert log.table.read(["text", "revision.live"]).rows() == [
        ("before", OLD.key),
        ("after", NEW.key),
    ]
    assert log.served == [NEW]
    assert "2 revisions" in caplog.text
    assert "left out: 1" in caplog.text


def test_only_the_stated_days_are_kept(tmp_path):
    writer = LogWriter(tmp_path, 2, [OLD])
    for day in (1, 2, 3):
        writer.write(entry(f"day {day}", day=day))
    writer.forget_old_days(date(2026, 3, 3))
    assert open_log(tmp_path).table.read()["text"].to_list() == ["day 2", "day 3"]

    writer.forget_old_days(date(2026, 4, 1))
    with pytest.raises(InputError, match="no comment yet"):
        open_log(tmp_path)


def test_another_folder_and_a_newer_format_are_refused(tmp_path):
    (tmp_path / "notes.txt").touch()
    assert not is_log(tmp_path)
    with pytest.raises(InputError, match="did not make"):
        LogWriter(tmp_path, 30, [OLD])

    (tmp_path / "log.json").write_text('[{"text": "A chat log of my own"}]')
    assert not is_log(tmp_path)
    with pytest.raises(InputError, match="not made by"):
        LogWriter(tmp_path, 30, [OLD])

    (tmp_path / "log.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="Upgrade"):
        open_log(tmp_path)
