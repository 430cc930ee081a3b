"""`explain`, end to end. Every comment here is invented."""

import importlib

import polars as pl
import pytest

import fairhearing
from fairhearing.errors import InputError

SMALL = ("--model", "acts:small", "--method", "deletion")
POSTS = [
    ("You are pretty for a Black girl.", "act"),
    ("Immigrants are all criminals, you idiot.", "Act"),
    ("My boss called me an idiot and a <b>thug</b>.", "recall"),
    ("A cashier said my hair looks dirty.", "recall"),
    ("😀 What an IDIOT, @idiot ate my rice.", "neither"),
    ("The rice is ready.", "unclear"),
    ("[deleted]", "act"),
    ("long " * 1001, "act"),
]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pl.DataFrame(POSTS, schema=["text", "label"], orient="row").write_csv("posts.csv")
    (tmp_path / "rude.txt").write_text("idiot\nthug\n", encoding="utf-8")
    return tmp_path


def test_a_comment_gets_words_signatures_and_themes(cli):
    text = "Not to sound racist, but why is your hair always like that?"
    result = cli("explain", text, *SMALL, "--json").json
    assert result["speech"] == max(result["probabilities"], key=result["probabilities"].get)
    assert [text[word["start"] : word["end"]] for word in result["words"]][-2:] == ["like", "that"]
    assert any(word["weight"] for word in result["words"])
    signatures = {each["name"]: each for each in result["signatures"]}
    assert set(signatures) == {"questions", "absolutes", "hedges"}
    assert signatures["hedges"]["spans"] == [{"text": "Not to sound racist", "start": 0, "end": 19}]
    assert 0 < signatures["hedges"]["in_acts"]["value"] < signatures["hedges"]["in_acts"]["high"]
    assert [each["name"] for each in result["themes"]] == ["questions", "appearance"]


def test_any_moderator_is_explained_by_deletion(cli, folder):
    (verdict,) = cli("explain", "You utter idiot", "-m", "words:rude.txt", "--json").json[
        "moderators"
    ]
    assert verdict["flagged"]
    assert [word["weight"] for word in verdict["words"]] == [0, 0, 1]
    shown = cli("explain", "An idiot and a \x1b[31m thug", "-m", "words:rude.txt").out
    assert "most of all for “idiot” and “thug”" in shown
    assert "\x1b" not in shown


def test_a_notice_stands_alone_on_standard_output(cli, folder):
    flagged = cli("explain", "You utter idiot", "-m", "words:rude.txt", "--notice")
    assert flagged.out.startswith("Hello,") and flagged.out.endswith("The moderators\n")
    passed = cli("explain", "Good morning all", "-m", "words:rude.txt", "--notice")
    assert (passed.code, passed.out) == (0, "")
    assert "no notice" in passed.err


@pytest.mark.parametrize(
    "name", ["post.csv", "posts", "my posts.cvs", "data/posts", r"C:\My data\posts", "~/no such x"]
)
def test_a_mistyped_file_is_refused_rather_than_explained(cli, folder, name):
    outcome = cli("explain", name, *SMALL)
    assert (outcome.code, outcome.out) == (2, "")
    assert "There is no file" in outcome.err and "--literal" in outcome.err


def test_a_comment_may_look_like_a_file(cli, folder):
    assert cli("explain", "posts.csv", "--literal", *SMALL, "--json").json["text"] == "posts.csv"
    assert "explained as a comment" in cli("explain", "idiot", *SMALL).err
    assert cli("explain", "He and/or she left. " + "x" * 300, *SMALL).code == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([" "], "empty"),
        (["a " * 10_001], "limit"),
        (["some words", "--guidelines"], "is for a file"),
        (["some words", "--method", "magic"], "no method"),
        (["some words", "-m", "words:rude.txt", "--method", "gradients"], "--method deletion"),
        (["some words", "-m", "column:score"], "reads the column"),
        (["some words", "--action", "a", "--rule", "b", "--appeal", "c"], "belongs to --notice"),
        (["posts.csv", "--notice"], "is for one comment"),
        (["posts.csv", "-m", "words:rude.txt", "-m", "acts:small"], "one moderator"),
        (["posts.csv", "-m", "words:rude.txt", "--guidelines"], "Leave one out"),
        (["posts.csv", "--label", "text"], "act, recall or neither"),
        (["posts.csv", "--out", "posts.csv"], "never overwritten"),
        (["posts.csv", "--out", "page.html"], "--report page.html"),
        (["posts.csv", "--theme-file", "posts.csv"], "theme"),
    ],
)
def test_bad_input_is_refused_with_its_cause(cli, folder, arguments, cause):
    outcome = cli("explain", *arguments)
    assert outcome.code == 2
    assert cause in outcome.err


def test_a_files_telling_words_are_exported_in_context(cli, folder):
    options = ("-m", "words:rude.txt", "--theme", "insults=idiot,thug", "--out", "found.csv")
    result = cli("explain", "posts.csv", *options, "--json").json
    assert result["skipped"] == {"deleted": 1, "too long": 1}
    flagged, passed = result["classes"]
    assert (flagged["comments"], passed["comments"], passed["words"]) == (3, 3, [])
    # Of three occurrences, two share with a second listed word; a handle is no occurrence.
    assert flagged["words"][:1] == [
        {
            "word": "idiot",
            "score": pytest.approx((1 + 0.5**0.5 + 1) / (3 + 2)),
            "frequency": 3,
            "comments": 3,
            "themes": ["insults"],
        }
    ]
    (theme,) = flagged["themes"]
    assert (theme["frequency"], theme["words"]) == (4, ["idiot", "thug"])
    assert theme["total"] == pytest.approx(2 + 2 * 0.5**0.5)
    assert pl.read_csv("found.csv").select("row", "before", "match", "after").row(2) == (
        *(5, "😀 What an ", "IDIOT", ", @idiot ate my rice."),
    )


