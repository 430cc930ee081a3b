"""Tables from containers, workbooks and frames; their columns, batches and limits."""

import bz2
import datetime
import gzip
import io
import lzma
import sys
import zipfile

import openpyxl
import pandas as pd
import polars as pl
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from fairhearing.errors import InputError
from fairhearing.tables import (
    add_columns,
    as_ids,
    files,
    limits,
    open_table,
    read_text,
    seeded_keys,
)

CSV = ("id,text\n" + "".join(f"{n:04},comment {n * 7919}\n" for n in range(500))).encode()


def zipped(content, names=("table.csv",)):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def parquet(content):
    buffer = io.BytesIO()
    pl.read_csv(content, infer_schema=False).write_parquet(buffer)
    return buffer.getvalue()


PACKERS = {
    "gzip": gzip.compress,
    "zstd": zstandard.compress,
    "zstd frames": lambda data: zstandard.compress(data[:999]) + zstandard.compress(data[999:]),
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zip": zipped,
    "Parquet": parquet,
    "Excel": lambda data: saved(workbook(a=[row.split(",") for row in data.decode().splitlines()])),
}


@pytest.fixture
def opened(tmp_path):
    def open_content(content, **options):
        (tmp_path / "in [1].txt").write_bytes(content)
        return open_table(tmp_path / "in [1].txt", **options)

    return open_content


@pytest.mark.parametrize("kind", PACKERS)
def test_content_decides_the_format(opened, kind):
    table = opened(PACKERS[kind](CSV))
    assert table.estimated_rows == 500
    assert table.read().equals(pl.read_csv(CSV, infer_schema=False))


@pytest.mark.parametrize("kind", PACKERS)
@pytest.mark.parametrize("lost", [1, 300])
def test_a_truncated_file_is_refused(opened, kind, lost):
    with pytest.raises(InputError, match="damaged"):
        opened(PACKERS[kind](CSV)[:-lost]).read()


def test_standard_input_can_be_read_twice(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CSV))))
    table = open_table("-")
    assert (table.path, table.read().height, table.read().height) == (None, 500, 500)


def test_what_is_no_table(tmp_path):
    for source, message in [
        (tmp_path / "x", "does not exist"),
        (tmp_path, "no file of"),
        (7, "int"),
    ]:
        with pytest.raises(InputError, match=message):
            open_table(source)


@pytest.mark.parametrize("rows", [1, 7, 500, 501])
def test_batches_have_the_size_asked_for(opened, monkeypatch, rows):
    monkeypatch.setattr(files, "CHUNK_BYTES", 1000)
    table = opened(CSV)
    batches = list(table.batches([" TEXT", "id"], rows=rows))
    assert {batch.height for batch in batches[:-1]} <= {rows}
    assert pl.concat(batches).equals(table.read().select("text", "id"))


def test_the_fingerprint_follows_the_content(opened):
    assert opened(CSV).fingerprint() == opened(CSV).fingerprint()
    assert opened(CSV).fingerprint() != opened(CSV + b"1,x\n").fingerprint()
    assert open_table(["a"]).fingerprint() == open_table([{"text": "a"}]).fingerprint()
    assert open_table(["a"]).fingerprint() != open_table(["b"]).fingerprint()


def test_a_workbook_with_a_cover_a_title_and_typed_cells(opened):
    day = datetime.datetime(2026, 3, 1, 9, 30)
    rows = [
        ["March"],
        [],
        [None, "id", "Text", "score", "day"],
        [None, "007", "NA", 0.123456789012],
    ]
    content = saved(workbook(cover=[["Read me"]], data=[*rows, [], [None, 12, 404, True, day]]))
    frame = opened(content).read(["id", "text", "score", "day"])
    assert frame.columns == ["id", "Text", "score", "day"]
    assert frame.rows() == [
        ("007", "NA", "0.123456789012", None),
        ("12", "404", "true", "2026-03-01 09:30:00"),
    ]
    assert opened(content).columns == frame.columns
    assert opened(content, sheet="COVER").columns == opened(content, sheet="1").columns
    with pytest.raises(InputError, match="Its sheets are 'cover', 'data'"):
        opened(content, sheet="other")


