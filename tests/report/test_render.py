"""What every document gains from the shared renderers. All comments are invented."""

import polars as pl
import pytest

from fairhearing import InputError
from fairhearing.agreement import Estimate
from fairhearing.report import charts
from fairhearing.report.document import (
    Chart,
    Details,
    Document,
    Excerpt,
    Excerpts,
    Figure,
    Grid,
    Section,
)
from fairhearing.report.render.figures import write_figures
from fairhearing.report.render.html import render
from fairhearing.report.render.terminal import show
from fairhearing.report.wording import rate

SHARE = Estimate(0.123456, 0.1, 0.15, 400)
HEBREW = "\u202bשלום, עולם!\u202c\nsecond line"
WIDE = Grid("Wide", ["Name", *"ABCDEFGH"], [["x", *[rate(SHARE)] * 8]])
CHART = Chart(
    "Rates", "A dot.", lambda: charts.intervals({"r": {"a rather long name for it": SHARE}}, "Rate")
)


def document(*blocks, **fields):
    return Document("Title", sections=[Section("Part", blocks)], **fields)


def test_a_comment_shows_as_typed_unfolds_and_prints(page):
    texts = [HEBREW, "word " * 400 + "END", "x" * 20_005]
    page.set_content(render(document(Excerpts("Comments", [*map(Excerpt, texts)]))))
    first, long, _ = page.locator("blockquote").all()
    is_cut = "quote => quote.scrollHeight > quote.clientHeight"

    assert first.text_content() == HEBREW
    assert first.evaluate("quote => getComputedStyle(quote).direction") == "rtl"
    assert long.evaluate(is_cut)
    page.get_by_text("Read on").first.click()
    assert not long.evaluate(is_cut)
    assert "A further 5 characters" in page.content()

    assert "blur" in first.evaluate("quote => getComputedStyle(quote).filter")
    page.emulate_media(media="print")
    assert first.evaluate("quote => getComputedStyle(quote).filter") == "none"


def test_a_right_to_left_name_keeps_its_figure_after_it(page):
    page.set_content(render(Document("Title", findings=["In \u202eעברית, 12% are flagged."])))
    name = page.locator(".findings bdi").bounding_box()
    figure = page.evaluate(
        """() => { const range = new Range();
        range.selectNode(document.querySelector(".findings bdi").nextSibling);
        return range.getBoundingClientRect().left }"""
    )

    assert figure >= name["x"] + name["width"] - 1


def test_a_quoted_right_to_left_name_keeps_its_digits():
    assert "“<bdi>ספורט 2</bdi>”, 5%" in render(Document("Title", findings=["In “ספורט 2”, 5%"]))


def test_on_a_phone_only_a_wide_table_says_that_it_scrolls_and_charts_stay_legible(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.set_content(render(document(WIDE, Grid("Narrow", ["Name"], [["x"]]), CHART)))
    hints = (
        "[...document.querySelectorAll('.scroll')].map(e => getComputedStyle(e, '::before').height)"
    )
    page.wait_for_function(f"{hints}[0] != '0px'")

    assert page.evaluate(hints)[1:] == ["0px", "0px"]
    assert page.locator("img").evaluate("image => image.width / image.naturalWidth") >= 0.9


def test_a_line_break_in_a_label_starts_no_line_in_the_terminal(capsys):
    label = "news\nWrote nothing"
    show(document(Grid(label, [label], [[label]]), findings=[label]))

    assert capsys.readouterr().out.count("news Wrote nothing") == 4


def test_figures_are_written_as_files_for_a_paper(tmp_path):
    rows = [[r"[50% & $x_1$] \input", rate(SHARE)], ["none", rate(Estimate.undefined("no item"))]]
    grid = Details("More", [Grid("../Flag rates", ["Name", "Flagged"], rows)])
    write_figures(document(WIDE, WIDE), tmp_path)
    write_figures(document(CHART, grid, methods="We counted."), tmp_path)
    files = {path.name: path.read_bytes() for path in tmp_path.glob("*.*")}

    assert files.pop("chart-01-rates.svg").startswith(b"<svg")
    assert files.pop("chart-01-rates.pdf").startswith(b"%PDF")
    assert files.pop("methods.txt").startswith(b"We counted. The figures were made with fairh")
    assert pl.read_csv(files.pop("table-01-flag-rates.csv")).drop("Name").rows() == [
        (0.123456, 0.1, 0.15, 400),
        (None, None, None, 0),
    ]
    latex = files.pop("table-01-flag-rates.tex").decode()
    assert r"{[}50\% \& \$x\_1\${]} \textbackslash{}input & 12.3\%" in latex
    assert not files


def test_a_count_is_a_number_in_a_tables_data(tmp_path):
    write_figures(document(Grid("Counts", ["Name", "n"], [["x", Figure("1,200,000")]])), tmp_path)

    assert pl.read_csv(tmp_path / "table-01-counts.csv")["n"].to_list() == [1_200_000]


def test_figures_never_go_among_other_files(tmp_path):
    (tmp_path / "paper.tex").touch()

    with pytest.raises(InputError, match="did not make"):
        write_figures(document(WIDE), tmp_path)
