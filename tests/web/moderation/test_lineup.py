"""Which moderator answers, by language and by calibration. Comments and moderators are invented."""

from dataclasses import dataclass, field

import numpy as np
import pytest
from starlette.testclient import TestClient

from fairhearing.analysis.transfer.calibration import Calibration
from fairhearing.moderators import Scores, Traits, load_moderators
from fairhearing.moderators.settings import ServerSettings
from fairhearing.web.moderation.app import moderation_app
from fairhearing.web.moderation.desk import open_desk
from fairhearing.web.moderation.scales import Scales, calibrated_lineup

ENGLISH = "The children are playing in the garden this afternoon."
GERMAN = "Die Kinder spielen heute Nachmittag im Garten."
SPANISH = "Los niños están jugando en el jardín esta tarde."


@dataclass
class Constant:
    """Gives one score, and 0.99 to a reply to "bait"."""

    name: str
    value: float
    traits: Traits
    threshold: float = 0.5
    columns: tuple = ()
    identity: dict = field(init=False)

    def __post_init__(self):
        self.identity = {"name": self.name}

    def score(self, batch):
        parents = [None] * len(batch) if batch.parents is None else batch.parents
        return Scores(np.array([0.99 if each == "bait" else self.value for each in parents]))


MODERATORS = [
    Constant("english", 0.1, Traits(languages=("en",), reads_parent=True)),
    Constant("candidate", 0.2, Traits()),
    Constant("german", 0.3, Traits(languages=("de", "en"))),
]


@pytest.fixture(scope="module")
def client():
    desk = open_desk(ServerSettings(), MODERATORS, timeout=600)
    yield TestClient(moderation_app(desk))
    desk.close()


def analyze(client, text, **fields):
    body = {"comment": {"text": text}, "requestedAttributes": {"TOXICITY": {}}, **fields}
    reply = client.post("/v1alpha1/comments:analyze", json=body).json()
    if "error" in reply:
        return reply["error"]["details"][0]["errorType"]
    return reply["attributeScores"]["TOXICITY"]["summaryScore"]["value"], *reply[
        "detectedLanguages"
    ]


@pytest.mark.parametrize("declared", [None, ["en"], ["de-AT"], ["es"]])
def test_each_comment_goes_to_the_first_moderator_that_names_its_language(client, declared):
    assert [analyze(client, text, languages=declared) for text in (ENGLISH, GERMAN, SPANISH)] == [
        (0.1, "en"),
        (0.3, "de"),
        "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
    ]


def test_a_declared_language_settles_a_doubt_and_never_refuses_alone(client):
    assert analyze(client, "😀", languages=["de"]) == (0.3, "de")
    assert analyze(client, "😀", languages=["es"]) == (0.1, "en")


def test_doubt_and_a_mix_go_to_the_moderator_that_reads_both(client):
    assert analyze(client, "ok") == (0.3, "en")
    assert analyze(client, f"{ENGLISH * 30} {GERMAN}") == (0.3, "en", "de")
    assert analyze(client, f"{ENGLISH * 30} {SPANISH}") == (0.1, "en", "es")


def test_doubt_takes_no_english_comment_off_a_calibrated_scale():
    same = {"TOXICITY": Calibration([0, 1], [0, 1], {"name": "english"})}
    lineup = calibrated_lineup(MODERATORS, "acts:small", same)
    deciding = [lineup.behind("TOXICITY", lineup.languages_of(text)) for text in ("ok", GERMAN)]

    assert [each.name for each in deciding] == ["english", "german"]


def test_a_hearing_says_who_decided_and_who_cannot_read(client):
    hearing = client.post("/v1/hearing", json={"text": GERMAN}).json()

    assert (hearing["language"], hearing["decided_by"], hearing["speech"]) == ("de", "german", None)
    assert [each["score"] for each in hearing["moderators"]] == [None, 0.2, 0.3]
    assert hearing["moderators"][0]["reason"] == "it does not read German"


@pytest.mark.parametrize(
    ("context", "score"),
    [
        ({"entries": [{"text": "The article"}, {"text": "bait"}]}, 0.99),
        ({"articleAndParentComment": {"parentComment": {"text": "bait"}}}, 0.99),
        ({"entries": []}, 0.1),
        ("of no known shape", 0.1),
    ],
)
def test_the_context_reaches_the_moderator(client, context, score):
    assert analyze(client, ENGLISH, context=context) == (score, "en")


def test_a_calibration_applies_only_to_the_moderator_that_it_was_made_for():
    halving = {"TOXICITY": Calibration([0, 1], [0, 0.5], {"name": "german"})}
    scales = Scales(calibrated_lineup(MODERATORS, "acts:small", halving), halving)

    assert [scales.published("TOXICITY", each, np.ones(1)) for each in MODERATORS] == [
        [1],
        [1],
        [0.5],
    ]


def test_a_calibration_goes_on_with_its_revision(caplog):
    (first,) = load_moderators("toxicity,revision=1")
    calibrations = {"TOXICITY": Calibration([0, 1], [0, 1], dict(first.identity))}
    lineup = calibrated_lineup(["toxicity"], "acts:small", calibrations)
    Scales(lineup, calibrations)

    assert lineup.moderators[0].identity == first.identity
    assert lineup.candidates["INSULT"][0].identity["model"] == first.identity["model"]
    assert "calibration" not in caplog.text
