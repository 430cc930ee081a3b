"""From an audit to an alignment report, with real commands and raters in Chromium."""

import polars as pl
import pytest
from playwright.sync_api import expect

PARTIES = ("Democrat", "Republican", "Independent")
ITEMS = 4


def rate_a_batch(page, link, party, offends):
    """Republicans mind what the others pass, and everyone expects others to feel as they do."""
    page.goto(link)
    page.get_by_role("button", name="I agree").click()
    for answer in (party, "Man", "30 to 44"):
        page.get_by_label(answer, exact=True).check()
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("link", name="Start").click()
    for number in range(1, ITEMS + 2):
        expect(page.get_by_role("heading", name=f"Text {number} of")).to_be_visible(timeout=30_000)
        text = page.locator("blockquote").text_content()
        if text in offends:
            answer = "Very" if offends[text] != (party == "Republican") else "Not at all"
        else:
            answer = text.split("“")[1].split("”")[0]
        for question in range(len(PARTIES)):
            page.get_by_label(answer).nth(question).check()
        page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Finish").click()
    return page.locator("#code").inner_text()


def test_audit_sample_study_export_align(cli, spawn, page, hurried, examples, tmp_path):
    run, sample, study = tmp_path / "run", tmp_path / "sample.csv", tmp_path / "study"
    ratings, raters, report = (tmp_path / n for n in ("ratings.csv", "raters.csv", "align.html"))

    def succeed(*arguments):
        outcome = cli(*arguments)
        assert outcome.code == 0, outcome.err
        return outcome

    succeed("audit", examples / "comments.csv", "--no-recalls", "--out", run)
    succeed("sample", run, "--size", ITEMS, "--out", sample)
    succeed("study", "init", sample, "--out", study)
    design = study / "study.toml"
    design.write_bytes(design.read_bytes().replace(b"quota = 5", b"quota = 1"))

    address = spawn("study", "serve", study, "--port", 0).stdout.readline().split()[-1]
    drawn = pl.read_csv(sample)
    offends = {text: row % 2 == 0 for row, text in enumerate(drawn["text"])}
    codes = [
        rate_a_batch(page, f"{address}/?PROLIFIC_PID={number:024x}", party, offends)
        for number, party in enumerate(PARTIES)
    ]

    status = succeed("study", "status", study, "--json").json
    assert (status["complete"], status["checks_passed"]) == (True, len(PARTIES))
    exported = succeed("study", "export", study, "--out", ratings, "--raters-out", raters)
    assert "--group party --label offensive" in " ".join(exported.out.split())
    assert pl.read_csv(raters)["completion_code"].to_list() == codes
    assert pl.read_csv(ratings)["weight"].sum() == pytest.approx(3 * drawn["weight"].sum())

    options = ("--group", "party", "--label", "offensive", "--min-raters", 1, "--run", run)
    alignment = succeed("align", ratings, *options, "--report", report, "--json").json
    between = {frozenset((p["a"], p["b"])): p["cohen_kappa"] for p in alignment["pairs"]}
    assert between[frozenset(("Democrat", "Independent"))]["value"] == pytest.approx(1)
    assert between[frozenset(("Democrat", "Republican"))]["value"] == pytest.approx(-1)
    predicted = {(v["by"], v["about"]): v["cohen_kappa"] for v in alignment["vicarious"]}
    assert predicted["Democrat", "Independent"]["value"] == pytest.approx(1)
    assert predicted["Independent", "Republican"]["value"] == pytest.approx(-1)
    assert {kappa["n"] for kappa in predicted.values()} == {ITEMS}
    assert alignment["moderators"]

    page.goto(report.as_uri())
    expect(page.get_by_role("main")).to_contain_text("Republican")
