import contextlib
import io
import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import openpyxl
import pytest

NO_CHECKS = {"checks_per_batch = 1": "checks_per_batch = 0"}
LINK = {"PROLIFIC_PID": "a" * 24, "STUDY_ID": "b" * 24, "SESSION_ID": "c" * 24}
PROFILE = {"party": "Democrat", "gender": "Woman", "age": "18 to 29"}
ANSWERS = {
    "offensive": "Very",
    "offensive_Republican": "Not at all",
    "offensive_Independent": "Very",
}


@pytest.fixture
def new_browser():
    with contextlib.ExitStack() as stack:
        yield lambda study: stack.enter_context(
            httpx.Client(base_url=study.address, follow_redirects=True, timeout=30)
        )


def begin(client, link=None, profile=PROFILE):
    """Go from the link to the first task, and return its path."""
    welcome = client.get("/", params=link).text
    hidden = dict(re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', welcome))
    client.post("/consent", data=hidden | {"consent": "yes"})
    page = client.post("/about-you", data=profile)
    start = re.search(r'href="(.*?)">Start', page.text)
    return (client.get(start[1]) if start else page).url.path


def finish(client):
    while (path := client.get("/").url.path).startswith("/task/"):
        client.post(path, data=ANSWERS).raise_for_status()
    return client.post("/finish")


def test_nothing_is_stored_or_shown_without_consent(serve, new_browser):
    client = new_browser(study := serve())
    client.get("/", params=LINK)
    assert "Nothing about you" in client.post("/consent", data=LINK | {"consent": "no"}).text
    assert client.post("/about-you", data=PROFILE).status_code == 403
    assert client.get("/task/1").status_code == 403
    assert study.export().raters.is_empty()


def test_a_prolific_rater_is_sent_back_with_the_code(serve, new_browser):
    study = serve(edits={"# completion_code": "completion_code"})
    begin(client := new_browser(study), LINK)
    assert "https://app.prolific.com/submissions/complete?cc=C1ABCDEF" in finish(client).text
    raters = study.export().raters
    assert raters.select("participant", "completion_code").rows() == [("a" * 24, "C1ABCDEF")]


def test_a_placeholder_is_not_a_participant(serve, new_browser):
    study, unfilled = serve(), {"PROLIFIC_PID": "{{%PROLIFIC_PID%}}"}
    assert begin(new_browser(study), unfilled) != begin(new_browser(study), unfilled)
    assert study.export().raters["participant"].to_list() == [None, None]


def test_a_study_can_insist_on_a_renamed_participant_id(serve, new_browser):
    edits = {"participant = false": "participant = true", '"PROLIFIC_PID"': '"workerId"'}
    client = new_browser(study := serve(edits=edits))
    assert client.get("/", params=LINK).status_code == 400
    assert client.post("/consent", data={"consent": "yes"}).status_code == 400
    begin(client, {"workerId": "A1B2"})
    assert study.export().raters["participant"].to_list() == ["A1B2"]


def test_a_rater_comes_back_by_cookie_by_private_link_or_by_the_whole_invitation(
    serve, new_browser
):
    client = new_browser(study := serve())
    second = client.post(begin(client, LINK), data=ANSWERS).url.path
    private = re.search(r"/resume/\w+", client.get("/break").text)[0]
    assert client.get("/", params=LINK).url.path == second
    assert new_browser(study).get(private).url.path == second
    assert new_browser(study).get("/", params=LINK).url.path == second
    assert study.export().raters.height == 1


@pytest.mark.parametrize("session", ["", "d" * 24])
def test_a_participant_id_alone_opens_nothing(serve, new_browser, session):
    study = serve()
    task = begin(new_browser(study), LINK)
    other, link = new_browser(study), LINK | {"SESSION_ID": session}
    other.get("/")
    assert other.get("/", params=link).status_code == 409
    assert other.post("/consent", data=link | {"consent": "yes"}).status_code == 409
    assert other.get(task).status_code == 403
    assert other.get("/resume/" + "0" * 32).status_code == 403


def test_two_participants_on_one_computer_are_two_raters(serve, new_browser):
    client = new_browser(study := serve())
    assert begin(client, LINK) != begin(client, {"PROLIFIC_PID": "second"})
    client.post("/consent", data={"consent": "yes", "PROLIFIC_PID": "third"})
    assert study.export().raters["participant"].to_list() == ["a" * 24, "second", "third"]


def test_a_rater_cannot_see_or_change_anothers_answers(serve, new_browser):
    study = serve(edits=NO_CHECKS)
    owner, other = new_browser(study), new_browser(study)
    owner.post(task := begin(owner), data=ANSWERS)
    begin(other)
    assert " checked" in owner.get(task).text
    assert other.get(task).status_code == 404
    assert other.post(task, data=ANSWERS | {"offensive": "Slightly"}).status_code == 404
    assert other.post(f"{task}/skip").status_code == 404
    other.post("/withdraw")
    assert study.export().ratings["offensive_answer"].to_list() == ["Very"]


def test_clicking_every_button_several_times_stores_one_of_each(serve, new_browser):
    client = new_browser(study := serve(edits=NO_CHECKS))

    def hammer(path, form):
        with ThreadPoolExecutor(4) as pool:
            replies = list(pool.map(lambda _: client.post(path, data=form), range(4)))
        assert len({reply.raise_for_status().url for reply in replies}) == 1

    client.get("/")
    hammer("/consent", {"consent": "yes"})
    hammer("/about-you", PROFILE)
    hammer(re.search(r"/task/\d+", client.get("/").text)[0], ANSWERS)
    export = study.export()
    assert (export.raters.height, export.rows) == (1, 1)


def test_an_answer_can_be_changed_until_the_batch_is_finished(serve, new_browser):
    client = new_browser(study := serve(["Only"], edits=NO_CHECKS))
    task = begin(client)
    assert client.post("/finish").url.path == task
    client.post(task, data=ANSWERS)
    client.post(task, data=ANSWERS | {"offensive": "Slightly"})
    client.post(f"{task}/skip")
    finish(client)
    assert client.post(task, data=ANSWERS).status_code == 404
    assert study.export().ratings["offensive_answer"].to_list() == ["Slightly"]


@pytest.mark.parametrize("answer", ["", "Not an option"])
def test_an_unfit_answer_is_shown_again_with_the_rest_kept(serve, new_browser, answer):
    client = new_browser(study := serve(edits=NO_CHECKS))
    refused = client.post(begin(client), data=ANSWERS | {"offensive": answer})
    assert refused.status_code == 422
    assert refused.text.count(" checked") == 2
    assert study.export().rows == 0


def test_someone_screened_out_cannot_try_another_group(serve, new_browser):
    client = new_browser(serve(edits={"# screened_out_code": "screened_out_code"}))
    begin(client, LINK, PROFILE | {"party": "Something else"})
    assert "cc=C2ABCDEF" in client.post("/about-you", data=PROFILE).text


@pytest.mark.parametrize("link", [None, LINK])
@pytest.mark.parametrize("party", ["Something else", "Republican"])
def test_someone_without_a_place_cannot_withdraw_and_try_again(serve, new_browser, link, party):
    study = serve(edits={"quota = 5": "quota = 1"})
    begin(new_browser(study), profile=PROFILE | {"party": "Republican"})
    begin(client := new_browser(study), link, PROFILE | {"party": party})
    assert "You cannot enter again" in client.get("/withdraw").text
    assert "have been erased" in client.post("/withdraw").text
    assert client.get("/", params=link).status_code == 403
    assert client.post("/consent", data=(link or {}) | {"consent": "yes"}).status_code == 403
    assert new_browser(study).get("/", params=link).status_code == (403 if link else 200)
    assert study.export().raters["party"].to_list() == ["Republican"]
    assert not any(b"a" * 24 in file.read_bytes() for file in study.folder.iterdir())
    assert begin(client, {"PROLIFIC_PID": "another"}).startswith("/task/")


def test_an_erasure_is_claimed_only_when_it_was_made(serve, new_browser):
    begin(client := new_browser(serve()), LINK)
    assert "have been erased" in client.post("/withdraw").text
    assert "nothing to erase" in client.post("/withdraw").text
    assert begin(client, LINK).startswith("/task/")


def test_no_link_or_form_of_one_rater_acts_on_the_next_in_that_browser(serve, new_browser):
    client = new_browser(study := serve(edits=NO_CHECKS))
    client.get("/")
    pages = [client.post("/consent", data={"consent": "yes"})]
    pages.append(client.post("/about-you", data=PROFILE))
    pages += [client.get("/task/1"), client.post("/task/1", data=ANSWERS)]
    pages += [client.post("/task/2/skip"), client.get("/break"), client.post("/finish")]
    html = "".join(page.raise_for_status().text for page in pages)
    links = set(re.findall(r'<a [^>]*href="(/.*?)"', html))
    forms = set(re.findall(r'action="(.*?)"', html))
    assert (len(links), len(forms)) == (6, 6)

    client.get("/", params=LINK)
    client.post("/consent", data=LINK | {"consent": "yes"})
    replies = [client.get(link) for link in links]
    replies += [client.post(form, data=PROFILE | ANSWERS) for form in forms]
    assert {reply.status_code for reply in replies} == {409}
    assert study.export().raters["party"].to_list() == ["Democrat", None]


def test_the_instructions_wait_for_someone_who_left_on_them(serve, new_browser):
    client = new_browser(serve())
    client.get("/")
    client.post("/consent", data={"consent": "yes"})
    client.post("/about-you", data=PROFILE)
    assert client.get("/").url.path == "/instructions"
    client.get("/task/1")
    client.get("/break")
    assert client.get("/").url.path == "/task/1"


def test_skipping_every_item_earns_no_code(serve, new_browser):
    client = new_browser(study := serve())
    begin(client)
    while (page := client.get("/")).url.path.startswith("/task/"):
        is_check = "every question below" in page.text
        client.post(page.url.path + ("" if is_check else "/skip"), data=ANSWERS)
    assert client.post("/finish").url.path == "/review"
    assert study.export().raters["completion_code"].to_list() == [None]


@pytest.mark.parametrize("path", ["/absent", "/task/x", f"/task/{10**30}"])
def test_a_wrong_address_gets_a_page(serve, new_browser, path):
    begin(client := new_browser(serve()))
    reply = client.get(path)
    assert (reply.status_code, reply.headers["content-type"][:9]) == (404, "text/html")


def test_progress_and_exports_need_the_token(serve, new_browser):
    study = serve(["=1+1"])
    begin(client := new_browser(study), LINK)
    finish(client)
    pages = ["", "/status.json", "/ratings.csv", "/raters.csv", "/ratings.xlsx"]
    for headers in ({}, {"authorization": "Bearer wrong"}, {"authorization": b"Bearer \xff"}):
        codes = {client.get(f"/researcher{page}", headers=headers).status_code for page in pages}
        assert codes == {401}
    assert client.post("/researcher", data={"token": "wröng"}).status_code == 401

    client.post("/researcher", data={"token": study.token})
    replies = [client.get(f"/researcher{page}").raise_for_status() for page in pages]
    assert not any(b"a" * 24 in reply.content for reply in replies)
    cell = openpyxl.load_workbook(io.BytesIO(replies[-1].content)).active["B2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
