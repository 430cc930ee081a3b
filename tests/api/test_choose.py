"""`choose`, as people use it. Every comment and score is invented."""

import json
import shlex
import shutil
from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest

import fairhearing
from fairhearing import InputError
from fairhearing.analysis.choose import pool
from fairhearing.analysis.choose.languages import LanguageMix
from fairhearing.api import choose_input
from fairhearing.models.releases import Release
from fairhearing.moderators import Scores, Traits, parse_spec
from fairhearing.moderators.settings import read_settings
from fairhearing.runs import StoredModerator
from fairhearing.runs.log import LogEntry, LogWriter

SIZE = 4000


@pytest.fixture(scope="module")
def comments():
    random = np.random.default_rng(0)
    harm = random.normal(size=SIZE)
    noises = {"good": 0.4, "twin": 0.4, "poor": 3}
    return pl.DataFrame(
        {
            "text": [f"comment number {n}" for n in range(SIZE)],
            "date": [f"2026-03-{1 + n % 10:02}" for n in range(SIZE)],
            "forum": random.choice(["news", "games"], SIZE),
            "harmful": harm > 1.8,
        }
        | {k: 1 / (1 + np.exp(2 - harm - random.normal(0, s, SIZE))) for k, s in noises.items()}
    )


def audit(rows, folder, names=("good", "poor"), **options):
    specs = [f"column:{name}" if isinstance(name, str) else name for name in names]
    return fairhearing.audit(rows, out=folder, moderators=specs, recalls=False, **options).folder


@pytest.fixture(scope="module")
def audited(comments, tmp_path_factory):
    return audit(comments, tmp_path_factory.mktemp("choose") / "run", by="forum")


@pytest.fixture
def run(audited, tmp_path):
    return shutil.copytree(audited, tmp_path / "run")


@pytest.fixture(autouse=True)
def no_page(monkeypatch, request):
    """Drawing the chart takes most of a second, so only the tests of the page do it."""
    if "page" not in request.fixturenames:
        monkeypatch.setattr("fairhearing.api.choose.write_report", lambda *_, **__: None)


@pytest.fixture
def fill(comments, tmp_path):
    """Ask for a sheet, and answer it rightly."""

    def filled(source, size=400, yes="yes", no="no", **options):
        out = fairhearing.choose(source, ask=size, out=tmp_path / "ask.csv", **options).out
        rows = pl.read_csv(out).join(comments["text", "harmful"], on="text", maintain_order="left")
        label = pl.when("harmful").then(pl.lit(yes)).otherwise(pl.lit(no, pl.String))
        return rows.select("item", "text", label=label)

    return filled


def test_from_a_sheet_to_the_pick(cli, run, comments, fill, tmp_path):
    asked = cli("choose", run, "--budget", "4%", "--ask", 400, "--out", tmp_path / "sheet.csv")
    sheet = pl.read_csv(tmp_path / "sheet.csv")
    assert f"--labels {tmp_path / 'sheet.csv'}" in asked.out
    assert (sheet.columns, sheet.height, sheet["label"].count()) == (
        ["item", "text", "label"],
        400,
        0,
    )
    filled = fill(run)
    assert filled["item"].equals(sheet["item"])

    filled.sort("text").write_csv(tmp_path / "sheet.csv")
    answer = cli("choose", run, "--labels", tmp_path / "sheet.csv", "--json").json
    best = answer["moderators"][0]
    flags = comments.filter(pl.col("good") >= best["threshold"])
    assert (answer["best"], answer["decided"], answer["budget"]) == ("good", True, 0.04)
    assert answer["spec"] == f"column:good,threshold={best['threshold']}"
    assert flags.height == 160
    assert best["precision"]["low"] < flags["harmful"].mean() < best["precision"]["high"]
    assert {each["by"] for each in answer["slices"]} == {"forum"}
    wrong = comments[int(answer["mistakes"][0]["id"]) - 1]
    assert (wrong["harmful"][0], wrong["good"][0]) == (False, answer["mistakes"][0]["score"])
    assert "comment number" not in json.dumps(answer)
    assert cli("choose", run, "--json").json == answer
    assert json.loads((run / "choose" / "choice.json").read_text()) == answer