def test_frames_and_lists():
    day = pd.Timestamp("2026-03-01")
    frame = pd.DataFrame(
        {"text": ["a", None], 0: [0.5, None], "mixed": [1, "x"], "day": [day, None]}
    )
    assert open_table(frame).read().to_dicts() == [
        {"text": "a", "0": 0.5, "mixed": "1", "day": day},
        {"text": None, "0": None, "mixed": "x", "day": None},
    ]
    assert open_table(frame.set_index("mixed")).columns == ["mixed", "text", "0", "day"]
    assert open_table(["a", ""]).read().rows() == [("a",), (None,)]
    assert open_table([{"a": 1}, {"b": True}]).read().rows() == [(1, None), (None, True)]
    assert open_table(pl.LazyFrame({"a": [1]})).read().schema == {"a": pl.Int64}


@pytest.mark.parametrize("source", ["csv", "lines", "list", "workbook", "parquet", "frame"])
def test_names_are_never_patterns(opened, source):
    frame = pl.DataFrame({"*": ["a", "b"], "^.*$": ["c", "d"], "text": ["e", "f"]})
    content = {
        "csv": frame.write_csv().encode(),
        "lines": frame.write_ndjson().encode(),
        "list": frame.write_json().encode(),
        "workbook": saved(workbook(a=[frame.columns, *frame.rows()])),
        "parquet": parquet(frame.write_csv().encode()),
    }
    table = open_table(frame) if source == "frame" else opened(content[source])
    assert table.read(["^.*$", "*"]).rows() == [("c", "a"), ("d", "b")]


@pytest.mark.parametrize(
    ("columns", "found"),
    [
        (["id", "Comment Text"], "Comment Text"),
        (["VideoID", "Comments"], "Comments"),
        (["text", "comments"], "text"),
        (["textDisplay", "textOriginal"], "textOriginal"),
        (["anything"], "anything"),
    ],
)
def test_the_text_column_is_found_by_name(columns, found):
    assert open_table([dict.fromkeys(columns, "x")]).text_column() == found


@pytest.mark.parametrize("columns", [["text", "body"], ["comment", "message"], ["a", "b\x1b[2J"]])
def test_doubt_about_the_text_column_lists_the_columns(columns):
    with pytest.raises(InputError, match=rf"text=\. Its columns are '{columns[0]}'") as caught:
        open_table([dict.fromkeys(columns, "x")]).text_column()
    assert "\x1b" not in str(caught.value)


def test_a_new_column_keeps_its_name_and_the_input_keeps_its_values():
    frame = pl.DataFrame({"Block": [1], "block_input": [2]})
    joined = add_columns(frame, {"block": pl.Series([3])})
    assert joined.to_dicts() == [{"Block_input_input": 1, "block_input": 2, "block": 3}]


LONG = b"x" * (limits.MAX_CELL_CHARACTERS + 1)
DEEP = b"[" * 200 + b"]" * 200
WIDE = range(limits.MAX_COLUMNS + 1)


def far_cell():
    book = workbook(a=[["text"], ["hi"]])
    book["a"]["XFD1048576"] = "stray"
    return saved(book)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"id,text\n1,ok\n2," + LONG, "row 2: the cell in 'text' is longer"),
        (lambda: b'{"text": "' + LONG + b'"}', "row 1: the cell in 'text' is longer"),
        (lambda: b'{"text": "' + LONG * 20, "a text that is longer"),
        (lambda: b'id,text\n1,"' + LONG * 40, "line 2: the row is longer"),
        (lambda: ",".join(f"c{n}" for n in WIDE).encode(), "columns or more"),
        (lambda: "".join(f'{{"c{n}": 1}}\n' for n in WIDE).encode(), "columns or more"),
        (lambda: b"[" * 100_000, "nested deeper"),
        (lambda: b'{"text": "a"}\n' * 2000 + b'{"text": ' + DEEP + b"}\n", "nested deeper"),
        (lambda: zstandard.compress(b"a\n" * 2**23) * 20, "expands to more than"),
        (far_cell, "past the limit for a workbook"),
    ],
)
def test_past_a_limit(opened, content, message):
    with pytest.raises(InputError, match=message):
        opened(content()).read()


