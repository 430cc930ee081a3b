"""The audit's report in Chromium. All comments are invented."""

import shlex

import polars as pl
import pytest

import fairhearing

ODD = "</style><script>document.title='ran'</script> {{ 7*7 }} [red]a.b\"\x1b[2J\x00\uffff"


@pytest.fixture(scope="module")
def report(tmp_path_factory, examples):
    rows = pl.read_csv(examples / "comments.csv").with_columns(mine=pl.col("id") % 3 == 0)
    result = fairhearing.audit(
        rows,
        out=tmp_path_factory.mktemp("run"),
        by=["community", "posted"],
        topics=["guns=gun,rifle"],
        truth="mine",
    )
    return result.folder / "report.html"


def test_it_is_accessible_and_needs_no_network(page, report, violations):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")

    assert "would stay up under another" in page.locator(".findings li").first.inner_text()
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) >= 5
    assert min(widths) > 200
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
    assert violations(page) == []


def test_it_fits_a_phone_and_prints(page, report):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(report.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    page.set_viewport_size({"width": 700, "height": 1000})
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") <= 700


def test_comments_are_blurred_until_asked_for(page, report):
    page.goto(report.as_uri())
    comments = page.locator(".excerpts").last
    blur = "quote => getComputedStyle(quote).filter"

    assert "blur" in comments.locator("blockquote").first.evaluate(blur)
    comments.get_by_label("Show the text").check()
    assert comments.locator("blockquote").first.evaluate(blur) == "none"


def test_a_figure_opens_its_comments_and_the_command_that_writes_them_all(
    page, report, violations, cli, monkeypatch
):
    page.goto(report.as_uri())
    figure = page.get_by_role("group", name="Flag rates", exact=True).get_by_role("link").first
    figure.click()
    drawer = page.get_by_role("complementary")
    name = drawer.get_by_role("heading").inner_text().split()[2]
    shown = drawer.locator(".comments > li:visible")

    assert shown.count() == shown.filter(has_text=f"{name} flags").count() == 10
    assert violations(page) == []
    monkeypatch.chdir(report.parents[1])
    assert cli(*shlex.split(drawer.locator("code:visible").inner_text())[1:]).code == 0
    found = pl.read_csv("found.csv", infer_schema=False)
    assert f"Here are 10 of the {found.height}," in drawer.inner_text()
    assert set(shown.locator(".source").all_inner_texts()) <= set("id " + found["id"])

    drawer.get_by_role("link", name="Close").click()
    assert not drawer.is_visible()
    assert figure.evaluate("link => link == document.activeElement")


def test_it_ends_with_the_next_step(page, report):
    page.goto(report.as_uri())
    step = f"fairhearing choose {report.parent.name} -m toxicity --truth mine --budget 3%"

    assert page.inner_text("main").strip().endswith(step)


def test_users_text_stays_text_and_can_be_left_out(cli, page, tmp_path):
    source = tmp_path / "odd.parquet"
    columns = {"text": [f"secret {ODD}", "fine"], ODD: [ODD, "plain"], "a": [1, 0], "b": [0, 0]}
    pl.DataFrame(columns).write_parquet(source)
    named = "column:a,name=<b>{{7*7}}.\x1b[2J"
    arguments = ("audit", source, "-m", named, "-m", "column:b", "--by", ODD, "--no-recalls")
    outcome = cli(*arguments, "--out", tmp_path / "run")
    page.goto((tmp_path / "run" / "report.html").as_uri())

    assert "\x1b" not in outcome.out + outcome.err
    assert outcome.out.splitlines()[-1].startswith("fairhearing choose ")
    assert page.locator("script, b").count() == 0
    assert "<script>document.title='ran'</script> {{ 7*7 }}" in page.inner_text("blockquote")

    cli(*arguments, "--out", tmp_path / "run", "--no-text")
    for name in ("report.html", "summary.json"):
        assert "secret" not in (tmp_path / "run" / name).read_text("utf-8")
