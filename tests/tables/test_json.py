"""JSON, JSON Lines and the exports made of them. The samples are invented."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairhearing.errors import InputError
from fairhearing.tables import files, open_table, skip_reasons

SAMPLES = Path(__file__).parent / "samples"
YOUTUBE = [
    "That's a lovely loaf & a clear recipe 😀\nThanks!",
    "Only an idiot would bake it that long.",
    "NA",
]
RECORDS = [{"id": "01", "text": "one", "n": 1.5}, {"id": "02", "text": "two", "n": 2}]


@pytest.fixture
def opened(tmp_path):
    def open_content(content):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / "data").write_bytes(text.encode())
        return open_table(tmp_path / "data")

    return open_content


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def texts(table):
    return table.read()[table.text_column()].to_list()


@pytest.mark.parametrize(
    "name", ["youtube_comment_threads.json", "ytdlp.info.json", "youtube_comment_downloader.jsonl"]
)
def test_youtube_exports_give_comments_and_replies(name):
    found = texts(open_table(SAMPLES / name))
    assert (found[:3], len(found)) == (YOUTUBE, 4)


def test_youtube_pages_and_items_in_any_wrapping(opened, caplog):
    caplog.set_level("INFO")
    page = json.loads((SAMPLES / "youtube_comment_threads.json").read_bytes())
    once = texts(opened(page))
    assert "lacks 6 replies" in caplog.text
    assert texts(opened([page, page])) == texts(opened(lines([page, page]))) == once * 2
    assert texts(opened(page["items"])) == texts(opened(lines(page["items"]))) == once
    del page["items"][0]["snippet"]["topLevelComment"]["snippet"]["textOriginal"]
    assert texts(opened(page)) == once


@pytest.mark.parametrize("name", ["reddit_comments.ndjson", "reddit_comments.ndjson.zst"])
def test_reddit_dumps(name):
    frame = open_table(SAMPLES / name).read()
    assert frame["body"][0] == "Salt & patience, nothing else <3 😀"
    assert frame["edited"][:2].to_list() == ["false", "1772359900"]
    assert skip_reasons(frame["body"]).to_list() == [None, None, "deleted", "removed", None]


def test_a_reddit_submission_is_its_title_and_text_unescaped_once(opened):
    post = {"subreddit": "baking", "created_utc": 1, "title": "Q &amp;amp; A"}
    table = opened(lines([post | {"selftext": text} for text in ("Ask", "", "[removed]")]))
    assert table.read(["body"])["body"].to_list() == ["Q &amp; A\n\nAsk", "Q &amp; A", "Q &amp; A"]
    assert table.text_column() == "body"


@pytest.mark.parametrize(
    "content",
    [
        RECORDS,
        lines(RECORDS),
        "\ufeff" + lines(RECORDS).replace("\n", "\r\n \r\n"),
        lines(RECORDS).replace("\n", ",\n"),
        "".join(json.dumps(record, indent=2) for record in RECORDS),
        {"count": 2, "comments": RECORDS},
        {"found": RECORDS},
        [{"title": "a post", "comments": [record]} for record in RECORDS],
        {"01": {"text": "one", "n": 1.5}, "02": {"text": "two", "n": 2.0}},
        {"id": ["01", "02"], "text": ["one", "two"], "n": [1.5, 2]},
        {key: {"0": RECORDS[0][key], "1": RECORDS[1][key]} for key in RECORDS[0]},
        {"columns": ["id", "text", "n"], "data": [["01", "one", 1.5], ["02", "two", 2]]},
        [["id", "text", "n"], ["01", "one", 1.5], ["02", "two", 2]],
    ],
)
def test_every_shape_gives_the_same_table(opened, content):
    assert opened(content).read().to_dicts() == [
        {"id": "01", "text": "one", "n": "1.5"},
        {"id": "02", "text": "two", "n": "2"},
    ]


def test_bare_texts_and_single_records(opened):
    comments = ['say "no" twice', "café"]
    assert texts(opened(comments)) == texts(opened(lines(comments))) == comments
    assert texts(opened({"text": "alone"})) == texts(opened([{"text": "alone"}])) == ["alone"]


def test_a_list_of_one_record_is_not_unwrapped(opened):
    assert opened([{"id": 1, "annotations": [{"by": 2}]}]).columns == ["id", "annotations"]


def test_small_objects_become_columns_and_records_keep_them(opened):
    records = [{"data": {"text": t}, "scores": {"insult": 0.5}, "tags": ["a"]} for t in "xy"]
    table = opened(lines(records))
    assert table.read().row(0, named=True) == {
        "data.text": "x",
        "scores.insult": "0.5",
        "tags": '["a"]',
    }
    assert table.text_column() == "data.text"
    assert list(table.records()) == records


def test_a_key_on_the_last_line_is_a_column(opened, monkeypatch):
    monkeypatch.setattr(files, "CHUNK_BYTES", 4096)
    table = opened(lines([{"text": 'a "late": 1'}] * 3000 + [{"text": "", "läte": 7}]))
    assert table.estimated_rows == 3001
    assert table.read().tail(2).rows() == [('a "late": 1', None), (None, "7")]


@pytest.mark.parametrize("half", ["\\ud83d", "\\ud83d\\u0041", "\\ude00"])
def test_half_an_emoji_loses_nothing_else(opened, half):
    found = texts(opened('{"text": "ok"}\n{"text": "cut' + half + ' and more"}\n'))
    assert found == ["ok", "cut\ufffd" + "A" * half.endswith("41") + " and more"]


def test_nan_is_missing(opened):
    table = opened(lines([{"text": "a", "n": float("nan")}, {"text": "b", "n": 1}]))
    assert table.read()["n"].to_list() == [None, "1"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lines(RECORDS) + '{"id": "03", "te', "line 3: this is not valid JSON"),
        (lines(RECORDS) + "oops\n" + lines(RECORDS), "line 3: this is not valid JSON"),
        (lines(RECORDS * 600) + '{"id": nope}\n', "line 1,201: this is not valid JSON"),
        (lines(RECORDS * 600) + "[1]\n", "line 1,201: this is not a JSON object"),
        (json.dumps(RECORDS)[:-1], "not valid JSON"),
        (json.dumps([*RECORDS, 3]), "record 3: '3' is not a JSON object"),
        ("[]", "no comments"),
        ('{"id": "v", "extractor": "youtube", "title": "Bread"}', "--write-comments"),
        ("[{'text': 'hi'}]", "single quotes"),
    ],
    ids=lambda value: value[-20:],
)
def test_faulty_json_gets_its_cause(opened, content, message):
    with pytest.raises(InputError, match=message):
        opened(content).read()


strings = st.text('ab"\\/{}[]:, \n\0é😀\u2028', max_size=6)
scalars = st.none() | st.booleans() | st.integers(-(10**18), 10**18) | strings
values = scalars | st.lists(scalars | st.dictionaries(strings, scalars, max_size=2), max_size=2)


@given(
    records=st.lists(st.dictionaries(st.sampled_from(["a", "b.c", "é", 'q"']), values), min_size=2),
    as_lines=st.booleans(),
    escaped=st.booleans(),
    chunk=st.sampled_from([5, 64, 4096]),
)
def test_what_the_json_module_writes_is_read_back(
    tmp_path_factory, records, as_lines, escaped, chunk
):
    records = [{"text": "x", **record} for record in records]
    dumped = [json.dumps(record, ensure_ascii=escaped) for record in records]
    path = tmp_path_factory.mktemp("json") / "table"
    path.write_bytes(("\n".join(dumped) + "\n" if as_lines else f"[{','.join(dumped)}]").encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "CHUNK_BYTES", chunk)
        rows = open_table(path, encoding="utf-8").read().to_dicts()
    for record, row in zip(records, rows, strict=True):
        assert record.keys() <= row.keys()
        for key, cell in row.items():
            value = record.get(key)
            if value is None or isinstance(value, str):
                assert cell == (value or None)
            else:
                assert json.loads(cell) == value


@pytest.mark.parametrize(
    "line",
    [
        r'{"text": "first", "n": 1, "text": "second"}',
        r'{"text": "first", "n": ["\u0000", "a\tb"]}',
        r'{"text": "first", "n": [{"a\"b\n": 1}]}',
    ],
)
def test_lines_and_lists_read_alike(opened, line):
    listed = opened(f"[{line},{line}]").read()
    assert opened(f"{line}\n{line}\n").read().equals(listed)
    assert (listed["text"][0], json.loads(listed["n"][0])) == ("first", json.loads(line)["n"])
