"""Every input here is invented."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import polars as pl
import pytest

from fairhearing import align
from fairhearing.errors import InputError

WIDE = pl.DataFrame(
    {
        "text": ["one", "two", None, "four", "five", "six"],
        "A": [1, 1, 1, 0, 0, 0],
        "B": [1, 1, 0, 0, 0, 1],
        "m1": [0.9, 0.1, 0.9, 0.9, 0.1, 0.1],
        "m2": [0.9, 0.1, 0.1, 0.9, 0.1, None],
    }
)


def test_a_moderator_is_judged_on_each_side_and_on_items_with_no_text():
    (moderator,) = align(WIDE, groups="A,B", moderators="column:m1").moderators
    fit = moderator.groups[1]
    assert fit.cohen_kappa.n == 6
    assert (fit.offensive_flagged.value, fit.inoffensive_passed.value) == (1 / 3, 1 / 3)


def test_the_majority_skips_missing_scores_and_ties():
    result = align(WIDE, groups="A,B", moderators=["column:m1", "column:m2"])
    assert result.missing == 1
    assert (result.moderators[-1].name, result.moderators[-1].no_verdict) == ("machine majority", 1)
    disputes = result.disputes
    assert [example.text for example in disputes.divisive.clearest] == ["six", None]
    assert [example.text for example in disputes.missed.clearest] == ["two"]
    assert [example.text for example in disputes.overflagged.clearest] == ["four"]


def test_a_moderator_cannot_share_a_groups_name():
    with pytest.raises(InputError, match="name=NAME"):
        align(WIDE, groups="A,B", moderators="column:A")


@pytest.mark.parametrize(("noise_of_b", "follows"), [(0.1, None), (0.3, "A")])
def test_a_leaning_is_reported_only_beyond_noise(noise_of_b, follows):
    found = []
    for seed in range(20):
        random = np.random.default_rng(seed)
        truth = random.random(400) < 0.4
        noise = {"A": 0.1, "B": noise_of_b, "m": 0.1}
        rows = pl.DataFrame({name: truth ^ (random.random(400) < p) for name, p in noise.items()})
        found += align(rows, groups="A,B", moderators="column:m").moderators[0].leanings
    assert sum(leaning.follows == follows for leaning in found) >= 18


def test_over_and_underestimates_are_told_apart():
    own = [1] * 20 + [0] * 40
    rows = pl.DataFrame({"A": own, "B": own, "A_B": [1] * 40 + [0] * 20, "B_A": [1] * 5 + [0] * 55})
    over, under = align(rows, groups="A,B").vicarious
    assert (over.direction, over.bias.value) == ("overestimates", pytest.approx(20 / 60))
    assert (under.direction, under.bias.value) == ("underestimates", pytest.approx(-15 / 60))


@pytest.fixture
def chat_server():
    """Says that Cats are offended by `one` and `two`, and Dogs by nothing."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            prompt = " ".join(message["content"] for message in request["messages"])
            asked.append(prompt)
            offended = "comment: Cats" in prompt and "#offends" in prompt
            message = {"role": "assistant", "content": "yes" if offended else "no"}
            body = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", asked
        server.shutdown()


def test_a_chat_model_answers_as_each_group_about_the_other(chat_server, cli, tmp_path):
    url, asked = chat_server
    rows = {"text": ["a #offends", "b #offends", "c", "d"], "Cats": [1, 1, 0, 0]}
    rows |= {"Dogs": [1, 0, 0, 0], "Dogs_Cats": [0, 0, 1, 1], "m": [1, 1, 0, 0]}
    pl.DataFrame(rows).write_csv(path := tmp_path / "wide.csv")
    command = ["align", path, "--groups", "Cats,Dogs", "-m", "column:m"]
    command += ["--predictor", f"chat:tiny,url={url}"]

    result = cli(*command, "--json").json
    assert len(asked) == 8
    about_dogs, about_cats = result["role_play"]
    assert (about_cats["model"], about_cats["by"], about_cats["about"]) == ("tiny", "Dogs", "Cats")
    kappas = [about_cats[name]["value"] for name in ("cohen_kappa", "with_people", "with_machines")]
    assert kappas == [1, -1, 1]
    assert (about_dogs["bias"]["value"], about_dogs["with_people"]) == (-0.25, None)
    assert len(result["vicarious"]) == len(result["moderators"]) == 1
    assert "These are a model's answers" in cli(*command).out
    assert len(asked) == 8, "answers that were paid for are kept"


def test_only_a_chat_model_can_predict():
    with pytest.raises(InputError, match="takes a chat model"):
        align(WIDE, groups="A,B", predictors="column:m1")