def test_a_candidate_joins_a_run_and_its_labels(run, fill):
    before = fairhearing.choose(run, labels=fill(run))
    after = fairhearing.choose(run, moderators="column:twin")

    assert {each.name for each in after.moderators} == {"good", "poor", "twin"}
    assert after.labelled.rows.height == before.labelled.rows.height
    assert list(fairhearing.open_run(run).thresholds) == ["good", "poor", "twin"]
    with pytest.raises(InputError, match="twim"):
        fairhearing.choose(run, moderators="column:twim")


@pytest.mark.parametrize(
    ("yes", "no"), [("1", "0"), (" Y", "No."), ("x", None), ("X", "no"), ("1", None), ("✓", "x")]
)
def test_marks_are_read_however_they_are_made(run, comments, fill, yes, no):
    read = fairhearing.choose(run, labels=fill(run, 200, yes, no)).labelled.rows
    assert read.height == 200
    assert read.join(comments, on="text").filter(pl.col("label") != pl.col("harmful")).is_empty()


@pytest.mark.parametrize("sorted_by", ["index", "label"])
def test_ticks_that_stop_half_way_leave_the_rest_unread(run, fill, sorted_by):
    sheet = fill(run, yes="x", no=None).with_row_index()
    half = sheet.with_columns(label=pl.when(pl.col("index") < 200).then("label"))
    half = half.sort(sorted_by, nulls_last=True)
    assert 180 < fairhearing.choose(run, labels=half).labels <= 200


def test_a_later_round_adds_to_a_half_done_one(run, fill):
    first = fill(run).head(150)
    first[3, "label"] = "skip"
    assert "251 of the 400" in fairhearing.choose(run, labels=first).caveats[0]
    second = fill(run, 100)
    assert set(second["text"]).isdisjoint(first["text"])
    assert fairhearing.choose(run, labels=second).labels == 249


def test_labels_outlast_a_further_moderator_and_a_replaced_audit(run, comments, fill):
    before = fairhearing.choose(run, labels=fill(run))
    audit(comments, run, ("good", "poor", "twin"))
    wider = fairhearing.choose(run)
    assert (wider.labels, wider.decided) == (400, False)
    assert {wider.leader, *wider.too_close} == {"good", "twin"}

    audit(comments.reverse(), run, replace=True)
    assert fairhearing.choose(run).pick.recall.value == pytest.approx(before.pick.recall.value)

    newer = comments.head(1000).with_columns(pl.col("text") + " again")
    audit(pl.concat([comments.tail(3000), newer]), run, replace=True)
    gone, joined = fairhearing.choose(run).caveats
    assert "no longer holds" in gone
    assert "25% of the comments joined" in joined


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"label": pl.lit(None, pl.String)}, "holds no label"),
        ({"label": pl.lit("no")}, r"all of one class \(0 yes and 60 no\)"),
        ({"label": pl.when(pl.int_range(60) < 5).then(1)}, r"one class \(5 yes and 0 no\)"),
        ({"label": pl.lit("perhaps")}, "'perhaps', which is neither"),
        ({"text": pl.col("text").reverse()}, "was edited, as were those of 59 more"),
        ({"item": pl.col("item").str.replace("r1", "r7")}, "comes from another run"),
    ],
)
def test_a_bad_sheet_gets_a_message_and_stores_nothing(run, fill, change, message):
    with pytest.raises(InputError, match=message):
        fairhearing.choose(run, labels=fill(run, 60).with_columns(**change))
    with pytest.raises(InputError, match="has no labels yet"):
        fairhearing.choose(run)


def test_what_a_spreadsheet_does_to_a_text_is_no_edit(tmp_path):
    cells = {
        "Café  time\r\nagain 😀": "Caf? time\nagain ??",
        "naïve": "naÃ¯ve",
        "-you fool": "#NAME?",
        "=sum of all fears": "'=sum of all fears",
        "1/2": "02-Jan",
    }
    run = audit(
        pl.DataFrame({"text": list(cells), "good": np.arange(5) / 5}), tmp_path / "run", ["good"]
    )
    sheet = pl.read_parquet(fairhearing.choose(run, budget="40%", out=tmp_path / "s.parquet").out)
    sheet = sheet.with_columns(pl.col("text").replace(cells), label=pl.Series([1, 0, 0, 0, 1]))
    assert fairhearing.choose(run, labels=sheet).labels == 5


