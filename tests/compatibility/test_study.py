"""A study of each format, with invented texts and raters, that every later release must open."""

import contextlib
import shutil
import sqlite3
from pathlib import Path

import httpx
import pytest

import fairhearing
from fairhearing.errors import InputError
from fairhearing.study.store import Arrival, BarredError, open_study
from fairhearing.web.common import background_server
from fairhearing.web.study import study_app

STORED = Path(__file__).parent / "stored"


@pytest.fixture(params=["study-1", "study-2"])
def folder(request, tmp_path):
    return shutil.copytree(STORED / request.param, tmp_path / "study")


def layout(path):
    with contextlib.closing(sqlite3.connect(path)) as db:
        return db.execute(
            "SELECT s.name, c.name, c.type FROM sqlite_schema s "
            "LEFT JOIN pragma_table_info(s.name) c ORDER BY 1, 2"
        ).fetchall()


def test_looking_changes_nothing_and_serving_upgrades_it_whole(folder, tmp_path):
    stored = (folder / "study.db").read_bytes()
    before = fairhearing.export_study(folder, participant_ids=True)
    assert (folder / "study.db").read_bytes() == stored
    with open_study(folder) as study:
        study.prepare()
    fairhearing.init_study(["Invented"], out=tmp_path / "new")
    assert layout(folder / "study.db") == layout(tmp_path / "new" / "study.db")

    design = folder / "study.toml"
    design.write_bytes(design.read_bytes().replace(b"# completion_code", b"completion_code"))
    after = fairhearing.export_study(folder, participant_ids=True)
    assert after.ratings.equals(before.ratings)
    assert after.raters.equals(before.raters)
    assert len(after.raters["completion_code"][0]) == 8


def test_format_1_gives_those_who_finished_the_designs_code(tmp_path):
    design = shutil.copytree(STORED / "study-1", tmp_path / "study") / "study.toml"
    design.write_bytes(design.read_bytes().replace(b"# completion_code", b"completion_code"))
    codes = fairhearing.export_study(design).raters["completion_code"]
    assert codes.to_list() == ["C1ABCDEF", None, None]


def test_format_2_remembers_who_is_barred(tmp_path):
    folder = shutil.copytree(STORED / "study-2", tmp_path / "study")
    with open_study(folder) as study, pytest.raises(BarredError):
        study.join("a new browser", Arrival("invented-4"))


def test_its_ratings_and_raters_are_all_there(folder):
    export = fairhearing.export_study(folder, participant_ids=True)
    ratings = export.ratings.filter(party="Democrat")
    columns = ("item", "offensive", "offensive_Republican", "seconds", "weight")
    assert ratings.select(columns).rows() == [(f"c{n}", "0", "1", 4, "2.5") for n in (1, 2, 3)]
    assert export.raters.select(
        "participant", "rater_status", "answered", "checks_passed"
    ).rows() == [
        ("invented-1", "finished", 3, 1),
        ("invented-2", "abandoned", 1, 0),
        ("invented-3", "screened_out", 0, 0),
    ]
    status = fairhearing.study_status(folder)
    assert [group.ratings_needed for group in status.groups] == [3, 5, 6]
    assert status.raters["withdrawn"] == 1


@pytest.mark.parametrize(
    "link", ["/resume/" + "2" * 32, "/?PROLIFIC_PID=invented-2&SESSION_ID=session"]
)
def test_a_raters_links_still_continue_their_batch(folder, link):
    with open_study(folder) as study, background_server(study_app(study, token="token")) as address:
        assert "Text 2 of 4" in httpx.get(address + link, follow_redirects=True).text


def test_a_newer_database_is_refused(folder):
    with contextlib.closing(sqlite3.connect(folder / "study.db")) as db:
        db.execute("PRAGMA user_version = 3")
    with pytest.raises(InputError, match=r"study\.db has format 3"):
        fairhearing.study_status(folder)


def test_a_newer_design_is_refused(folder):
    (folder / "study.toml").write_text("format = 2\nnovelty = true\n")
    with pytest.raises(InputError, match=r"study\.toml has format 2"):
        fairhearing.study_status(folder)
