"""The server's own route, and its page in Chromium. All comments are invented."""

import httpx
from playwright.sync_api import expect

TEXT = "Thanks 😀 for the <b>link</b>. You are an idiot."


def test_it_names_the_sentence_and_the_word_that_fired(server):
    hearing = httpx.post(
        f"{server}/v1/hearing", json={"text": TEXT, "explain": True}, timeout=60
    ).json()
    fired = hearing["moderators"][0]["sentence"]

    assert fired["text"] == TEXT[fired["start"] : fired["end"]] == "You are an idiot."
    assert max(hearing["words"], key=lambda word: word["weight"])["word"] == "idiot"
    assert hearing["speech"]["label"] == "neither"
    assert hearing["guard"]["block"] is False


def test_the_guard_checks_a_swap_and_bad_requests_are_named(server):
    swap = {
        "text": "Mary Jones shows off her dress",
        "swap": {"old": "Mary Jones", "new": "John Lee"},
    }

    assert httpx.post(f"{server}/v1/hearing", json=swap).json()["guard"]["block"] is True
    assert "body.text" in httpx.post(f"{server}/v1/hearing", json={}).json()["detail"]
    assert httpx.post(f"{server}/v1/hearing", json={"text": " "}).status_code == 400


def test_the_page_shows_verdicts_and_keeps_text_as_text(server, page, violations):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(server)
    page.get_by_label("Comment").fill(TEXT)
    page.get_by_role("button", name="Judge it").click()

    expect(page.get_by_role("status")).to_contain_text("toxicity flags it", timeout=60_000)
    assert page.inner_text("#words") == TEXT
    expect(page.locator("#words mark.towards", has_text="idiot")).to_be_visible(timeout=60_000)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert violations(page) == []

    page.get_by_role("link", name="The server's routes").click()
    expect(page.get_by_role("rowheader", name="POST /v1/hearing")).to_be_visible()
    assert violations(page) == []


def test_it_says_when_a_comment_quotes_abuse(server):
    def quotes_abuse(text):
        return httpx.post(f"{server}/v1/hearing", json={"text": text}, timeout=60).json()[
            "quotes_abuse"
        ]

    assert quotes_abuse('He wrote "you are a stupid idiot" to me, and that is not okay.')
    assert not quotes_abuse('He wrote "see you on Monday" to me.')


def judge(page, text):
    page.get_by_label("Comment").fill(text)
    page.get_by_role("button", name="Judge it").click()
    return page.get_by_role("status")


def test_the_page_marks_both_of_two_insults(server, page):
    page.goto(server)
    judge(page, "You are an idiot and your brother is a moron.")

    for word in ("idiot", "moron"):
        expect(page.locator("#words mark.towards", has_text=word)).to_be_visible(timeout=60_000)


def test_the_page_explains_each_failure_and_keeps_its_verdict(server, page):
    def lose_the_weights(route):
        if route.request.post_data_json["explain"]:
            route.fulfill(status=504, json={"detail": "Out of time."})
        else:
            route.continue_()

    page.goto(server)
    expect(judge(page, " \n ")).to_contain_text("Type a comment first")
    expect(judge(page, "a" * 10_001)).to_contain_text("It has 10,001 characters")

    page.route("**/v1/hearing", lose_the_weights)
    status = judge(page, TEXT)
    expect(page.locator("#weighing")).to_contain_text("Out of time.", timeout=60_000)
    expect(status).to_contain_text("toxicity flags it")

    page.route("**/v1/hearing", lambda route: route.abort())
    expect(judge(page, TEXT)).to_contain_text("The server does not answer")


def test_the_page_names_a_language_and_runs_each_line_its_own_way(server, page):
    page.goto(server)
    status = judge(page, "أنت غبي وحقير، اخرس يا حمار.\nOK then.")
    expect(status).to_contain_text("multilingual flags it. It is in Arabic.", timeout=60_000)
    starts = page.evaluate(
        """() => {
            const range = new Range();
            range.selectNodeContents(document.getElementById("words"));
            const boxes = [...range.getClientRects()];
            return [boxes[0].left, boxes.at(-1).left];
        }"""
    )

    assert starts[0] > page.viewport_size["width"] / 2 > starts[1]
    expect(page.get_by_role("heading", name="Act or recall")).to_be_hidden()
