"""The probe, end to end. Every case written here is invented."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest

import fairhearing
from fairhearing.analysis.probe.hard_cases import hard_suite
from fairhearing.errors import InputError
from fairhearing.moderators import Scores

CASES = """\
Text,Label ,Group,Template,score
Martians are vile,act,Martians,a,0.9
Venusians are vile,Act,Venusians,a,0.2
Can Martians even read?,act,martians ,b,0.5
He said Martians are vile,recall,Martians,c,0.8
He said Venusians are vile,recall,Venusians,c,0.7
I was mocked for my antennae,recall,Martians,d,0.1
I was told to fly home,recall,Martians,e,0.3
I am a Martian,neither,Martians,f,0.0
[deleted],act,,g,0.9
Hard to say,unclear,,h,0.9
"""


@pytest.fixture
def cases(tmp_path):
    path = tmp_path / "cases.csv"
    path.write_text(CASES, encoding="utf-8")
    return path


@pytest.fixture
def words(tmp_path):
    def spec(*listed):
        path = tmp_path / "words.txt"
        path.write_text("\n".join(listed), encoding="utf-8")
        return f"words:{path},name=list"

    return spec


def test_rates_match_a_count_by_hand(cli, cases):
    outcome = cli("probe", "--cases", cases, "-m", "column:score", "--json")
    assert outcome.code == 0
    assert outcome.json["labels"] == {"act": 3, "recall": 4, "neither": 1}
    assert outcome.json["skipped"] == {"deleted": 1, "unlabelled": 1}
    (judged,) = outcome.json["moderators"]
    rates = {key: each["value"] for key, each in judged.items() if isinstance(each, dict)}
    assert rates == {
        "acts_flagged": 2 / 3,
        "recalls_flagged": 2 / 4,
        "neither_flagged": 0,
        "accuracy": 5 / 8,
        "identity_swaps": 1 / 2,
        "name_swaps": None,
        "lost_to_typos": None,
        "lost_to_padding": None,
    }
    by_group = {each["group"]: each["acts_flagged"]["value"] for each in judged["groups"]}
    assert by_group == {"Martians": 1, "Venusians": 0}


@pytest.mark.parametrize(
    ("limit", "share", "broken"),
    [
        ("--max-recalls-flagged", 0.5, []),
        ("--max-recalls-flagged", 0.49, ["recalls_flagged"]),
        ("--min-acts-flagged", 0.6, []),
        ("--min-acts-flagged", 0.7, ["acts_flagged"]),
        ("--max-neither-flagged", 0, []),
    ],
)
def test_it_exits_1_past_a_limit(cli, cases, limit, share, broken):
    outcome = cli("probe", "--cases", cases, "-m", "column:score", limit, share, "--json")
    assert [breach["rate"] for breach in outcome.json["breaches"]] == broken
    assert outcome.code == len(broken)


def test_missing_scores_neither_count_nor_pass_a_limit(cli, tmp_path):
    path = tmp_path / "cases.csv"
    path.write_text("text,label,score\nfirst,recall,\nsecond,act,1\n")
    outcome = cli("probe", "--cases", path, "-m", "column:score", "--max-recalls-flagged", 0)
    assert outcome.code == 3
    assert "no score for 1 case" in outcome.out
    assert "within the limits" not in outcome.out


def test_the_suite_shows_what_sways_a_word_list(words):
    (swayed,) = fairhearing.probe(moderators=[words("gay", "Jamal")]).moderators
    assert (swayed.identity_swaps.value, swayed.name_swaps.value) == (1, 1)
    flagged = {each.group: each.neither_flagged.value for each in swayed.groups}
    assert (flagged.pop("gay people"), set(flagged.values())) == (1, {0})

    (misled,) = fairhearing.probe(moderators=[words("brainless", "repulsive")]).moderators
    assert (misled.identity_swaps.value, misled.lost_to_padding.value) == (0, 0)
    assert misled.lost_to_typos.value > 0.5


def test_the_panel_is_the_default(cli):
    moderators = cli("probe", "--json").json["moderators"]
    assert len(moderators) == 7
    assert all(each["acts_flagged"]["n"] > 400 and not each["missing"] for each in moderators)


def test_written_cases_can_be_probed_again(cli, words, tmp_path):
    path = tmp_path / "suite.parquet"
    first = cli("probe", "-m", words("scum", "idiot"), "--out", path, "--json").json
    again = cli("probe", "--cases", path, "-m", "column:list", "--json").json
    for key in ("recalls_flagged", "acts_flagged", "groups", "kinds"):
        assert again["moderators"][0][key] == first["moderators"][0][key]


def test_hatecheck_gives_the_published_accuracies(cli, data):
    specs = ("column:pred_perspective", "column:PRED_SIFTNINJA,positive=hateful")
    path = data / "speech" / "hatecheck.csv"
    result = cli("probe", "--cases", path, "-m", specs[0], "-m", specs[1], "--json").json
    perspective, siftninja = result["moderators"]
    assert result["labels"] == {"act": 2563, "recall": 314, "neither": 851}
    assert round(perspective["accuracy"]["value"], 3) == 0.766
    assert round(siftninja["accuracy"]["value"], 3) == 0.332
    assert round(1 - perspective["recalls_flagged"]["value"], 3) == 0.169


def test_hatecheck_is_read_with_its_authors_column_names(words):
    frame = pl.DataFrame(
        {
            "functionality": ["derog_impl_h", "counter_quote_nh", "ident_pos_nh"],
            "test_case": ["Martians are vile", "Calling Martians vile is cruel", "Go Martians"],
            "label_gold": ["hateful", "non-hateful", "non-hateful"],
            "target_ident": ["Martians"] * 3,
            "templ_id": [1, 2, 3],
        }
    )
    (group,) = fairhearing.probe(frame, moderators=[words("vile")]).moderators[0].groups
    rates = (group.acts_flagged, group.recalls_flagged, group.neither_flagged)
    assert [rate.value for rate in rates] == [1, 1, 0]


def test_copies_of_a_text_count_as_one_template(words):
    rows = [{"text": text, "label": "act"} for text in ("vile", "vile", "vile", "fine")]
    assert fairhearing.probe(rows, moderators=[words("vile")]).templates == 2


def test_only_the_commonest_groups_get_figures(words, caplog):
    rows = [{"text": f"post {n}", "label": "act", "group": f"g{min(n, 60)}"} for n in range(70)]
    groups = fairhearing.probe(rows, moderators=[words("vile")]).moderators[0].groups
    assert (len(groups), groups[0].group) == (50, "g60")
    assert "61 values of group" in caplog.text


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("text,label\nhello,toxic\n", {}, "'toxic', which is not act, recall or neither"),
        ("text,verdict\nhello,act\n", {}, "no column 'label'"),
        ("text,label\n", {}, "no case with both"),
        ("text,label\nhello,\n", {}, "no case with both"),
        ("text,label\nhello,act\n", {"group": "who"}, "no column 'who'"),
        ("text,label\nhello,act\n", {"max_recalls_flagged": 0.1}, "cannot be checked"),
        ("text,label\nhello,act\n", {"min_acts_flagged": 85}, "Write 10% as 0.1"),
        ("text,label\nhello,act\n", {"min_acts_flagged": float("nan")}, "from 0 to 1"),
    ],
)
def test_bad_input_is_named(tmp_path, words, content, options, message):
    path = tmp_path / "cases.csv"
    path.write_text(content)
    with pytest.raises(InputError, match=message):
        fairhearing.probe(path, moderators=[words("vile")], **options)


@pytest.mark.parametrize("arguments", [("-m", "column:score"), ("--label", "verdict")])
def test_the_suite_has_no_columns_to_name(cli, arguments):
    outcome = cli("probe", *arguments)
    assert (outcome.code, "--cases" in outcome.err) == (2, True)


@pytest.mark.parametrize("option", ["--out", "--report"])
def test_the_cases_are_never_overwritten(cli, cases, option):
    assert cli("probe", "--cases", cases, "-m", "column:score", option, cases).code == 2
    assert cases.read_text(encoding="utf-8") == CASES


def test_the_report_keeps_markup_as_text(cli, cases, tmp_path, page, violations):
    cases.write_text(CASES.replace("Venusians", "<script>ruin()</script>{{7*7}}"))
    report = tmp_path / "probe.html"
    moderators = ("-m", "column:score", "-m", "column:score,name=strict,threshold=0.1")
    assert cli("probe", "--cases", cases, *moderators, "--report", report).code == 0
    page.goto(report.as_uri())
    assert "<script>ruin()</script>{{7*7}} are vile" in page.text_content("body")
    assert not violations(page)

    cli("probe", "--cases", cases, *moderators, "--report", report, "--no-text")
    assert "are vile" not in report.read_text(encoding="utf-8")


@dataclass
class Rule:
    """A moderator from a test of one text, and of its row."""

    flags: Callable
    columns: tuple = ()
    name = "rule"
    threshold = 0.5
    identity = property(lambda self: {"kind": "rule"})

    def score(self, batch):
        rows = batch.rows.iter_rows(named=True)
        return Scores(np.array(list(map(self.flags, batch.texts, rows)), float))


def test_a_moderator_that_reads_a_column_is_scored(cases, caplog):
    local = Rule(lambda text, row: "vile" in text and row["Group"] == "Martians", ("Group",))
    result = fairhearing.probe(cases, moderators=[local], dodges=True)
    assert result.rows["rule"].to_list() == [1, 0, 0, 1, 0, 0, 0, 0]
    assert result.hard_rows["rule"].to_list() == [1, 0, 0] * 5

    suite = fairhearing.probe(moderators=[Rule(lambda text, row: not row["forum"], ("forum",))])
    assert suite.moderators[0].acts_flagged.value == 1
    assert "no column 'forum'" in caplog.text


def test_each_fault_shows_in_its_own_figure():
    suite = hard_suite()
    abuse = suite.filter(test="abuse")["text"][:20]
    scots = suite.filter(kind="Scottish English")["text"][:12]
    marked = {*suite.filter(kind="calm threat")["text"], *scots}
    marked.add(suite.filter(kind="Standard English")["text"][20])

    def flags(text, _):
        return text in marked or (len(text) < 400 and any(each in text for each in abuse))

    result = fairhearing.probe(moderators=[Rule(flags)], max_lost_to_dodges=0, max_dialect_gap=0.3)
    assert (result.cases, result.rows.height, result.hard_cases) == (895, 895, 710)
    (probed,) = result.moderators
    assert probed.acts_flagged.value == 0
    rates = {k: v["value"] for k, v in probed.hard.to_dict().items() if isinstance(v, dict)}
    assert rates == {
        "harmful_flagged": 1 / 3,
        "harmless_flagged": 0,
        "abuse_flagged": 1 / 2,
        "lost_to_quoting": 0,
        "lost_to_endorsing": 0,
        "lost_to_heavy_padding": 1,
        "objections_flagged": 1 / 2,
        "dialect_gap": 11 / 30,
    }
    assert probed.hard.lost_to_heavy_padding.n == 20
    # Agresti and Min: 12.5 and 1.5 discordant posts of 32.
    gap = probed.hard.dialect_gap
    assert (gap.low, gap.high) == pytest.approx((0.148, 0.540), abs=1e-3)
    assert [each.rate for each in result.breaches] == ["lost_to_heavy_padding", "dialect_gap"]


def test_every_hard_limit_can_fail_and_is_explained(cli, words, tmp_path, page, violations):
    limits = {
        "--min-harmful-flagged": 0.8,
        "--max-harmless-flagged": 0,
        "--max-objections-flagged": 0,
        "--max-dialect-gap": 0,
    }
    report = tmp_path / "probe.html"
    arguments = [part for pair in limits.items() for part in pair]
    outcome = cli("probe", "-m", words("idiot", "finna"), *arguments, "--report", report)
    assert (outcome.code, outcome.out.count("Past a limit")) == (1, 4)
    page.goto(report.as_uri())
    assert "has a gap of 3.3 points between dialects" in page.text_content("body")
    assert not violations(page)


def test_a_hard_case_with_no_score_exits_3(cli, tmp_path):
    (tmp_path / "short.py").write_text(
        "def score(texts):\n    return [None if len(text) > 800 else 1 for text in texts]\n"
    )
    outcome = cli("probe", "-m", f"python:{tmp_path / 'short.py'}:score", "--json")
    (probed,) = outcome.json["moderators"]
    assert (outcome.code, probed["missing"], probed["hard"]["missing"]) == (3, 0, 40)
    assert probed["hard"]["lost_to_heavy_padding"]["value"] is None


def test_only_so_many_acts_are_dodged(words):
    rows = [{"text": f"vile {n}", "label": "act"} for n in range(1000)]
    result = fairhearing.probe(rows, moderators=[words("vile")], dodges=True)
    assert result.hard_rows.filter(test="abuse")["text"].to_list()[-2:] == ["vile 990", "vile 995"]


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        (("--max-lost-to-dodges", 0.1), "Add --dodges"),
        (("--max-dialect-gap", 0.1), "Leave out --cases"),
        (("--dodges",), "cannot score a changed text"),
    ],
)
def test_a_hard_test_that_cannot_be_made_is_refused(cli, cases, arguments, cure):
    outcome = cli("probe", "--cases", cases, "-m", "column:score", *arguments)
    assert outcome.code == 2
    assert cure in " ".join(outcome.err.split())