def test_a_comment_does_not_become_a_formula(tmp_path):
    formulas = ['=HYPERLINK("x")', "@SUM(1)", "-2+3+cmd|' /C calc'!A0"]
    rows = pl.DataFrame({"text": [*formulas, "@ann hello (again)"], "good": np.arange(4) / 4})
    run = audit(rows, tmp_path / "run", ["good"])
    sheet = pl.read_csv(fairhearing.choose(run, budget="50%", out=tmp_path / "s.csv").out)
    assert set(sheet["text"]) == {*(f"'{each}" for each in formulas), "@ann hello (again)"}
    filled = sheet.with_columns(label=pl.Series([1, 0, 0, 1]))
    assert fairhearing.choose(run, labels=filled).labels == 4


def test_a_filled_sheet_is_not_written_over(run, fill, tmp_path):
    fill(run, 60).write_csv(sheet := tmp_path / "mine.csv")
    with pytest.raises(InputError, match="holds labels that this run does not have"):
        fairhearing.choose(run, out=sheet)
    assert fairhearing.choose(run, labels=sheet, ask=10, out=tmp_path / "next.csv").labels == 60


def test_past_decisions_give_the_exact_figures_and_a_budget_by_the_day(run, comments):
    choice = fairhearing.choose(run, truth="HARMFUL", budget="20/day")
    flags = comments.filter(pl.col("good") >= choice.pick.threshold)["harmful"]
    assert (choice.budget, len(flags), choice.caveats) == (0.05, 200, [])
    assert choice.pick.precision.value == pytest.approx(flags.mean())
    assert choice.pick.recall.value == pytest.approx(flags.sum() / comments["harmful"].sum())
    costs = choice.pick.per_thousand
    assert costs.rightly.value + costs.missed.value == pytest.approx(
        comments["harmful"].mean() * 1000
    )
    assert [step.budget for step in choice.curve][::7] == [0.0125, 0.2]


def test_decisions_on_an_old_filters_flags_are_warned_of_and_a_round_mends_them(
    comments, fill, tmp_path
):
    seen = pl.col("poor") >= 0.5
    rows = comments.with_columns(blank=pl.when(seen).then("harmful"), zero=seen & pl.col("harmful"))
    run = audit(rows, tmp_path / "run")
    assert "one that poor flags" in fairhearing.choose(run, truth="zero").caveats[0]
    assert "an old filter" in fairhearing.choose(run, truth="blank").caveats[0]
    mended = fairhearing.choose(run, truth="blank", labels=fill(run))
    assert mended.caveats == []
    assert mended.harmful.value == pytest.approx(comments["harmful"].mean(), abs=0.005)


def test_a_study_chooses_for_each_group(run, comments, tmp_path):
    sheet = pl.read_csv(fairhearing.choose(run, out=tmp_path / "ask.csv").out)
    rated = comments.join(sheet, on="text", how="semi")
    tastes = {"Left": pl.col("harmful"), "Right": pl.col("poor") > 0.97}
    export = pl.concat(
        rated.select(
            "text", rater=pl.lit(f"{party}{n}"), party=pl.lit(party), rude=taste, rude_answer=0
        )
        for party, taste in tastes.items()
        for n in range(3)
    )
    left = fairhearing.choose(run, labels=export, group="left")
    assert (left.best, left.caveats) == ("good", [])
    assert left.harmful.value == pytest.approx(comments["harmful"].mean(), abs=0.015)
    assert fairhearing.choose(run, labels=export, group="party=Right").best == "poor"
    with pytest.raises(InputError, match="party has 'Left', 'Right'"):
        fairhearing.choose(run, labels=export, group="Centre")
    with pytest.raises(InputError, match="seems to come from another run"):
        fairhearing.choose(run, labels=export.with_columns(pl.col("text") + "!"), group="Left")


def test_the_weighted_labels_give_the_same_answer_in_another_run(run, audited, fill, tmp_path):
    first = fairhearing.choose(run, labels=fill(run))
    other = shutil.copytree(audited, tmp_path / "other")
    again = fairhearing.choose(other, labels=first.weighted_labels)
    assert pl.read_csv(first.weighted_labels)["weight"].sum() == pytest.approx(SIZE)
    assert again.pick.recall.value == pytest.approx(first.pick.recall.value)


