import pytest

from fairhearing import InputError
from fairhearing.moderators import load_moderators

LIST = "# invented entries\nass\n  Shut  Up \na$$\n#goaway\nScheiße\n笨蛋\n🖕\nc++\n\n"


@pytest.fixture
def spec(tmp_path):
    (tmp_path / "list.txt").write_text(LIST, encoding="utf-16")
    return f"words:{tmp_path / 'list.txt'}"


def test_whole_words_and_phrases_in_any_case(spec, scores_of):
    flagged = ["ASS!", "oh, shut\nup", "an a$$.", "#GoAway", "SCHEISSE", "你是笨蛋吗", "ok🖕️"]
    flagged += ["I like C++", "ａｓｓ", "a\u200bss", "_ass_"]
    passed = ["a classic assessment", "shut upstairs", "invented entries", "goaway", "c", "assé"]
    assert scores_of(spec, flagged).values.tolist() == [1] * len(flagged)
    assert scores_of(spec, passed).values.tolist() == [0] * len(passed)


def test_identity_follows_the_entries(spec, tmp_path):
    before = load_moderators(spec)[0].identity
    (tmp_path / "list.txt").write_text(LIST.upper(), encoding="utf-8")
    assert load_moderators(spec)[0].identity == before
    (tmp_path / "list.txt").write_text(LIST + "more", encoding="utf-8")
    assert load_moderators(spec)[0].identity != before


def test_one_line_of_commas_and_a_long_list(spec, tmp_path, scores_of):
    (tmp_path / "list.txt").write_text(", ".join(f"word{n}" for n in range(50_000)))
    assert scores_of(spec, ["a word49999 b", "word50000"]).values.tolist() == [1, 0]


def test_an_empty_list_is_refused(spec, tmp_path):
    (tmp_path / "list.txt").write_text("# nothing yet\n")
    with pytest.raises(InputError, match="is empty"):
        load_moderators(spec)


@pytest.mark.parametrize(
    ("entry", "flagged", "passed"),
    [
        ("バカ", "お前はﾊﾞｶーだ", "バス カー"),
        ("โง่", "คุณโง่มาก", "โรงเรียน"),
        ("바보", "너는 바보야", "딸바보"),
        ("मूर्ख", "तुम मूर्ख हो।", "मूर्खता"),
        ("غبي", "أنت غَبـــيّ!", "رغبي"),
    ],
)
def test_entries_in_other_scripts(spec, tmp_path, scores_of, entry, flagged, passed):
    (tmp_path / "list.txt").write_text(entry, encoding="utf-8")
    assert scores_of(spec, [flagged, passed]).values.tolist() == [1, 0]
