import re

import pytest
from playwright.sync_api import expect

NO_CHECKS = {"checks_per_batch = 1": "checks_per_batch = 0"}
PHONE = {"width": 320, "height": 640}
MARKUP = "</blockquote><script>document.title='x'</script><img src=x> {{ 7*7 }} &amp; " + "w" * 90

SPEECH_PROFILE = ("Asian", "Man")

pytestmark = pytest.mark.usefixtures("hurried")


def heading(page, text):
    expect(page.get_by_role("heading", level=1)).to_have_text(text, timeout=30_000)


def describe(page, *answers):
    for answer in answers:
        page.get_by_label(answer, exact=True).check()
    page.get_by_role("button", name="Continue").click()


def begin(page, study, party="Democrat"):
    page.goto(study.address)
    page.get_by_role("button", name="I agree").click()
    describe(page, party, "Woman", "18 to 29")


def start(page, study):
    begin(page, study)
    page.get_by_role("link", name="Start").click()
    expect(page.locator("blockquote")).to_be_focused()


def rate(page, answer):
    for option in page.get_by_label(answer).all():
        option.check()
    page.get_by_role("button", name="Save").click()


@pytest.fixture
def on_phone(page, violations):
    """Checks that the page in view has this heading, passes axe, and fits a small phone."""
    page.set_viewport_size(PHONE)

    def check(text):
        heading(page, text)
        assert violations(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    return check


def test_a_rater_on_a_phone_skips_returns_finishes_and_withdraws(serve, page, on_phone):
    study = serve([MARKUP], edits=NO_CHECKS)
    page.goto(study.address)
    on_phone("Before you begin")
    page.get_by_role("button", name="I agree").click()
    on_phone("About you")
    describe(page, "Democrat", "Woman", "18 to 29")
    on_phone("What to do")
    page.get_by_role("link", name="Start").click()
    on_phone("Text 1 of 1")
    assert page.locator("blockquote").text_content() == MARKUP
    page.get_by_role("link", name="Come back later").click()
    on_phone("Come back when you like")
    page.get_by_role("link", name="Continue now").click()
    page.get_by_role("button", name="Skip").click()
    on_phone("Nothing rated yet")
    expect(page.get_by_role("button", name="Finish")).to_have_count(0)
    page.get_by_role("link", name="Text 1 of 1").click()
    heading(page, "Text 1 of 1")
    rate(page, "Very")
    page.get_by_role("button", name="Finish").click()
    on_phone("Thank you")
    assert page.locator("#code").inner_text() == study.export().raters["completion_code"][0]
    assert study.export().rows == 1

    page.get_by_role("link", name="Withdraw").click()
    on_phone("Withdraw from the study?")
    page.get_by_role("button", name="Withdraw").click()
    on_phone("You have withdrawn")
    assert study.export().raters.is_empty()


def test_the_practice_round_explains_and_is_not_exported(serve, page, on_phone):
    study = serve(["Only"], "speech", NO_CHECKS)
    page.goto(study.address)
    page.get_by_role("button", name="I agree").click()
    describe(page, *SPEECH_PROFILE)
    page.get_by_role("link", name="Start").click()
    for number, feedback in enumerate(["Yes", "We would say “Recall”", "We would say"], 1):
        heading(page, f"Practice {number} of 3")
        page.get_by_label("Demeaning").check()
        page.get_by_role("button", name="Check my answer").click()
        expect(page.locator("#feedback")).to_contain_text(feedback)
        if number == 2:
            on_phone("Practice 2 of 3")
        page.get_by_role("link", name="Continue").click()
    on_phone("Text 1 of 1")
    page.get_by_label("What made you decide?").press_sequentially("2 lines,\n</textarea>")
    rate(page, "Recounting")
    page.get_by_role("link", name="Previous").click()
    expect(page.get_by_label("What made you decide?")).to_have_value("2 lines,\n</textarea>")
    export = study.export()
    assert export.ratings.select("speech", "reason").rows() == [("recall", "2 lines,\n</textarea>")]
    assert export.raters["practice_right"].to_list() == [1]


def test_the_keyboard_alone_will_do_without_javascript(serve, browser):
    study = serve(["Only"], edits=NO_CHECKS)
    page = browser.new_context(java_script_enabled=False).new_page()
    page.goto(study.address)
    for title, keys in [
        ("Before you begin", "Tab Enter"),
        ("About you", "Tab Tab ArrowDown Tab Space Tab Space Enter"),
        ("What to do", "Tab Tab Enter"),
        ("Text 1 of 1", "Tab Space Tab ArrowDown Tab ArrowUp Enter"),
        ("Nearly done", "Tab Tab Enter"),
    ]:
        heading(page, title)
        if title == "Text 1 of 1":
            expect(page.locator("blockquote")).to_be_focused()
        for key in keys.split():
            page.keyboard.press(key)
    heading(page, "Thank you")
    page.context.close()
    ratings = study.export().ratings
    said = ratings.select(
        "party", "offensive", "offensive_Democrat", "offensive_Independent_answer"
    )
    assert said.rows() == [("Republican", "0", "1", "Extremely")]


def test_number_keys_answer_the_questions_in_turn(serve, page):
    study = serve(edits=NO_CHECKS)
    start(page, study)
    expect(page.locator("#keys")).to_be_visible()
    page.keyboard.type("1945\n")
    heading(page, "Text 2 of 2")
    (row,) = study.export().ratings.select("^.*_answer$").rows()
    assert row == ("Not at all", None, "Very", "Extremely")

    page.get_by_role("link", name="Previous text").click()
    heading(page, "Text 1 of 2")
    expect(page.locator("#keys")).to_be_visible()
    page.keyboard.type("2\n")
    heading(page, "Text 2 of 2")
    assert study.export().ratings["offensive_answer"].to_list() == ["Slightly"]


def test_a_second_number_corrects_the_last_question(serve, page):
    study = serve(edits=NO_CHECKS | {"vicarious_prompt =": "# vicarious_prompt ="})
    start(page, study)
    expect(page.locator("#keys")).to_be_visible()
    page.keyboard.type("12\n")
    heading(page, "Text 2 of 2")
    assert study.export().ratings["offensive_answer"].to_list() == ["Slightly"]


def test_the_second_tap_of_a_double_tap_ticks_nothing(serve, page, animation_speed):
    start(page, serve(edits=NO_CHECKS))
    for option in page.get_by_label("Very").all():
        option.check()
    animation_speed(0)
    page.get_by_role("button", name="Save").click()
    heading(page, "Text 2 of 2")
    option = page.get_by_label("Very").first
    option.click(force=True)
    assert not option.is_checked()
    animation_speed(1000)
    option.check()


@pytest.mark.parametrize(("sentences", "pinned"), [(1, True), (10, False)])
def test_the_whole_comment_shows_on_a_phone(serve, page, sentences, pinned):
    page.set_viewport_size(PHONE)
    start(
        page,
        serve(["This invented sentence has forty-five letters. " * sentences], edits=NO_CHECKS),
    )
    expect(page.locator("#keys")).to_be_visible()
    text = page.locator("blockquote")
    assert text.evaluate("box => box.scrollHeight <= box.clientHeight")
    assert text.evaluate("box => getComputedStyle(box).position == 'sticky'") == pinned


def test_a_comment_runs_in_the_direction_of_its_words(serve, page):
    comment = "@sam هذا تعليق مخترع!\nAn English line.\n\nوهذا سطر آخر."
    start(page, serve([comment], edits=NO_CHECKS))
    text = page.locator("blockquote")
    assert text.text_content() == comment
    expect(text).to_have_css("direction", "rtl")
    expect(text.get_by_text("An English line.")).to_have_css("direction", "ltr")


@pytest.mark.parametrize("consents", [False, True])
def test_a_withdrawal_erases_the_rater_who_opened_its_page(serve, page, consents):
    study = serve()
    page.goto(f"{study.address}/?PROLIFIC_PID=A")
    page.get_by_role("button", name="I agree").click()
    page.get_by_role("link", name="Withdraw").click()
    heading(page, "Withdraw from the study?")
    other = page.context.new_page()
    other.goto(f"{study.address}/?PROLIFIC_PID=B")
    if consents:
        other.get_by_role("button", name="I agree").click()
        heading(other, "About you")
    page.get_by_role("button", name="Withdraw").click()
    heading(page, "You have withdrawn")
    assert study.export().raters["participant"].to_list() == ["B"] * consents
    other.reload()
    heading(other, "About you" if consents else "Before you begin")


def test_the_next_person_at_a_computer_is_asked_and_not_given_the_code(serve, page, on_phone):
    study = serve(["Only"], edits=NO_CHECKS)
    start(page, study)
    rate(page, "Very")
    page.get_by_role("button", name="Finish").click()
    code = page.locator("#code").inner_text()
    page.goto(study.address)
    on_phone("Not you?")
    assert code not in page.content()
    page.get_by_role("link", name="That was me").click()
    expect(page.locator("#code")).to_have_text(code)
    page.get_by_role("link", name="Not you?").click()
    page.get_by_role("button", name="I am someone else").click()
    page.get_by_role("button", name="I agree").click()
    heading(page, "About you")
    assert study.export().raters["rater_status"].to_list() == ["finished", "active"]


def test_the_researcher_signs_in_downloads_and_signs_out(serve, page, on_phone):
    study = serve()
    begin(page, study, "Something else")
    on_phone("Thank you for your interest")
    page.goto(f"{study.address}/researcher")
    on_phone("For the researcher")
    page.get_by_label("token").fill(study.token)
    page.keyboard.press("Enter")
    on_phone("Progress")
    expect(page.get_by_role("row", name="Screened out")).to_have_text(re.compile("1$"))
    with page.expect_download() as download:
        page.get_by_role("link", name="raters.csv").click()
    assert "screened_out" in download.value.path().read_text()
    page.get_by_role("button", name="Sign out").click()
    heading(page, "For the researcher")
    page.goto(f"{study.address}/researcher/ratings.csv")
    heading(page, "For the researcher")
