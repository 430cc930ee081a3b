"""A run survives interruption, notices change, and scores nothing twice. Comments are invented."""

import json
import os
import signal
import sys
import time

import numpy as np
import polars as pl
import pytest

import fairhearing
from fairhearing import InputError
from fairhearing.moderators import Scores

# Logs each text, and waits at the second shard for as long as the file `hold` exists.
JUDGE = """
import os, pathlib, time, zlib
HERE = pathlib.Path(__file__).parent

def judge(texts):
    if texts[0].startswith("comment 1000 ") and (HERE / "hold").exists():
        (HERE / "waiting.tmp").write_text(str(os.getpid()))
        (HERE / "waiting.tmp").replace(HERE / "waiting")
        while (HERE / "hold").exists():
            time.sleep(0.02)
    with (HERE / "asked").open("a") as log:
        log.write("." * len(texts))
    return [zlib.crc32(text.encode()) % 100 / 100 for text in texts]
"""


class Counting:
    columns = ()

    def __init__(self, name, threshold=0.5, gaps=False):
        self.name, self.threshold, self.identity = name, threshold, {"kind": name}
        self.gaps, self.asked = gaps, 0

    def score(self, batch):
        self.asked += len(batch)
        values = np.array([len(text) % 10 / 10 for text in batch.texts])
        failed = self.gaps and batch.texts[0].startswith("comment 0 ")
        return Scores(np.full(len(batch), np.nan) if failed else values, retry=failed)


def audit(source, folder, *moderators, **options):
    return fairhearing.audit(source, out=folder, moderators=moderators, recalls=False, **options)


@pytest.fixture
def held(tmp_path, recorded, spawn):
    """Starts an audit that stops in its second shard; gives it, and a way to run it again."""
    (tmp_path / "judge.py").write_text(JUDGE)
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}

    def start(*extra, out="run"):
        judges = ("-m", "python:judge:judge", "-m", "column:a", "--no-recalls")
        return spawn("audit", recorded, *judges, "--out", tmp_path / out, *extra, env=environment)

    def hold(*extra):
        (tmp_path / "hold").touch()
        process = start(*extra)
        deadline = time.monotonic() + 180
        while not (tmp_path / "waiting").exists():
            assert process.poll() is None, process.stderr.read()
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return process

    return hold, start


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(("name", "code"), [("SIGKILL", -9), ("SIGINT", 130)])
def test_the_same_command_goes_on_where_it_stopped(held, recorded, tmp_path, name, code):
    hold, start = held
    first = hold()
    with pytest.raises(InputError, match="Another audit is working"):
        audit(recorded, tmp_path / "run", "column:b")
    first.send_signal(getattr(signal, name))
    assert first.wait() == code
    assert "Traceback" not in first.stderr.read()
    with pytest.raises(InputError, match="has not finished"):
        fairhearing.open_run(tmp_path / "run")
    (tmp_path / "hold").unlink()

    assert start().wait() == 0
    assert len((tmp_path / "asked").read_text()) == 2500
    # A report names its folder, in the commands that it offers.
    assert start(out="unbroken/run").wait() == 0
    for file in ("summary.json", "report.html"):
        assert (tmp_path / "run" / file).read_bytes() == (
            tmp_path / "unbroken/run" / file
        ).read_bytes()


def test_a_cluster_that_loses_a_worker_gives_the_local_result(held, tmp_path):
    import psutil

    hold, start = held
    spread = hold("--workers", 2)
    worker = psutil.Process(int((tmp_path / "waiting").read_text()))
    assert worker in psutil.Process(spread.pid).children(recursive=True)
    worker.kill()
    (tmp_path / "hold").unlink()

    assert spread.wait() == 0, spread.stderr.read()
    assert start(out="local").wait() == 0
    summaries = [(tmp_path / out / "summary.json").read_text() for out in ("run", "local")]
    assert summaries[0] == summaries[1]


def test_only_what_is_new_is_scored(recorded, tmp_path):
    audit(recorded, tmp_path / "run", Counting("old"))
    old, new = Counting("old", threshold=0.1), Counting("new")
    result = audit(recorded, tmp_path / "run", old, new, by="forum")

    assert (old.asked, new.asked) == (0, 2500)
    assert result.moderators[0].flag_rate.value > result.moderators[1].flag_rate.value


def test_a_passing_failure_is_tried_again(recorded, tmp_path):
    assert audit(recorded, tmp_path / "run", Counting("api", gaps=True)).missing == 1000
    mended = Counting("api")

    assert audit(recorded, tmp_path / "run", mended).missing == 0
    assert mended.asked == 1000


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_disk_that_fills_up_loses_nothing(recorded, tmp_path, spawn):
    import resource

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_000, 2_000))

    audit(recorded, tmp_path / "run", "column:a")
    before = (tmp_path / "run" / "summary.json").read_text()
    arguments = ("audit", recorded, "-m", "column:b", "--no-recalls", "--out", tmp_path / "run")
    # Python would keep the bytecode that the limit cut short.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    full = spawn(*arguments, preexec_fn=small_disk, env=environment)

    assert full.wait() == 2
    assert full.stderr.read().startswith("Error: Cannot write")
    assert (tmp_path / "run" / "summary.json").read_text() == before
    assert fairhearing.open_run(tmp_path / "run").read().height == 2500
    assert audit(recorded, tmp_path / "run", "column:b").comments == 2500


def test_a_changed_input_is_noticed(recorded, tmp_path):
    audit(recorded, tmp_path / "run", "column:a")
    with pytest.raises(InputError, match="the whole input, not a sample"):
        audit(recorded, tmp_path / "run", "column:a", sample=10)
    pl.read_csv(recorded).with_columns(a=0.9).head(5).write_csv(recorded)
    with pytest.raises(InputError, match="before it changed"):
        audit(recorded, tmp_path / "run", "column:a")

    assert audit(recorded, tmp_path / "run", "column:a", replace=True).votes == [0, 5]


def test_a_sample_is_seeded_even_and_free_of_skipped_rows(tmp_path):
    rows = pl.select(id=pl.int_range(120_000), a=0.5).with_columns(
        text=pl.when(pl.col("id") % 2 == 0).then(pl.lit("hello"))
    )

    def drawn(name, seed):
        result = audit(rows, tmp_path / name, "column:a", sample=3000, seed=seed)
        assert result.skipped == {"empty": 60_000}
        return result.run.read()["id"]

    ids = drawn("one", 1)
    assert len(ids) == ids.n_unique() == 3000
    assert ids.is_sorted()
    assert (ids % 2 == 0).all()
    assert np.bincount(ids // 20_000).min() > 420
    assert ids.equals(drawn("same", 1))
    assert not ids.equals(drawn("other", 2))


def test_other_peoples_folders_and_damaged_files_are_refused(recorded, tmp_path):
    with pytest.raises(InputError, match="did not make"):
        audit(recorded, tmp_path, "column:a")
    run = audit(recorded, tmp_path / "run", "column:a").folder
    shard = next(run.glob("scores/*/000001.parquet"))
    shard.write_bytes(shard.read_bytes()[:50])
    with pytest.raises(InputError, match=r"000001\.parquet is missing or damaged\. Run the audit"):
        fairhearing.open_run(run).read()
    assert audit(recorded, run, "column:a").comments == 2500

    (run / "manifest.json").write_text(json.dumps({"format": 1}))
    with pytest.raises(InputError, match="is damaged"):
        fairhearing.open_run(run)
