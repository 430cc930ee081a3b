"""What all remote kinds promise: each answer paid for once, failures as gaps, and a secret key."""

import logging
import threading
import traceback
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairhearing import InputError, RemoteError
from fairhearing.moderators import Batch, load_moderators, score_batch
from fairhearing.moderators.remote.asking import windows
from fairhearing.moderators.remote.pace import asked_delay
from fairhearing.moderators.remote.service import FAILURES_IN_A_ROW
from fairhearing.moderators.scoring import paying_once
from fairhearing.runs import score_comments

KINDS = pytest.mark.parametrize("kind", ["perspective", "openai", "chat:m"])
NOW = {"Retry-After": "0"}


def numbered(count):
    return [f"comment {number}" for number in range(count)]


@KINDS
def test_identical_texts_are_asked_once_and_stored(stand_in, scores_of, tmp_path, kind):
    for _ in range(2):
        scores = scores_of(stand_in.spec(kind), ["idiot", "hello", "idiot"], ledger=tmp_path)
        np.testing.assert_allclose(scores.values, [0.9, 0.1, 0.9])
    assert [call.key for call in stand_in.calls] == [stand_in.key] * 2
    stored = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert stand_in.key.encode() not in stored
    assert b"idiot" not in stored


def test_texts_are_asked_once_across_batches_with_no_folder(stand_in):
    score_comments(load_moderators(stand_in.spec("openai")), ["a", "b"] * 600)
    assert len(stand_in.calls) == 2


@KINDS
def test_the_traits_say_where_comments_go(stand_in, kind):
    (moderator,) = load_moderators(stand_in.spec(kind))
    assert moderator.traits.remote
    assert moderator.service.host in moderator.traits.description


def test_progress_moves_with_each_answer(stand_in):
    steps = []
    score_batch(load_moderators(stand_in.spec("openai")), Batch.of(["a", "b"] * 3), steps.append)
    assert steps == [3, 3, 0]


def test_stored_answers_need_no_key(stand_in, scores_of, tmp_path, monkeypatch):
    spec = stand_in.spec("perspective", ",key_env=PERSPECTIVE_API_KEY")
    scores_of(spec, ["idiot"], ledger=tmp_path)
    monkeypatch.delenv("PERSPECTIVE_API_KEY")
    assert scores_of(spec, ["idiot"], ledger=tmp_path).values[0] == 0.9
    with pytest.raises(RemoteError, match="Set PERSPECTIVE_API_KEY"):
        scores_of(spec, ["new"], ledger=tmp_path)


def test_a_killed_audit_asks_again_only_what_was_under_way(stand_in, spawn, cli, tmp_path):
    (tmp_path / "in.csv").write_text("\n".join(["text", *numbered(30)]))
    spec = stand_in.spec("perspective", ",concurrency=1")
    command = ["audit", tmp_path / "in.csv", "-m", spec, "--out", tmp_path / "run"]
    midway, killed = threading.Event(), threading.Event()

    def stall(_):
        if len(stand_in.calls) == 12:
            midway.set()
            killed.wait(120)

    stand_in.override = stall
    process = spawn(*command)
    assert midway.wait(120)
    process.kill()
    process.wait()
    killed.set()
    resumed = cli(*command)
    assert resumed.code == 0
    assert "19 calls" in resumed.err
    assert len(stand_in.calls) == 31


@KINDS
@pytest.mark.parametrize("status", [400, 401, 403])
def test_a_wrong_key_stops_at_once_and_is_not_shown(stand_in, scores_of, caplog, kind, status):
    caplog.set_level(logging.DEBUG)
    stand_in.override = lambda call: (
        status,
        {"error": {"message": f"API key not valid {call.key}"}},
    )
    with pytest.raises(RemoteError, match="refused the key") as raised:
        scores_of(stand_in.spec(kind), numbered(20))
    assert len(stand_in.calls) == 1
    assert "HTTP Request" in caplog.text
    assert stand_in.key not in caplog.text + "".join(traceback.format_exception(raised.value))


@KINDS
@pytest.mark.parametrize(
    ("options", "sent", "notices"),
    [("", True, 1), (",key_env=OPENAI_API_KEY", True, 0), (",key_env=none", False, 0)],
)
def test_no_key_goes_to_another_server_unsaid(
    stand_in, scores_of, caplog, kind, options, sent, notices
):
    scores_of(stand_in.spec(kind, options), numbered(3))
    assert {call.key for call in stand_in.calls} == {stand_in.key if sent else None}
    assert caplog.text.count("_API_KEY to 127.0.0.1") == notices


def test_a_key_that_the_server_echoes_is_hidden(stand_in, scores_of):
    stand_in.override = lambda call: (404, f"nothing for {call.key}")
    with pytest.raises(RemoteError, match=r"nothing for \[key\]"):
        scores_of(stand_in.spec("perspective"), ["a"])


@pytest.mark.parametrize("url", ["http://127.0.0.1/?key=hush", "http://me:hush@127.0.0.1", "hush"])
def test_a_url_may_not_hold_a_secret(url):
    with pytest.raises(InputError, match="url") as raised:
        load_moderators(f"perspective,url={url}")
    assert "hush" not in str(raised.value)


