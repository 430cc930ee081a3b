"""The live page, in Chromium, against the real server."""

import httpx
import pytest
from playwright.sync_api import expect

import fairhearing
from fairhearing.society import Scenario, load_scenario
from fairhearing.society.parameters import PARAMETERS
from fairhearing.web.common import background_server
from fairhearing.web.live.app import live_app

expect.set_options(timeout=90_000)


@pytest.fixture(scope="module")
def address():
    with background_server(live_app(load_scenario("trial-1"))) as address:
        yield address


@pytest.fixture
def live(page, address):
    page.goto(address)
    expect(page.locator("[data-column=mean_c1]").first).not_to_be_empty()
    return page


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def expect_run(page, world, run):
    expect(page.locator(f"#{world} .ending")).to_have_text(run.ending.label)
    expect(page.locator(f"#{world} .tick")).to_have_text(f"{run.ticks:,}")
    expect(page.locator(f"#{world} [data-column=mean_c1]")).to_have_text(f"{run.mean_c1:.1f}")


@pytest.mark.parametrize("trial", ["trial-1", "trial-2"])
def test_a_trial_runs_to_the_same_ending_as_in_a_batch(live, trial):
    live.get_by_label("Scenario", exact=True).select_option(trial)
    expect(live.locator("#explanation")).to_have_text(load_scenario(trial).description)
    live.locator("#seed").fill("2")
    live.locator("#speed").select_option("1000")
    press(live, "Go once")
    press(live, "Go 5×")
    expect(live.locator("#moderated .tick")).to_have_text("6")
    press(live, "Go")
    expect_run(live, "moderated", fairhearing.simulate(trial, seed=2).runs[0])
    expect(live.locator("#go")).to_be_disabled()
    press(live, "Set up")
    expect(live.locator("#moderated .ending")).to_be_empty()


def test_a_moderator_runs_beside_the_same_seed_without_one(live, violations):
    expect(live.locator("#unmoderated")).to_be_hidden()
    live.get_by_label("acts_removed slider").fill("60")
    live.locator("#speed").select_option("1000")
    press(live, "Go")
    expect_run(live, "moderated", fairhearing.simulate(set={"acts_removed": 60}).runs[0])
    expect_run(live, "unmoderated", fairhearing.simulate().runs[0])
    assert violations(live) == []


def save(page, path):
    with page.expect_download() as download:
        press(page, "Save scenario")
    download.value.save_as(path)
    return load_scenario(path)


def test_sliders_steer_a_run_and_say_what_they_cannot_take(live, tmp_path):
    assert live.locator("input[type=range]").count() == len(PARAMETERS)
    press(live, "Go once")
    expect(live.locator("#moderated .tick")).to_have_text("1")
    live.get_by_label("Parameters", exact=True).and_(live.locator("input")).fill("p_c1")
    live.locator("#p_c1_mean").fill("50")
    expect(live.locator("#notice")).to_contain_text("Press Set up")
    live.locator("#p_c1_noise_mean").fill("-100")
    live.locator("#p_c1_deviation").fill("")
    live.locator("#p_c1_deviation").press_sequentially("900")
    press(live, "Go once")
    expect(live.locator("#moderated [data-column=mean_c1_p]")).to_have_text("0.0")
    refusal = "p_c1_deviation must be a number from 0 to 100, so it stays at 20."
    expect(live.get_by_text(refusal)).to_have_count(2)
    live.locator("#seed").fill("-1")
    expect(live.locator("#notice")).to_contain_text("The seed must be a whole number from 0")
    press(live, "Set up")
    expected = load_scenario("trial-1").with_settings({"p_c1_mean": 50, "p_c1_noise_mean": -100})
    assert save(live, tmp_path / "saved.toml").parameters == expected.parameters


def test_a_moderator_set_after_the_ending_is_not_credited_with_it(live):
    live.get_by_label("Parameters", exact=True).and_(live.locator("input")).fill("tick_limit")
    live.locator("#tick_limit").fill("3")
    press(live, "Go 5×")
    expect(live.locator("#moderated .ending")).not_to_be_empty()
    live.locator("#acts_removed").fill("80")
    expect(live.locator("#notice")).to_contain_text("Press Set up")
    expect(live.locator("#moderated-title")).to_have_text("The society")
    press(live, "Set up")
    expect(live.locator("#moderated-title")).to_have_text("With the moderator")
    expect(live.locator("#moderated .ending")).to_be_empty()