def test_just_within_the_limits(opened):
    assert len(opened(b"id,text\n1," + LONG[1:]).read()["text"][0]) == len(LONG) - 1
    assert opened(b'{"text": "a", "b": ' + b"[" * 99 + b"]" * 99 + b"}").read().height == 1


@given(
    kind=st.sampled_from(["csv", "json", "gzip", "zstd", "zip", "Excel"]),
    edits=st.lists(
        st.tuples(st.floats(0, 1), st.binary(max_size=3), st.integers(0, 3)), max_size=3
    ),
)
def test_damage_gives_rows_or_a_message(tmp_path_factory, kind, edits):
    plain = {"csv": CSV[:99], "json": pl.read_csv(CSV[:99]).write_ndjson().encode()}
    content = bytearray(plain.get(kind) or PACKERS[kind](CSV[:99]))
    for share, inserted, removed in edits:
        place = int(share * len(content))
        content[place : place + removed] = inserted
    path = tmp_path_factory.mktemp("damage") / "table"
    path.write_bytes(content)
    try:
        table = open_table(path)
        assert table.read().columns == table.columns
    except InputError as error:
        assert str(path) in str(error)


def test_a_word_list_in_any_encoding(tmp_path):
    (tmp_path / "words").write_bytes("crétin\r\nidiot\r\n".encode("utf-16"))
    assert read_text(tmp_path / "words") == "crétin\nidiot\n"


def test_seeded_keys_make_even_samples_that_differ_by_seed():
    keys = seeded_keys(range(100_000), seed=1)
    assert len(set(keys.tolist())) == 100_000
    assert (seeded_keys([5, 99], seed=1) == keys[[5, 99]]).all()
    first, second = keys.argsort()[:2000], seeded_keys(range(100_000), seed=2).argsort()[:2000]
    assert first.mean() == pytest.approx(50_000, abs=2500)
    assert 15 < len(set(first) & set(second)) < 70


def repeating_xlsx(rows):
    sheet = "".join(f'<row><c r="A{n + 1}" t="s"><v>1</v></c></row>' for n in range(rows))
    replaced = {
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{sheet}</sheetData></worksheet>",
        "xl/sharedStrings.xml": f"<sst><si><t>a</t></si><si><t>{'x' * 32_000}</t></si></sst>",
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(saved(workbook(a=[["a"]])))) as plain:
        members = {name: plain.read(name) for name in plain.namelist()} | replaced
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_a_small_workbook_that_is_huge_inside(opened):
    assert opened(repeating_xlsx(10)).read()["x" * 32_000].len() == 9
    cell = f'<table:table-cell office:value-type="string">{"x" * 32_000}</table:table-cell>'
    row = f'<table:table-row table:number-rows-repeated="100000">{cell}</table:table-row>'
    for content in (repeating_xlsx(100_000), zipped(row, ["content.xml"])):
        with pytest.raises(InputError, match="each repeated cell"):
            opened(content)


def test_ids_and_parents_by_their_usual_names():
    table = open_table([{"id": 1, "Comment ID": "a", "in_reply_to_id": "t1_b"}])
    assert (table.id_column(), table.parent_column()) == ("Comment ID", "in_reply_to_id")
    assert as_ids(pl.Series(["t1_b", " 7.0", "7.01", ""])).to_list() == ["b", "7", "7.01", None]
    assert (open_table(["a"]).id_column(), open_table(["a"]).parent_column()) == (None, None)