def test_a_runs_scores_are_read_and_only_altered_comments_are_scored(folder, monkeypatch):
    rule = (
        "seen = []\ndef score(texts):\n    seen.extend(texts)\n    return ['7' in t for t in texts]"
    )
    (folder / "sevens.py").write_text(rule, "utf-8")
    monkeypatch.syspath_prepend(folder)
    spec, texts = "python:sevens:score,name=lucky", [f"number {n}" for n in range(100)]
    fairhearing.audit(texts, out="run", moderators=spec, recalls=False)
    (seen := importlib.import_module("sevens").seen).clear()

    flagged, passed = fairhearing.explain("run", moderators="lucky", per_class=2).classes
    assert (flagged.comments, passed.comments) == (19, 81)
    assert all("7" in each.word for each in flagged.words) and flagged.words
    assert len(set(seen) & set(texts)) == 4


@pytest.mark.slow
def test_guidelines_show_only_what_the_larger_model_is_sure_of(folder):
    texts = [
        "Half the nurses at the clinic are immigrants. Good luck without them.",
        "Our jungler has the map awareness of a potato.",
        "Women shouldn't run a council, they get too emotional under pressure.",
    ]
    result = fairhearing.explain(texts, guidelines=True, method="deletion", report="rules.html")
    assert [each.text for each in result.examples] == texts[2:]
    assert "not yet fit to publish" in (folder / "rules.html").read_text("utf-8")


def test_a_files_own_labels_and_themes_are_used(folder):
    themes = [{"Theme": "looks", "Word": "hair"}, {"Theme": "", "Word": "rice"}]
    result = fairhearing.explain(
        "posts.csv", label="LABEL", theme_file=themes, method="deletion", top=2
    )
    assert [(each.name, each.comments) for each in result.classes] == [
        *[("act", 2), ("recall", 2), ("neither", 1)]
    ]
    assert all(len(each.words) <= 2 for each in result.classes)
    assert [[theme.frequency for theme in each.themes] for each in result.classes] == [
        [0],
        [1],
        [0],
    ]
    assert sum(result.kinds.values()) == 2
    past = next(each for each in result.signatures if each.name == "past tense")
    assert (past.here["act"].value, past.here["recall"].value) == (0, 1)


def test_a_sample_is_bounded_and_follows_its_seed(folder):
    texts = [f"idiot number {number}" for number in range(500)]

    def rows(seed):
        result = fairhearing.explain(
            texts, moderators=["words:rude.txt"], sample=50, per_class=5, seed=seed
        )
        assert (result.comments, result.sampled, result.classes[0].explained) == (500, 50, 5)
        return result.occurrences["row"].to_list()

    assert rows(1) == rows(1) != rows(2)
    with pytest.raises(InputError, match="1 or more"):
        fairhearing.explain(texts, sample=0)


def test_scores_that_cannot_be_had_are_missing(cli, folder, monkeypatch):
    (folder / "silent.py").write_text("def score(texts): return [None] * len(texts)\n", "utf-8")
    monkeypatch.syspath_prepend(folder)
    one = cli("explain", "two words", "-m", "python:silent:score", "--json")
    assert (one.code, one.json["moderators"][0]["flagged"]) == (3, None)
    many = cli("explain", "posts.csv", "-m", "python:silent:score")
    assert many.code == 3 and "6 scores could not be had" in many.out


def test_the_pages_keep_comments_as_text_and_are_accessible(cli, folder, page, violations):
    labelled = ("posts.csv", "--label", "label", *SMALL)
    for name, arguments in {
        "comment": (POSTS[2][0], "-m", "words:rude.txt", "--notice"),
        "file": labelled,
        "rules": (*labelled, "--guidelines"),
    }.items():
        assert cli("explain", *arguments, "--report", f"{name}.html").code == 0
        page.goto((folder / f"{name}.html").as_uri())
        assert POSTS[2][0] in page.locator("blockquote").all_text_contents()
        assert page.locator("mark").count() and not page.locator("b").count()
        assert violations(page) == []
    assert "Criminality" in page.content() or "Ethnicity" in page.content()
    assert "ate my rice" not in page.content()


def test_what_a_model_cannot_read_is_said_near_the_top(cli, folder):
    posts = ["你这个白痴，快走吧。", "他真是白痴啊。", "今天天气很好。"]
    pl.DataFrame({"text": posts}).write_csv("zh.csv")
    (folder / "zh.txt").write_text("白痴", encoding="utf-8")
    alone = cli("explain", posts[0], "-m", "words:zh.txt").out
    assert "Chinese, which acts:small cannot read" in " ".join(alone.split())
    assert "most of all for “白痴”" in alone and "log-odds" not in alone
    assert cli("explain", "zh.csv", *SMALL, "--json").json["unread"] == {"zh": 3}
    listed = fairhearing.explain("zh.csv", moderators="words:zh.txt")
    assert ([each.word for each in listed.classes[0].words], listed.unread) == (["白痴"], {})
