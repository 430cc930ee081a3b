import numpy as np
import pytest

from fairhearing import RemoteError
from fairhearing.moderators import load_moderators
from fairhearing.moderators.remote.perspective import LONGEST_BYTES, MAIN_ATTRIBUTES
from fairhearing.runs import score_comments


def test_one_call_serves_every_attribute_and_is_not_stored_by_the_service(stand_in):
    specs = [stand_in.spec("perspective"), stand_in.spec("perspective:insult")]
    toxicity, insult = score_comments(load_moderators(specs), ["idiot"])
    assert (toxicity.values[0], insult.values[0]) == (0.9, 0.45)
    assert set(toxicity.attributes) == set(MAIN_ATTRIBUTES)
    (call,) = stand_in.calls
    assert call.body["doNotStore"] is True


@pytest.mark.parametrize("tail", ["/", "/v1alpha1", "/v1alpha1/comments:analyze"])
def test_the_url_may_stop_anywhere(stand_in, scores_of, tail):
    assert scores_of(f"perspective,url={stand_in.url}{tail},rate=1000", ["a"]).values[0] == 0.1


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (
            (
                400,
                {"error": {"message": "Attribute INSULT does not support request languages: fi"}},
            ),
            "unsupported language",
        ),
        (
            (400, {"error": {"details": [{"errorType": "LANGUAGE_DETECTION_FAILED"}]}}),
            "language not detected",
        ),
        ((200, {"languages": ["en"]}), "not in the reply"),
    ],
)
def test_a_refusal_is_a_lasting_gap(stand_in, scores_of, tmp_path, reply, reason):
    stand_in.override = lambda call: reply if call.text == "hei" else None
    for _ in range(2):
        scores = scores_of(stand_in.spec("perspective"), ["hei", "hello"], ledger=tmp_path)
        np.testing.assert_array_equal(scores.values, [np.nan, 0.1])
        assert (scores.reasons[0], scores.retry) == (reason, False)
    assert len(stand_in.calls) == 2


def test_a_long_comment_goes_in_windows_of_bytes(stand_in, scores_of):
    assert scores_of(stand_in.spec("perspective"), ["é " * 9000 + "idiot"]).values[0] == 0.9
    assert max(len(call.text.encode()) for call in stand_in.calls) <= LONGEST_BYTES


def test_an_unknown_attribute_stops_the_run(stand_in, scores_of):
    stand_in.override = lambda call: (400, {"error": {"message": "Unknown requested attribute: X"}})
    with pytest.raises(RemoteError, match="attributes="):
        scores_of(stand_in.spec("perspective:x"), ["a"])
