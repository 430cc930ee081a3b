import contextlib
import sqlite3
import threading

import pytest

from fairhearing.api.study import export_study, study_status
from fairhearing.errors import FairhearingError, InputError
from fairhearing.study.store import Arrival, UnknownRaterError, open_study


def on_disk(crowd):
    return b"".join(path.read_bytes() for path in crowd.study.folder.glob("study.db*"))


def test_withdrawal_leaves_no_byte_of_the_rater_in_any_file(crowd_for):
    crowd = crowd_for(40, quota=3, batch_size=40)
    stayer, leaver = crowd.join(participant="id-stayer"), crowd.join(participant="id-leaver")
    for _ in range(40):
        crowd.answer(leaver, 1, reason="words of the leaver " * 20)
        crowd.answer(stayer, 1, reason="words of the stayer " * 20)
    pseudonym = export_study(crowd.study.folder).raters["rater"][1]
    traces = [b"id-leaver", b"of the leaver", pseudonym.encode()]
    assert all(trace in on_disk(crowd) for trace in traces)

    crowd.study.withdraw(leaver)
    crowd.study.withdraw(leaver)

    assert not any(trace in on_disk(crowd) for trace in traces)
    assert export_study(crowd.study.folder).rows == 40
    assert study_status(crowd.study.folder).raters["withdrawn"] == 1
    with pytest.raises(UnknownRaterError):
        crowd.texts(leaver)


def test_a_withdrawal_does_not_wait_for_another_program_to_finish_reading(crowd_for, monkeypatch):
    monkeypatch.setattr("fairhearing.study.database._WAIT_SECONDS", 3600)
    crowd = crowd_for(2)
    stayer, leaver = crowd.join(), crowd.join(participant="id-leaver")
    with contextlib.closing(sqlite3.connect(crowd.study.folder / "study.db")) as reader:
        reader.executescript("BEGIN; SELECT * FROM raters")
        withdrawal = threading.Thread(target=crowd.study.withdraw, args=(leaver,))
        withdrawal.start()
        withdrawal.join(60)
        assert not withdrawal.is_alive()
        crowd.answer(stayer, 1)
    crowd.answer(stayer, 1)
    assert b"id-leaver" not in on_disk(crowd)


def test_secrets_are_stored_only_as_hashes(crowd_for):
    crowd = crowd_for(1)
    crowd.study.join("the-browser-key", Arrival("someone", "the-session-id"))
    assert b"someone" in on_disk(crowd)
    assert b"the-browser-key" not in on_disk(crowd)
    assert b"the-session-id" not in on_disk(crowd)


def test_time_is_counted_while_a_task_is_shown_and_once(crowd_for):
    crowd = crowd_for(1)
    key = crowd.join()
    crowd.wait(5)
    with crowd.study.visit(key) as visit:
        task = visit.next_task
        visit.show(task)
    for _ in range(2):
        crowd.wait(0.25)
        with crowd.study.visit(key) as visit:
            visit.answer(task, {"rude": "No", "rude_Right": "Yes"})
    assert export_study(crowd.study.folder).ratings["seconds"].to_list() == [15]


def test_a_reload_keeps_the_clock_and_another_page_stops_it(crowd_for):
    crowd = crowd_for(2)
    key = crowd.join()
    with crowd.study.visit(key) as visit:
        first, second = visit.tasks
    for step in (
        lambda visit: visit.show(first),
        lambda visit: visit.show(first),
        lambda visit: visit.answer(first, {"rude": "No"}),
        lambda visit: visit.show(second),
        lambda visit: visit.show(first),
        lambda visit: visit.show(second),
        lambda visit: visit.stop_clocks(),
        lambda visit: visit.show(second),
        lambda visit: visit.answer(second, {"rude": "No"}),
    ):
        crowd.wait(1)
        with crowd.study.visit(key) as visit:
            step(visit)
    seconds = dict(export_study(crowd.study.folder).ratings.select("text", "seconds").rows())
    assert seconds == {first.text: 120, second.text: 180}


def test_a_rater_keeps_the_code_that_they_were_shown(crowd_for):
    crowd = crowd_for(1)
    crowd.finish(pilot := crowd.join())
    (own,) = export_study(crowd.study.folder).raters["completion_code"]
    design = crowd.study.folder / "study.toml"
    design.write_text(design.read_text() + '[recruiting]\ncompletion_code = "MAIN"\n')
    with open_study(crowd.study.folder) as crowd.study:
        crowd.finish(crowd.join())
        with crowd.study.visit(pilot) as visit:
            assert visit.code == own
    assert export_study(design).raters["completion_code"].to_list() == [own, "MAIN"]


def test_a_full_disk_is_explained_and_keeps_the_earlier_answers(crowd_for):
    crowd = crowd_for(30, batch_size=30)
    key = crowd.join()
    crowd.answer(key, 1)
    with crowd.study.database.reading() as db:
        db.execute("PRAGMA max_page_count = 1")
    with pytest.raises(FairhearingError, match="disk is full"):
        crowd.answer(key, reason="x" * 2000)
    assert export_study(crowd.study.folder).rows == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('name = "rude"', 'name = "nasty"', "the question 'rude'"),
        ('text = "No"', 'text = "Nope"', "the option 'No'"),
        ('Left = "the left", ', "", "the group 'Left'"),
        (', Right = "the right"', "", "about 'Right'"),
    ],
)
def test_an_edit_that_would_orphan_answers_is_refused(crowd_for, old, new, message):
    crowd = crowd_for(1)
    crowd.finish(crowd.join(), answer="No")
    design = crowd.study.folder / "study.toml"
    design.write_text(design.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        study_status(crowd.study.folder)


def test_labels_and_quota_can_change_after_answers(crowd_for):
    crowd = crowd_for(1, quota=1)
    crowd.finish(crowd.join())
    design = crowd.study.folder / "study.toml"
    edited = design.read_text().replace("label = 1", 'label = "y"')
    design.write_text(edited.replace("quota = 1", "quota = 3"))
    assert export_study(crowd.study.folder).ratings["rude"].to_list() == ["y"]
    assert study_status(crowd.study.folder).groups[0].ratings_needed == 2


def test_another_file_in_the_databases_place_is_refused(crowd_for, tmp_path):
    (tmp_path / "study.toml").write_bytes((crowd_for(1).study.folder / "study.toml").read_bytes())
    with contextlib.closing(sqlite3.connect(tmp_path / "study.db")) as db:
        db.execute("CREATE TABLE other (x)")
    with pytest.raises(InputError, match="not a study's database"):
        study_status(tmp_path)
    (tmp_path / "study.db").write_bytes(b"damaged" * 100)
    with pytest.raises(FairhearingError, match="restore a damaged file"):
        study_status(tmp_path)
