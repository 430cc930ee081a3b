import os
from contextlib import contextmanager

import openpyxl
import polars as pl
import pytest

from fairhearing.errors import InputError
from fairhearing.storage import claim_folder, write_text
from fairhearing.tables import check_table_output, open_table, write_table
from fairhearing.tables.writing import workbook

TRICKS = ["=1+1", "+1", "@SUM(A1)", "http://example.com", "<r><t>x</t></r>", "{=A1}", "007"]
FRAME = pl.DataFrame({"=id": range(10), "text": [*TRICKS, 'a,"b"\n\tc 😀', "_x000D_", None]})
FORMATS = ["csv", "TSV", "jsonl", "json", "csv.gz", "jsonl.zst", "parquet", "xlsx"]


@pytest.mark.parametrize("suffix", FORMATS)
def test_batches_are_read_back_whole_and_in_order(tmp_path, suffix):
    path = tmp_path / "new" / f"out.{suffix}"
    write_table(iter([FRAME.clear(), FRAME[:4], FRAME[4:]]), path)
    assert open_table(path).read().cast({"=id": pl.Int64}).equals(FRAME)
    assert list(path.parent.iterdir()) == [path]


def test_an_empty_comment_stays_a_row_in_a_table_of_one_column(tmp_path):
    write_table(pl.DataFrame({"text": ["a", None, "b"]}), tmp_path / "out.csv")
    assert open_table(tmp_path / "out.csv").read()["text"].to_list() == ["a", None, "b"]


def test_a_dash_is_standard_output(capfd):
    write_table(pl.DataFrame({"a": [[1, 2]]}), "-")
    assert capfd.readouterr().out == 'a\n"[1, 2]"\n'


def test_a_workbook_holds_no_formula_and_rounds_no_id(tmp_path):
    write_table(FRAME.with_columns(big=10**18 + 1, score=0.5), tmp_path / "out.xlsx")
    header, *rows = openpyxl.load_workbook(tmp_path / "out.xlsx").active.iter_rows()
    assert (header[0].value, header[0].data_type) == ("=id", "s")
    cells = [row[1] for row in rows[: len(TRICKS)]]
    assert [(c.value, c.data_type, c.hyperlink) for c in cells] == [(t, "s", None) for t in TRICKS]
    assert [cell.value for cell in rows[0][2:]] == [str(10**18 + 1), 0.5]


def test_a_workbook_refuses_what_it_would_cut(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="Row 2 of the column 'text' is longer"):
        write_table(pl.DataFrame({"text": ["x" * 32_767, "😀" * 16_384]}), tmp_path / "out.xlsx")
    monkeypatch.setattr(workbook, "_MAX_ROWS", 10)
    with pytest.raises(InputError, match="at most 9 rows"):
        write_table([FRAME[:5], FRAME[5:]], tmp_path / "out.xlsx")
    assert list(tmp_path.iterdir()) == []


@contextmanager
def old_file_kept(path):
    path.write_text("old")
    yield path
    assert (list(path.parent.iterdir()), path.read_text()) == ([path], "old")


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_interruption_leaves_the_old_file(tmp_path, suffix):
    def interrupted():
        yield FRAME
        raise KeyboardInterrupt

    with old_file_kept(tmp_path / f"out.{suffix}") as path, pytest.raises(KeyboardInterrupt):
        write_table(interrupted(), path)


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("room", [100, 20_000])
def test_running_out_of_room_leaves_the_old_file(tmp_path, suffix, room):
    resource = pytest.importorskip("resource")
    frames = [pl.DataFrame({"text": [os.urandom(500).hex() for _ in range(5)]}) for _ in range(20)]
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    with old_file_kept(tmp_path / f"out.{suffix}") as path, pytest.raises(InputError) as caught:
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, usual[1]))
        try:
            write_table(frames, path)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert str(caught.value).startswith(f"Cannot write {path}: file too large")


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
@pytest.mark.parametrize("write", [check_table_output, lambda path: claim_folder(path, "mark")])
def test_a_read_only_folder(tmp_path, write):
    tmp_path.chmod(0o555)
    user = os.geteuid()
    os.seteuid(user or 65534)  # root may write anywhere
    try:
        with pytest.raises(InputError, match="permission denied"):
            write(tmp_path / "out.csv")
    finally:
        os.seteuid(user)


def test_an_input_is_never_overwritten(tmp_path):
    with old_file_kept(tmp_path / "in.csv") as path:
        other_spelling = tmp_path / ".." / tmp_path.name / "in.csv"
        for given in (path, str(path), open_table(path)):
            with pytest.raises(InputError, match="is an input"):
                write_table(FRAME, other_spelling, inputs=[FRAME, None, given])
        with pytest.raises(InputError, match="is an input"):
            write_text(path, "new", inputs=[path])


def test_destinations_that_cannot_be_files(tmp_path):
    (tmp_path / "file").touch()
    for path, message in [
        (tmp_path, "is a folder"),
        (tmp_path / "out.doc", "Cannot tell a format"),
        (tmp_path / "file" / "out.csv", "part of its path is a file"),
    ]:
        with pytest.raises(InputError, match=message):
            check_table_output(path)


def test_only_an_empty_folder_or_our_own_is_claimed(tmp_path):
    folder = claim_folder(tmp_path / "a" / "run", "manifest.json")
    (folder / "notes.txt").touch()
    with pytest.raises(InputError, match="did not make"):
        claim_folder(folder, "manifest.json")
    (folder / "manifest.json").touch()
    assert claim_folder(folder, "manifest.json") == folder
