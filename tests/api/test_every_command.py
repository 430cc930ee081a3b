"""What holds for each command that reads a table or writes a file. Every input is invented."""

import ast
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import fairhearing
from fairhearing import InputError
from fairhearing.moderators import load_moderators

# The first spelling of a category is an odd one, and the commonest is the clean one.
FORUMS = ["CAFÉ.", " café", "cafe\u0301", "ｃａｆé", *["café"] * 4, "1.1", "1.1", "1.10", "1.10"]


@pytest.fixture
def comments():
    return pl.DataFrame(
        {
            "text": [f"post number {n}" for n in range(12)],
            "forum": FORUMS,
            "label": ["act", "recall", "neither"] * 4,
            "score": [0.9, 0.2, 0.1] * 4,
            "other": [0.8, 0.7, 0.1] * 4,
        }
    )


@pytest.fixture
def ratings():
    return pl.DataFrame(
        {
            "item": str(item),
            "rater": f"r{rater}",
            "group": ["Left", "Right"][rater % 2],
            "label": str((item + rater // 5) % 2),
            "label_Left": str(item % 2),
        }
        for item in range(6)
        for rater in range(6)
    )


def test_a_category_is_one_however_it_is_spelt(comments, tmp_path):
    audit = fairhearing.audit(
        comments, out=tmp_path / "run", moderators="column:score", by="forum", recalls=False
    )
    searched = fairhearing.sample(comments, keywords="post", by="forum")
    (probed,) = fairhearing.probe(comments, moderators="column:score", group="forum").moderators

    sizes = {"café": 8, "1.1": 2, "1.10": 2}
    assert {part.value: part.comments for part in audit.slices} == sizes
    assert {cell.values["forum"]: cell.comments for cell in searched.cells} == sizes
    assert [rates.group for rates in probed.groups] == list(sizes)


def test_a_group_of_raters_takes_its_commonest_spelling(ratings):
    ratings[0, "group"] = "LEFT."
    assert [group.name for group in fairhearing.align(ratings).groups] == ["Left", "Right"]


def test_ids_that_pandas_saved_as_floats_still_join(ratings):
    items = pl.DataFrame({"item": [f"{n}.0" for n in range(6)], "score": [0.1, 0.9] * 3})
    found = fairhearing.align(ratings, items=items, moderators="column:score")
    assert (found.moderators[0].flag_rate.n, found.missing) == (6, 0)


def test_predictions_are_found_under_a_header_in_words(ratings):
    spaced = fairhearing.align(ratings.rename({"label_Left": "label Left"}))
    assert spaced.vicarious == fairhearing.align(ratings).vicarious != []


def test_a_dash_among_predictions_is_named(ratings):
    ratings[1, "label_Left"] = "-"
    with pytest.raises(InputError, match="'label_Left' holds '-'"):
        fairhearing.align(ratings)


def test_a_column_named_like_a_pattern_is_carried(comments, tmp_path):
    named = comments.rename({"text": "^t.*$", "other": "^o.*$"})
    named.write_csv(file := tmp_path / "comments.csv")

    scored = fairhearing.score(file, text="^t.*$", moderators="column:score,name=new")
    assert scored.rows.columns == [*named.columns, "new"]
    assert fairhearing.sample(file, text="^t.*$", keywords="post").drawn == 12
    both = ["score", "^o.*$"]
    assert fairhearing.agree(file, columns=both, level="interval").columns == both
    sides = {"old": "column:score", "new": "column:^o.*$"}
    assert fairhearing.transfer(file, text="^t.*$", **sides).old_flags == 4
    assert fairhearing.probe(file, text="^t.*$", moderators=sides["new"]).moderators


def test_one_ready_made_moderator_needs_no_list(comments, tmp_path):
    (ours,) = load_moderators("column:score,name=ours")
    audit = fairhearing.audit(comments, out=tmp_path / "run", moderators=ours, recalls=False)
    probe = fairhearing.probe(comments, moderators=ours)
    assert [audit.moderators[0].name, probe.moderators[0].name] == ["ours", "ours"]


def test_a_tilde_is_the_home_folder_or_part_of_a_name(comments, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    comments.write_csv(tmp_path / "~$draft.csv")

    fairhearing.audit("~$draft.csv", out="~/run", moderators="column:score", recalls=False)
    assert fairhearing.open_run("~/run").folder == tmp_path / "run"
    assert fairhearing.sample("~/run", size=4).drawn == 4


def test_two_outputs_never_share_a_file(comments, ratings, tmp_path):
    file = tmp_path / "both.csv"
    old_and_new = {"old": "column:score", "new": "column:other"}
    for call in (
        lambda: fairhearing.transfer(comments, **old_and_new, out=file, changes=file),
        lambda: fairhearing.align(ratings, gold="Left", labels_out=file, report=file),
        lambda: fairhearing.probe(comments, out=file, report=file),
        lambda: fairhearing.simulate(out=file, report=file),
    ):
        with pytest.raises(InputError, match="name the same file"):
            call()
    assert not file.exists()


def test_editors_see_every_public_name_where_it_lives():
    stub = ast.parse(Path(fairhearing.__file__).with_suffix(".pyi").read_text(encoding="utf-8"))
    imports = [line for line in stub.body if isinstance(line, ast.ImportFrom)]
    homes = {name.name: line.module for line in imports for name in line.names}

    assert sorted(homes) == sorted(fairhearing.__all__)
    for name, home in homes.items():
        assert getattr(fairhearing, name).__module__.startswith(home)


def test_a_public_package_needs_no_import_of_its_own():
    program = "import fairhearing; print(fairhearing.guard.POLICIES[0])"
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    assert done.stdout == "careful\n"


def test_a_comment_in_place_of_a_file_points_to_explain():
    with pytest.raises(InputError, match="fairhearing explain"):
        fairhearing.classify("Where are you really from?")


def test_an_export_with_no_ratings_yet_says_so(ratings):
    with pytest.raises(InputError, match="a header but no ratings"):
        fairhearing.align(ratings.clear())
