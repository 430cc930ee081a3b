"""A real server, driven by Google's own client. All comments are invented."""

import json

import httplib2
import httpx
import pytest
from googleapiclient import discovery
from googleapiclient.errors import HttpError

import fairhearing

RUDE, KIND = "You are a stupid idiot.", "Thanks, that helped a lot."
MAIN = ["TOXICITY", "SEVERE_TOXICITY", "IDENTITY_ATTACK", "INSULT", "PROFANITY", "THREAT"]
FINNISH = "Kaupungin ehdotus ei ole kovin hyvä, koska asukkailta ei ole kysytty mitään."
UNSUPPORTED = "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"


@pytest.fixture(scope="module")
def client(server):
    return discovery.build(
        "commentanalyzer",
        "v1alpha1",
        developerKey="any",
        discoveryServiceUrl=f"{server}/$discovery/rest?version=v1alpha1",
        static_discovery=False,
        http=httplib2.Http(proxy_info=None),
    )


def analysis(client, text, attributes=("TOXICITY",), **fields):
    requested = attributes if isinstance(attributes, dict) else {name: {} for name in attributes}
    body = {"comment": {"text": text}, "requestedAttributes": requested, **fields}
    return client.comments().analyze(body=body)


def summary(reply, attribute="TOXICITY"):
    return reply["attributeScores"][attribute]["summaryScore"]["value"]


def test_scores_are_the_librarys_own(client):
    attributes = [*MAIN, "MICROAGGRESSION", "RECALL", "INSULT_EXPERIMENTAL"]
    reply = analysis(client, RUDE, attributes, clientToken="c1", doNotStore=True).execute()
    specs = [f"toxicity:{name}" for name in MAIN]
    expected = fairhearing.score([RUDE], moderators=[*specs, "acts:small"]).rows.row(0)[1:]

    assert list(reply["attributeScores"]) == attributes
    assert [summary(reply, name) for name in attributes[:7]] == pytest.approx(expected)
    assert (reply["clientToken"], reply["languages"]) == ("c1", ["en"])


def test_a_score_under_its_threshold_is_left_out(client):
    attributes = {"TOXICITY": {"scoreThreshold": 0.5}}

    assert "attributeScores" not in analysis(client, KIND, attributes).execute()
    assert summary(analysis(client, RUDE, attributes).execute()) > 0.5


def test_spans_count_utf16_units(client):
    reply = analysis(client, "Hi 😀. Go.", spanAnnotations=True).execute()
    spans = reply["attributeScores"]["TOXICITY"]["spanScores"]

    assert [(span["begin"], span["end"]) for span in spans] == [(0, 6), (7, 10)]


@pytest.mark.parametrize("text", ["😀😀", "ok", "jajaja " * 40, "bueno", " ", "😀" * 5_120])
def test_short_and_odd_comments_get_a_score(client, text):
    assert 0 <= summary(analysis(client, text).execute()) <= 1


@pytest.mark.parametrize(
    ("text", "attributes", "fields", "kind", "message"),
    [
        ("", MAIN, {}, "COMMENT_EMPTY", "Comment must be non-empty."),
        ("é" * 10_241, MAIN, {}, "COMMENT_TOO_LONG", "Comment text too long."),
        (KIND, [], {}, "NO_REQUESTED_ATTRIBUTES", "Missing requested_attributes"),
        (KIND, ["SPAM"], {}, "INVALID_REQUEST", "Unknown requested attribute: SPAM"),
        (FINNISH, MAIN, {"languages": ["en"]}, UNSUPPORTED, "languages: fi"),
        (FINNISH, MAIN, {}, UNSUPPORTED, "languages: fi"),
        (7, MAIN, {}, "INVALID_REQUEST", "comment.text"),
    ],
    ids=range(7),
)
def test_errors_keep_their_shape(client, text, attributes, fields, kind, message):
    with pytest.raises(HttpError) as raised:
        analysis(client, text, attributes, **fields).execute()
    error = json.loads(raised.value.content)["error"]

    assert (error["code"], error["status"]) == (400, "INVALID_ARGUMENT")
    assert error["details"][0]["errorType"] == kind
    assert message in error["message"]


@pytest.mark.parametrize("path", ["/comments:analyze", "//comments:analyze"])
@pytest.mark.parametrize("text", [RUDE, "You idiot"])
def test_coral_on_a_german_site_gets_an_english_insult_scored(server, path, text):
    body = {
        "comment": {"text": text},
        "languages": ["de"],
        "doNotStore": True,
        "requestedAttributes": {"TOXICITY": {}},
    }
    reply = httpx.post(f"{server}{path}?key=any", json=body, timeout=60).json()

    assert summary(reply) > 0.5
    assert reply["detectedLanguages"] == ["en"]


def test_the_client_may_ask_for_pretty_print(client):
    body = {"comment": {"text": RUDE}, "requestedAttributes": {"TOXICITY": {}}}

    assert summary(client.comments().analyze(body=body, prettyPrint=False).execute()) > 0.5


def test_an_attribute_without_a_model_can_be_dropped(client):
    reply = analysis(client, KIND, ["SPAM", "INSULT"], dropUnsupportedAttributes=True).execute()

    assert list(reply["attributeScores"]) == ["INSULT"]


def test_each_part_of_a_batch_has_its_own_answer(client):
    answers = {}
    batch = client.new_batch_http_request(lambda name, *answer: answers.update({name: answer}))
    long_name = "row 1 " + "x" * 90
    for name, text in {long_name: RUDE, "2": "", "é": "Hi 😀"}.items():
        batch.add(analysis(client, text), request_id=name)
    batch.execute()

    assert summary(answers[long_name][0]) == summary(analysis(client, RUDE).execute())
    assert answers["2"][1].status_code == 400
    assert answers["é"][0]["attributeScores"]["TOXICITY"]["spanScores"][0]["end"] == 5


def test_feedback_is_acknowledged(client):
    body = {"comment": {"text": KIND}, "attributeScores": {}, "clientToken": "c2"}

    assert client.comments().suggestscore(body=body).execute()["clientToken"] == "c2"


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b'{comment: {text: "hi"}, languages: ["en"], requestedAttributes: {TOXICITY:{}} }', 200),
        (b'{"comment": {"text": "hi"}, "requested_attributes": {"INSULT": null}}', 200),
        (b'{"comment": {"text": "\\ud83d"}, "requestedAttributes": {"INSULT": {}}}', 400),
        (b"[" * 100_000, 400),
        (b"\xff\xfe", 400),
        (b"", 400),
    ],
    ids=range(6),
)
def test_bodies_as_curl_sends_them(server, body, status):
    reply = httpx.post(f"{server}/v1alpha1/comments:analyze?key=k&alt=json", content=body)

    assert reply.status_code == status


def test_the_perspective_moderator_can_call_it(server):
    frame = fairhearing.score(
        [RUDE, KIND], moderators=[f"perspective,url={server},rate=100", "toxicity"]
    ).rows

    assert frame["perspective"].to_list() == pytest.approx(frame["toxicity"].to_list())