def test_a_spent_quota_stops_the_run_and_keeps_its_answers(stand_in, scores_of, tmp_path):
    spent = (429, {"error": {"code": "insufficient_quota"}})
    stand_in.override = lambda call: spent if call.text == "comment 3" else None
    spec = stand_in.spec("openai", ",concurrency=1")
    with pytest.raises(RemoteError, match="quota"):
        scores_of(spec, numbered(9), ledger=tmp_path)
    stand_in.override = lambda call: None
    scores_of(spec, numbered(9), ledger=tmp_path)
    assert len(stand_in.calls) == 10


def test_a_server_that_has_stopped_is_named(stand_in, scores_of):
    stand_in.shutdown()
    stand_in.server_close()
    with pytest.raises(RemoteError, match=r"Could not connect to 127\.0\.0\.1"):
        scores_of(stand_in.spec("openai", ",retries=0"), ["a"])


@pytest.mark.parametrize(
    ("reply", "reason", "tries"),
    [
        ((429, {}, NOW), "rate limited", 3),
        ((503, "busy", NOW), "server error (HTTP 503)", 3),
        ((500, {}, {"x-should-retry": "false"}), "server error (HTTP 500)", 1),
        ((200, "<html>"), "unreadable reply", 1),
        ((200, {"results": []}), "unreadable reply", 1),
        ((400, {"error": {"message": "odd"}}), "rejected (HTTP 400)", 1),
    ],
)
def test_a_passing_failure_is_a_gap_that_the_next_run_fills(
    stand_in, scores_of, tmp_path, reply, reason, tries
):
    stand_in.override = lambda call: reply if call.text == "b" else None
    spec = stand_in.spec("openai", ",retries=2")
    first = scores_of(spec, ["a", "b"], ledger=tmp_path)
    assert (first.reasons.to_list(), first.retry) == ([None, reason], True)
    assert np.isnan(first.values[1])
    assert len(stand_in.calls) == 1 + tries
    stand_in.override = lambda call: None
    assert scores_of(spec, ["a", "b"], ledger=tmp_path).values.tolist() == [0.1, 0.1]
    assert len(stand_in.calls) == 2 + tries


def test_a_silent_server_times_out(stand_in, scores_of):
    done = threading.Event()
    stand_in.override = lambda call: done.wait(30) and None
    scores = scores_of(stand_in.spec("openai", ",timeout=0.2,retries=0"), ["a"])
    done.set()
    assert scores.reasons[0] == "timed out"


def test_a_failing_service_is_left_alone(stand_in, scores_of, caplog):
    stand_in.override = lambda call: (500, {})
    scores = scores_of(stand_in.spec("openai", ",retries=0,concurrency=1"), numbered(50))
    assert np.isnan(scores.values).all()
    assert len(stand_in.calls) == FAILURES_IN_A_ROW
    assert "later" in caplog.text


def test_retry_after_is_waited_out_unless_it_is_very_long(stand_in, scores_of):
    replies = iter([(429, {}, {"Retry-After": "0.7"}), None, (429, {}, {"Retry-After": "3600"})])
    stand_in.override = lambda call: next(replies)
    scores = scores_of(stand_in.spec("openai", ",concurrency=1"), numbered(4))
    assert stand_in.calls[1].time - stand_in.calls[0].time >= 0.7
    assert scores.reasons.to_list() == [None, "rate limited", *["service unavailable"] * 2]


def test_retry_after_in_each_form():
    soon = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    assert asked_delay({"retry-after": soon}) == pytest.approx(3600, abs=60)
    assert asked_delay({"retry-after-ms": "250", "retry-after": "9"}) == 0.25
    assert asked_delay({"retry-after": "soon"}) is asked_delay({"retry-after": "inf"}) is None


def test_calls_keep_under_the_rate(stand_in, scores_of):
    scores_of(f"openai,url={stand_in.url},rate=20", numbered(21))
    assert stand_in.calls[-1].time - stand_in.calls[0].time >= 1


def test_the_forecast_counts_distinct_unanswered_calls(stand_in, scores_of, tmp_path, caplog):
    caplog.set_level(logging.INFO, "fairhearing")
    scores_of(stand_in.spec("perspective", ",key_env=none"), numbered(10), ledger=tmp_path)
    specs = [f"perspective{argument},url={stand_in.url}" for argument in ("", ":INSULT")]
    batches = [Batch(Batch.of(numbered(n)).text, ledger=tmp_path) for n in (400, 1150)]
    with paying_once(load_moderators(specs), tmp_path, lambda: batches):
        (message,) = (each for each in caplog.messages if " calls to " in each)
    assert "1,140 calls" in message
    assert "about 20 minutes" in message
    assert len(stand_in.calls) == 10


@given(st.text(st.sampled_from("aé😀"), min_size=1, max_size=400), st.integers(32, 200))
def test_windows_fit_and_reach_both_ends(text, size):
    pieces = windows(text, size)
    assert all(len(piece.encode()) <= size for piece in pieces)
    assert text.startswith(pieces[0])
    assert text.endswith(pieces[-1])
    assert sum(map(len, pieces)) >= len(text)