def test_when_none_is_good_enough_it_offers_to_train(cli, comments, tmp_path):
    run = audit(comments, tmp_path / "run", ["poor"])
    assert "looks good enough" in (said := cli("choose", run, "--truth", "harmful").out)
    assert f"fairhearing train {run / 'choose' / 'weighted-labels.csv'} --label label" in said
    hiding = cli("choose", run, "--truth", "harmful", "--precision", "90%", "--json").json
    assert (hiding["best"], hiding["spec"], hiding["good_enough"]) == (None, None, False)


@dataclass
class Recorded:
    """Stands in for a moderator that has these traits."""

    name: str
    traits: Traits
    threshold: float = 0.5

    def __post_init__(self):
        self.identity, self.columns = {"column": self.name}, (self.name,)

    def score(self, batch):
        return Scores(batch.rows[self.name].to_numpy())


@pytest.mark.parametrize("local", ["good", "twin"])
def test_of_two_that_are_too_close_the_local_one_is_picked(comments, tmp_path, local):
    spec = "python:my rules:it's"
    twins = [Recorded(name, Traits(remote=name != local, spec=spec)) for name in ("good", "twin")]
    run, settings = audit(comments, tmp_path / "run", twins), tmp_path / "serve.toml"
    choice = fairhearing.choose(run, truth="harmful", settings=settings)
    assert (choice.best, choice.decided) == (local, False)
    assert choice.spec == f"{spec},name={local},threshold={choice.pick.threshold}"
    assert shlex.split(choice.command) == ["fairhearing", "serve", "-m", choice.spec]
    assert list(read_settings(settings).moderators) == [choice.spec]


def test_comments_that_the_pick_cannot_read_are_counted_and_said(cli, comments, tmp_path):
    sayings = {"news": "Die Kinder spielen heute im Garten", "games": "That was a very good match"}
    rows = comments.head(400).with_columns(forum=pl.Series(["news", "news", "news", "games"] * 100))
    rows = rows.with_columns(text=pl.format("{} {}", pl.col("forum").replace(sayings), "good"))
    english = Recorded("good", Traits(languages=("en",), spec="python:mine:score"))
    run = audit(rows, tmp_path / "run", [english, "poor"])
    options = ("choose", run, "--truth", "harmful", "--budget", "30%")
    answer = cli(*options, "--json").json
    assert [each["unread"]["value"] for each in answer["moderators"]] == [0.75, 0]
    said = " ".join(cli(*options).out.split())
    assert "good cannot read about 75% of the comments, such as those in German." in said
    assert "toxicity,model=multilingual reads German" in said
    assert "count of recalls do not apply" in said


@pytest.mark.parametrize(
    ("german", "names"),
    [(1, "small large acts"), (20, "small large acts multilingual"), (70, "multilingual")],
)
def test_the_candidates_for_a_file_are_those_that_can_read_it(monkeypatch, german, names):
    shipped = {"small": ("en",), "multilingual": ("de", "en"), "large": ("en",)}
    monkeypatch.setattr(choose_input, "SIZES", list(shipped))
    monkeypatch.setattr(
        choose_input, "toxicity_release", lambda size: Release(size, 1, size, shipped[size])
    )
    specs = choose_input.fit_to_serve(LanguageMix(Counter(de=german, en=100 - german)))
    assert [parse_spec(each).options.get("model", "acts") for each in specs] == names.split()


def test_a_slice_in_which_nothing_is_flagged_is_the_worst(comments, tmp_path):
    deaf = pl.col("forum") == "games"
    rows = comments.head(1500).with_columns(
        text=pl.when(deaf)
        .then(pl.format("Die Kinder spielen im Garten {}", "good"))
        .otherwise("text"),
        good=pl.when(deaf).then(0).otherwise("good"),
    )
    run = audit(rows, tmp_path / "run", ["good"], by="language")
    worst = fairhearing.choose(run, truth="harmful").slices[0]
    assert (worst.by, worst.value, worst.recall.value) == ("language", "German", 0)


def test_a_precision_that_more_labels_may_show_gets_a_further_round(cli, run, fill):
    fairhearing.choose(run, labels=fill(run, 40))
    said = cli("choose", run, "--precision", "95%").out
    assert f"fairhearing choose {run} --ask 400 --precision 95%" in said