def test_a_saved_run_replays_with_its_seed_and_its_changes(live, tmp_path):
    live.get_by_label("Scenario", exact=True).select_option("tipping-point")
    live.locator("#seed").fill("5")
    press(live, "Go 5×")
    expect(live.locator("#moderated .tick")).to_have_text("5")
    live.locator("#acts_removed").fill("80")
    press(live, "Go once")
    expect(live.locator("#moderated-title")).to_have_text("With the moderator after tick 5")
    saved = save(live, tmp_path / "saved.toml")
    assert (saved.seed, saved.changes) == (5, {5: {"acts_removed": 80}})
    (replayed,) = fairhearing.simulate(tmp_path / "saved.toml").runs
    live.locator("#speed").select_option("1000")
    press(live, "Go")
    expect_run(live, "moderated", replayed)

    with background_server(live_app(saved)) as address:
        live.goto(address)
        live.locator("#speed").select_option("1000")
        press(live, "Go")
        expect_run(live, "moderated", replayed)
        expect(live.locator("#acts_removed")).to_have_value("80")
        press(live, "Set up")
        expect(live.locator("#moderated .tick")).to_have_text("0")
        expect(live.locator("#acts_removed")).to_have_value("0")


def test_after_back_the_page_runs_what_it_shows(live, address, tmp_path):
    live.get_by_label("Scenario", exact=True).select_option("trial-2")
    live.locator("#acts_removed").fill("10")
    live.locator("#seed").fill("7")
    live.goto(f"{address}/style.css")
    live.go_back()
    running = save(live, tmp_path / "saved.toml")
    scenario, acts, seed = (
        live.locator(box).input_value() for box in ("#scenario", "#acts_removed", "#seed")
    )
    shown = load_scenario(scenario).with_settings({"acts_removed": acts})
    assert (running.parameters, running.seed) == (shown.parameters, int(seed))


def test_on_a_phone_go_is_in_view_with_every_control(live, violations):
    live.set_viewport_size({"width": 375, "height": 700})
    for control in ("#scenario", "#acts_removed", "#seed", "#go", "#moderated .plane"):
        expect(live.locator(control)).to_be_in_viewport()
    live.locator("#parameters details").last.scroll_into_view_if_needed()
    expect(live.locator("#go")).to_be_in_viewport(ratio=1)
    assert violations(live) == []


def test_a_scenarios_words_stay_text_and_the_page_fits_a_phone(page):
    words = "</script><img src=x onerror=alert(1)>{{7*7}}"
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 375, "height": 700})
    with background_server(
        live_app(Scenario(words, words, load_scenario("trial-1").parameters))
    ) as address:
        page.goto(address)
        expect(page.locator("[data-column=mean_c1]").first).not_to_be_empty()
    expect(page.locator("#explanation")).to_have_text(words)
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert all(url.startswith(address) for url in requests)
    press(page, "Go")
    expect(page.locator("#notice")).to_contain_text("The server has stopped")


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("societies", {"parameters": {"population": 5001}, "seed": 0}, 400),
        ("societies", {"parameters": {"nonsense": 1}, "seed": 0}, 400),
        ("societies", {"parameters": {}, "seed": -1}, 422),
        ("societies", {"parameters": {}, "seed": 0, "scenario": 99}, 404),
        ("societies/unknown/ticks", {"parameters": {}, "ticks": 1}, 404),
        ("societies/unknown/ticks", {"parameters": {}, "ticks": 10**6}, 422),
    ],
)
def test_the_server_refuses_what_it_cannot_draw(address, path, body, status):
    assert httpx.post(f"{address}/{path}", json=body).status_code == status


def test_the_command_serves_its_scenario(spawn):
    process = spawn(
        "simulate", "--live", "--no-browser", "--scenario", "trial-2", "--set", "stealth=7"
    )
    address = process.stdout.readline().split()[2]
    assert "trial-2, with stealth = 7." in httpx.get(address, timeout=60).text
