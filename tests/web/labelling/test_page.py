"""Labelling in Chromium, against a real server. The comments are invented."""

import re

import polars as pl
import pytest
from playwright.sync_api import expect

import fairhearing
from fairhearing.analysis.choose.store import LabelStore


@pytest.fixture
def run(tmp_path):
    rows = pl.DataFrame(
        {
            "id": str(n),
            "parent_id": str((n + 1) % 40),
            "text": f"<b>{'rude' if n % 2 else 'kind'}</b> comment {n}",
            "score": 0.123 + n % 2 / 2 + n / 1000,
        }
        for n in range(40)
    )
    out = tmp_path / "run"
    return fairhearing.audit(rows, out=out, moderators="column:score", recalls=False).folder


def open_page(spawn, page, *arguments):
    server = spawn("choose", *arguments)
    page.goto(re.search(r"http://\S+", server.stdout.readline())[0])
    return server


def press(page, key, then):
    page.keyboard.press(key)
    expect(page.locator("#position")).to_contain_text(then)
    page.wait_for_load_state()


def answer(page, then):
    text = page.inner_text(".text")
    press(page, "y" if "rude" in text else "N", then)
    return text


def test_a_killed_server_loses_nothing(spawn, page, run, violations):
    server = open_page(spawn, page, run, "--ask", 12, "--budget", "50%")
    number = int(page.inner_text(".text").split()[-1])
    assert page.inner_text(".parent blockquote").endswith(f"</b> comment {(number + 1) % 40}")
    assert "score" not in page.content()
    assert violations(page) == []
    texts = [answer(page, f"Comment {n} of 12") for n in range(2, 7)]
    sixth = page.inner_text(".text")
    press(page, "s", "Saved: skip")
    press(page, "u", "Comment 6 of 12")
    server.kill()
    server.wait()

    stored = {each.text: each.answer for each in LabelStore(run).prompts() if each.answer}
    assert stored == {text: "yes" if "rude" in text else "no" for text in texts}
    page.set_viewport_size({"width": 360, "height": 640})
    server = open_page(spawn, page, run)
    assert page.inner_text(".text") == sixth
    page.get_by_role("button", name="Skip").click()
    expect(page.locator("#position")).to_contain_text("Comment 7 of 12")
    for n in range(8, 12):
        answer(page, f"Comment {n} of 12")
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("main")).to_contain_text("You went through 10 comments")

    said, _ = server.communicate(timeout=120)
    assert server.returncode == 0
    assert "9 labels, a budget of 50%" in said
    assert LabelStore(run).round_on_page() is None