def test_a_handful_of_labels_names_no_winner_and_asks_for_more(cli, comments, fill, tmp_path):
    run = audit(comments, tmp_path / "run", ["good", "twin"])
    choice = fairhearing.choose(run, labels=fill(run, 12))
    assert not choice.decided
    assert all(
        each.per_thousand.flagged + each.per_thousand.missed.high <= 1000
        for each in choice.moderators
    )
    said = cli("choose", run).out
    assert "too little to go by" in said
    assert f"fairhearing choose {run} --ask 400" in said


def test_a_weighted_sample_is_warned_of(comments, tmp_path):
    run = audit(comments.with_columns(weight=pl.col("poor") + 1), tmp_path / "run")
    assert "about these rows alone" in fairhearing.choose(run, truth="harmful").caveats[0]


def test_a_missing_score_is_no_flag(cli, comments, tmp_path):
    gappy = comments.with_columns(good=pl.when(forum="news").then("good"))
    outcome = cli("choose", audit(gappy, tmp_path / "run"), "--truth", "harmful", "--json")
    good = next(each for each in outcome.json["moderators"] if each["name"] == "good")
    assert (outcome.code, good["missing"]) == (3, gappy["good"].null_count())
    assert good["recall"]["value"] < 0.6


def test_a_servers_log_is_chosen_on_and_keeps_its_labels_as_it_grows(comments, fill, tmp_path):
    served = [StoredModerator("good", 0.5, {"kind": "mine"}, Traits(spec="python:mine:score"))]
    writer = LogWriter(tmp_path / "log", 30, served)
    options = {"run": tmp_path / "run", "recalls": False, "budget": "10%"}

    def serve(rows):
        for text, score in rows.select("text", "good").rows():
            writer.write(LogEntry("api", None, text, "hello", "en", "good", False, {"good": score}))

    serve(comments.head(300))
    sheet = fill(writer.folder, 100, **options)
    assert pl.read_csv(tmp_path / "ask.csv")["parent"].unique().to_list() == ["hello"]
    serve(comments.tail(5))
    choice = fairhearing.choose(writer.folder, labels=sheet, **options)
    assert (choice.comments, choice.labels) == (305, 100)
    assert choice.command.startswith("fairhearing serve -m python:mine:score,name=good,threshold=")


def test_a_large_run_is_worked_out_on_a_part(run, comments, fill, monkeypatch):
    monkeypatch.setattr(pool, "MOST_POOLED", 2000)
    choice = fairhearing.choose(run, labels=fill(run))
    flags = comments.filter(pl.col("good") >= choice.pick.threshold)["harmful"]
    assert (choice.labels, choice.caveats) == (400, [])
    assert choice.pick.precision.low < flags.mean() < choice.pick.precision.high


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--budget", "3"], "--budget 3 is no share"),
        (["--budget", "0.001%"], "would not flag one"),
        (["--budget", "5/day", "--time", "when"], "no column 'when'"),
        (["--precision", "100%"], "precision of 100%"),
        (["--truth", "forum", "--positive", "sport"], "'news'"),
        (["--group", "Left"], "Give it with --labels"),
        (["--sample", "5"], "is audited already"),
        ([], "has no labels yet"),
    ],
)
def test_bad_options_are_named(cli, run, options, message):
    outcome = cli("choose", run, *options, "--json")
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err


def test_a_file_is_audited_first_and_its_page_can_be_forwarded(
    examples, tmp_path, monkeypatch, page, violations
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(choose_input, "SIZES", ["small"])
    pl.read_csv(examples / "comments.csv").head(60).write_csv("forum.csv")
    choice = fairhearing.choose("forum.csv", truth="harmful", budget="25%")
    scored = fairhearing.score("forum.csv", moderators=choice.spec)
    assert scored.flagged == {choice.best: round(choice.pick.flag_rate.value * choice.comments)}
    assert "revision=" in choice.spec
    assert choice.pick.speed > 0
    assert choice.pick.per_thousand.recalls_silenced.n > 0

    page.goto((tmp_path / "forum-run" / "choose" / "report.html").as_uri())
    assert choice.command in page.inner_text("body")
    assert choice.mistakes[0].text in page.text_content("body")
    assert violations(page) == []
