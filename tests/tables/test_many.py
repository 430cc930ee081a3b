"""Many files as one table. Every comment here is invented."""

import gzip
import json
import shutil
from pathlib import Path

import polars as pl
import pytest

from fairhearing.errors import InputError
from fairhearing.tables import open_table, write_table

ROWS = [("1", "one", "day2.csv"), ("2", "two", "day10.csv"), ("3", "three", "old/a.jsonl.gz")]


def fill(folder, contents):
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


@pytest.fixture
def folder(tmp_path):
    contents = {
        "day2.csv": "id,text\n1,one\n",
        "day10.csv": "Text;ID\ntwo;2\n".encode("utf-16"),
        "old/a.jsonl.gz": gzip.compress(b'{"id": 3, "body": "three"}\n'),
    }
    return fill(tmp_path / "export [1]", contents)


@pytest.mark.parametrize("form", ["folder", "pattern", "paths", "zip", "folder of a zip"])
def test_every_way_to_name_many_files(folder, form, monkeypatch):
    monkeypatch.chdir(folder)
    archive = shutil.make_archive(folder.parent / "zipped" / "all", "zip", folder)
    source = {
        "folder": folder,
        "pattern": "**/*.*",
        "paths": [Path(name) for *_, name in [*ROWS, ROWS[0]]],
        "zip": archive,
        "folder of a zip": Path(archive).parent,
    }
    table = open_table(source[form])
    rows = table.read().with_columns(pl.col("file").str.strip_prefix("all.zip/"))
    assert (rows.rows(), table.text_column()) == (ROWS, "text")
    assert pl.concat(table.batches(["file"], rows=2)).height == 3


def test_what_holds_no_comments_is_passed_over_and_named(folder, caplog):
    before = open_table(folder).fingerprint()
    extras = {
        "users.json": [{"id": 1, "email": "a@example.org"}],
        "posts.csv": "id,comments\n1,12\n",
        "notes.txt": "Exported on Monday\n",
        "empty.csv": "",
        "photo.jpg": b"\xff\xd8",
        ".DS_Store": b"\0",
        "run/fairhearing-run": "",
        "run/scores.csv": "text\nagain\n",
        "log/log.json": '{"format": 1}\n',
        "log/2026-03-01.jsonl": '{"text": "again"}\n',
    }
    table = open_table(fill(folder, extras))
    assert (table.read().rows(), table.fingerprint()) == (ROWS, before)
    assert "in 'empty.csv', 'notes.txt', 'posts.csv', 'users.json'." in caplog.text
    assert open_table(f"{folder.parent}/*/**/*.csv").read().height == 2
    assert open_table([folder / "day2.csv", folder / "notes.txt"]).read().height == 2
    with pytest.raises(InputError, match="a folder that fairhearing made"):
        open_table(folder / "run")


def test_a_damaged_file_is_never_passed_over(folder):
    with pytest.raises(InputError, match=r"cut\.json, line 1"):
        open_table(fill(folder, {"cut.json": '[{"text": "a"}, {"te'}))
    for missing in ([folder / "day2.csv", folder / "x.csv"], f"{folder.parent}/*.xyz"):
        with pytest.raises(InputError, match="does not exist"):
            open_table(missing)


def test_the_fingerprint_follows_the_files_and_not_their_place(folder):
    before = open_table(folder).fingerprint()
    moved = folder.rename(folder.with_name("moved"))
    assert open_table(moved).fingerprint() == before
    assert open_table(fill(moved, {"day2.csv": "id,text\n1,One\n"})).fingerprint() != before


def test_no_file_of_the_folder_is_overwritten(folder):
    with pytest.raises(InputError, match="is an input"):
        write_table(pl.DataFrame({"a": [1]}), folder / "day2.csv", inputs=[open_table(folder)])


def test_types_are_kept_where_the_files_agree(tmp_path):
    pl.DataFrame({"text": ["a"], "n": [1], "x": [0.5], "file": ["f"]}).write_parquet(tmp_path / "a")
    fill(tmp_path, {"b": "text,n\nb,007\n"})
    assert open_table(tmp_path).read().to_dicts() == [
        {"text": "a", "n": "1", "x": 0.5, "file_input": "f", "file": "a"},
        {"text": "b", "n": "007", "x": None, "file_input": None, "file": "b"},
    ]


def test_slack_s_days(tmp_path, caplog):
    caplog.set_level("INFO")
    message = {"type": "message", "thread_ts": "1772355900.1"}
    days = {
        "channels.json": [{"id": "C1", "name": "seeds", "topic": {"value": "Sowing"}}],
        "seeds/2026-02-28.json": [message | {"ts": "1", "subtype": "channel_join", "text": "Hi"}],
        "seeds/2026-03-01.json": [message | {"ts": "1772355900.1", "text": "Friday?"}],
        "seeds/2026-03-02.json": [message | {"ts": "1772442300.2", "text": "No"}],
    }
    table = open_table(fill(tmp_path, days))
    assert table.read(["text", "parent_id", "channel"]).rows() == [
        ("Friday?", None, "seeds"),
        ("No", "1772355900.1", "seeds"),
    ]
    assert table.skipped == {"system-written": 1}


def test_of_a_twitter_archive_only_the_tweets_are_read(tmp_path, caplog):
    archive = {
        "assets/main.js": ",".join(f"a{n}=1" for n in range(20_000)),
        "data/like.js": 'window.YTD.like.part0 = [{"like": {"fullText": "liked"}}]',
        "data/tweets.js": 'window.YTD.tweets.part0 = [{"tweet": {"id_str": "1", "text": "own"}}]',
    }
    assert open_table(fill(tmp_path, archive)).read(["text"]).rows() == [("own",)]
    assert "'data/like.js'" in caplog.text


def test_a_discourse_reply_finds_its_parent_on_another_page(tmp_path, caplog):
    caplog.set_level("INFO")

    def page(number, answered):
        post = {"id": 70 + number, "post_number": number, "reply_to_post_number": answered}
        return {"id": 7, "post_stream": {"posts": [post | {"cooked": "a"}], "stream": [71, 72]}}

    table = open_table(fill(tmp_path, {"a.json": page(2, 1), "b.json": page(1, None)}))
    assert table.read(["id", "parent_id"]).rows() == [("72", "71"), ("71", None)]
    assert "lacks" not in caplog.text


def test_a_notice_is_given_once_for_all_the_files(tmp_path, caplog):
    caplog.set_level("INFO")
    open_table(fill(tmp_path, {f"{n}.csv": "March\n\nid,text\n1,a\n" for n in range(5)})).read()
    assert caplog.text.count("above it is a title") == 1
