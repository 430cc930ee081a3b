import polars as pl
import pytest

from fairhearing import align
from fairhearing.report.pages.align import alignment_document

HOSTILE = '<img src=x onerror="alert(1)">{{7*7}}\x1b[2J'


@pytest.fixture(scope="module")
def rows(examples):
    return pl.read_csv(examples / "ratings.csv", infer_schema=False).with_columns(
        score=1.0 * pl.col("text").str.contains("(?i)fuck|shit|idiot|moron|damn")
    )


def test_the_report_leads_with_the_trap_and_is_accessible(rows, page, violations, tmp_path):
    path = tmp_path / "report.html"
    align(
        rows, moderators="column:score", by="community", gold="Newcomers", shuffles=50, report=path
    )
    page.set_viewport_size({"width": 380, "height": 800})
    page.goto(path.as_uri())
    assert "A consistency trap about Newcomers" in page.locator(".findings li").first.inner_text()
    assert page.get_by_role(
        "heading", name="Every group says no, and the moderators"
    ).first.is_enabled()
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert violations(page) == []


def test_names_and_comments_stay_text(rows, cli, page, tmp_path):
    rows = rows.with_columns(pl.col("group").replace("Regulars", HOSTILE), text=pl.lit(HOSTILE))
    rows.write_csv(source := tmp_path / "ratings.csv")
    outcome = cli("align", source, "--shuffles", "0", "--report", path := tmp_path / "report.html")
    assert "\x1b" not in outcome.out + outcome.err
    page.goto(path.as_uri())
    assert page.locator("img[src=x]").count() == 0
    assert "{{7*7}}" in page.locator("blockquote").first.text_content()


def test_comments_can_be_left_out(rows, tmp_path):
    result = align(rows, shuffles=0, report=(path := tmp_path / "report.html"), show_text=False)
    assert result.disputes.divisive.clearest
    assert "<blockquote" not in path.read_text("utf-8")


def test_ratings_and_verdicts_are_named_apart(cli, examples):
    shown = cli("align", examples / "ratings.csv", "--shuffles", "0").out
    assert "share of single ratings" in shown
    header = next(line for line in shown.splitlines() if "Offensive ratings" in line)
    assert header.index("Offensive ratings") < header.index("Offensive verdicts")
    row = next(line for line in shown.splitlines() if line.startswith("Newcomers"))
    assert row.index("38.9%") < row.index("38.3%")


def test_a_weighted_sample_leads_with_the_corpus_and_says_what_is_not_weighted():
    # The moderator catches 3 of these 5 offensive items, which stand for 3 of 10 in the corpus.
    items = {"A": [1] * 5 + [0], "m": [1, 1, 1, 0, 0, 0], "weight": [2, 2, 2, 7, 7, 20]}
    result = align(pl.DataFrame(items), groups="A", moderators="column:m", weight="weight")
    findings = " ".join(alignment_document(result).findings)
    assert "flags 30.0% for A" in findings and "about 50.0% for A" in findings
    assert "describe the sample" in findings
    assert "60.0%" not in findings
