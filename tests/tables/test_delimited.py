"""CSV and its relatives as people save them. Every comment here is invented."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairhearing.errors import InputError
from fairhearing.tables import files, open_table

HEADER = ["id", "text", "score"]
ROWS = [
    ["007", "Café, it’s “great”; really", "0.5"],
    ["008", 'two\nlines, one "quoted"', "0.25"],
    ["009", "NA", "1"],
    ["010", "", "0"],
]
EXPECTED = [tuple(cell or None for cell in row) for row in ROWS]


def written(rows=(HEADER, *ROWS), **dialect):
    buffer = io.StringIO(newline="")
    csv.writer(buffer, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return buffer.getvalue()


@pytest.fixture
def opened(tmp_path):
    def open_content(content, name="table.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return open_table(tmp_path / name, **options)

    return open_content


FORMS = {
    "clean": written(),
    "semicolons": written(delimiter=";"),
    "tabs": written(delimiter="\t"),
    "bars": written(delimiter="|"),
    "all quoted": written(quoting=csv.QUOTE_ALL),
    "Windows line ends": written(lineterminator="\r\n"),
    "doubled line ends": written(lineterminator="\r\r\n"),
    "old Mac line ends": written(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "no last line end": written().rstrip(),
    "sep line": "sep=^\r\n" + written(delimiter="^"),
    "padded": written(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "byte-order mark": written().encode("utf-8-sig"),
    "UTF-16": written(delimiter="\t").encode("utf-16"),
    "UTF-16 with no mark": written().encode("utf-16-le"),
    "Windows-1252": written(delimiter=";").encode("cp1252"),
    "blank lines first": "\n\n" + written(),
    "title": "Comments, March\n\n" + written(delimiter=";"),
    "title from a sheet": written([["Comments", "", ""], ["", "", ""], HEADER, *ROWS]),
    "export details": written([["Source", "forum"], ["Exported", "2026-01-02"], [], HEADER, *ROWS]),
    "remarks": "# made by a script\n# on Monday\n" + written(),
    "group names": written([["Details", "", "Values"], HEADER, *ROWS]),
    "units": written([HEADER, ["", "", "(0-1)"], *ROWS]),
    "empty rows": written([HEADER, [], ROWS[0], ["", "", ""], ["  "], *ROWS[1:], [], [""] * 3]),
    "trailing separators": written([[*row, "", ""] for row in (HEADER, *ROWS)]),
    "trailing separators in rows": written([HEADER, *([*row, ""] for row in ROWS)]),
    "spaces in names": written([[" id", "text ", " score "], *ROWS]),
    "totals": written([HEADER, *ROWS, ["Total", "", "1.75"]]),
    "joined files": written([HEADER, *ROWS[:2]]) + "\ufeff" + written([HEADER, *ROWS[2:]]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_table(opened, form):
    table = opened(FORMS[form], "table.dat")
    assert table.columns == HEADER
    assert table.read().rows() == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,text\n1,fine\n2,one, two\n", "line 3: the row has 3 cells, but the header has 2"),
        ('id,text,x\n1,"a\nb",0\n2,broken\nline,0\n', "line 4: the row has 2 cells"),
        ("a,b\nx,y\nx,y,z,w,v\nx,x\n", "line 3: the row has 5 cells, but the header has 2"),
        ('id,text\n1,fine\n2,"cut sho', "line 3: a quote is never closed"),
        ('id,text\n1,"stray\n2,plain\n3,"quoted"\n', "line 2: a quote does not end its cell"),
        ('text\nfine\n"never closed\nmore\n', "line 3: a quote is never closed"),
        ("id,text\n1,déjà été ça\n2,".encode() + b"\xe9\n", "not valid utf-8 text near byte 29"),
        ("", "is empty"),
        (" \r\n\n", "is empty"),
        ("<!DOCTYPE html><title>404</title>", "web page"),
        ("```csv\nid,text\n1,a\n```\n", "code fence"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "neither text nor a table"),
    ],
)
def test_a_faulty_file_gets_its_cause(opened, content, message):
    with pytest.raises(InputError, match=message):
        opened(content).read()


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('id,text\n1,a 5" nail\n2,a 6" nail\n', ['a 5" nail', 'a 6" nail']),
        ('id,text\n1,"Hello" she said\n2,ok\n', ['"Hello" she said', "ok"]),
        ('id\ttext\tx\n1\t"he said\t0\n2\tbye"\t1\n', ['"he said', 'bye"']),
        ('id\ttext\n1\t"open\n2\tplain\n', ['"open', "plain"]),
    ],
)
def test_a_stray_quote_swallows_no_row(opened, content, texts):
    assert opened(content).read()["text"].to_list() == texts


@pytest.mark.parametrize(
    ("name", "content", "column", "texts"),
    [
        ("a.csv", "Comment\nHello, you\nWell, no\n", "Comment", ["Hello, you", "Well, no"]),
        ("a.txt", 'text\n"a,\nb"\n\n""\nc\n', "text", ["a,\nb", None, "c"]),
        ("a.csv", "March export\n\nbody\nHi, all\n", "body", ["Hi, all"]),
        ("a.csv", "Answer\nyes, sure\nno\n", "Answer", ["yes, sure", "no"]),
        ("a.csv", "No, I do not.\nYes, I do.\n", "text", ["No, I do not.", "Yes, I do."]),
        ("a.txt", 'lol\n"So true"\n\nNA\n', "text", ["lol", '"So true"', "NA"]),
        ("a.txt", "[deleted]\n{sigh}\n", "text", ["[deleted]", "{sigh}"]),
        ("a.txt", "ok, fine then\n", "text", ["ok, fine then"]),
        ("a.txt", "We won\nIt was 1,000\nGo\u2028on\n", "text", None),
    ],
)
def test_one_column_keeps_its_commas(opened, name, content, column, texts):
    frame = opened(content, name).read()
    assert frame.to_dict(as_series=False) == {column: texts or content.rstrip().split("\n")}


def test_a_file_with_no_header_is_not_taken_for_one_with(opened):
    with pytest.raises(InputError, match=r"first row .* looks like data"):
        opened("1,you are wrong,0\n2,thanks,1\n").text_column()


def test_blank_and_repeated_names_lose_no_column(opened):
    table = opened(",text,x,x,\n0,hi,1,2,3\n")
    assert table.columns == ["column_1", "text", "x", "x_2", "column_5"]
    assert table.read().rows() == [("0", "hi", "1", "2", "3")]
    with pytest.raises(InputError, match="2 columns named 'x'"):
        table.column("X")


@pytest.mark.parametrize("content", ["A,B\nA,B\nB,B\n", "1,2\n1,2\n2,2\n", "A, B\nA, B\nB, B\n"])
def test_labels_that_equal_the_names_are_rows(opened, content):
    assert opened(content).read().height == 2


@pytest.mark.parametrize("header", ["a;b", "1;2", "Ann Lee;Bo", "score"])
def test_decimal_commas_are_not_separators(opened, header):
    names = header.split(";")
    row = ("0,25",) * len(names)
    table = opened("\n".join([header, *[";".join(row)] * 3]))
    assert (table.columns, table.read().rows()) == (names, [row] * 3)


def test_a_header_alone_is_a_table_of_no_rows(opened):
    table = opened("id,text\n")
    assert (table.read().shape, list(table.batches())) == ((0, 2), [])


def test_rows_may_stop_before_the_upload_columns_of_mturk(opened):
    table = opened("WorkerId,Input.text,Approve,Reject\nW1,hi\n")
    assert table.read().rows() == [("W1", "hi", None, None)]


def test_the_further_headers_of_qualtrics_are_not_rows(opened):
    ids = ['{"ImportId":"_recordId"}', '{"ImportId":"QID1"}']
    table = opened(written([["ResponseId", "Q1"], ["Response ID", "Is it\nrude?"], ids, ["R1", 1]]))
    assert table.read().rows() == [("R1", "1")]
    assert table.extra_headers[0]["Q1"] == "Is it\nrude?"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("chunk", [100, 1011, 1012, 1013])
def test_the_first_accent_may_come_late(opened, monkeypatch, encoding, chunk):
    monkeypatch.setattr(files, "CHUNK_BYTES", chunk)
    content = (
        "id,text\n" + "1,abcdefg\n" * 100 + "2,café au lait, s’il vous plaît".replace(",", ";")
    )
    table = opened(content.replace("2;", "2,").encode(encoding))
    assert table.read()["text"][-1] == "café au lait; s’il vous plaît"


def test_a_named_encoding_is_used_or_refused(opened):
    assert opened("text\nżółć\n".encode("cp1250"), encoding="cp1250").read().item() == "żółć"
    for name in ("klingon", "base64"):
        with pytest.raises(InputError, match="not a known encoding"):
            opened("text\nhi\n", encoding=name)


cells = st.text('ab ,;\t"\n\r\0é😀\u2028\\', max_size=8)


@given(
    rows=st.lists(st.tuples(cells, cells), max_size=12),
    separator=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    chunk=st.sampled_from([3, 17, 64, 4096]),
)
def test_what_the_csv_module_writes_is_read_back(
    tmp_path_factory, rows, separator, ending, quoting, chunk
):
    rows = [(str(number), *row) for number, row in enumerate(rows)]
    lines = (
        written([r], delimiter=separator, quoting=quoting, lineterminator="\r\n") for r in rows
    )
    path = tmp_path_factory.mktemp("csv") / "table"
    text = ending.join([separator.join(HEADER), *(line.removesuffix("\r\n") for line in lines), ""])
    path.write_bytes(text.encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "CHUNK_BYTES", chunk)
        read = open_table(path, encoding="utf-8").read()
    assert read.rows() == [tuple(cell or None for cell in row) for row in rows]


@pytest.mark.parametrize(
    ("comment", "encoding"),
    [("£5", "cp1252"), ("Привет как дела", "cp1251"), ("こんにちは、世界です", "cp932")],
)
def test_one_comment_beyond_ascii_tells_the_encoding(tmp_path, comment, encoding):
    content = "id,text\n" + "1,plain words here again\n" * 3000 + f"2,{comment}\n"
    (tmp_path / "data").write_bytes(content.encode(encoding))
    assert open_table(tmp_path / "data").read()[-1, "text"] == comment
