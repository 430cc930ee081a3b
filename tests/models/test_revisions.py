"""A model never changes under its user."""

import pytest

from fairhearing.errors import InputError
from fairhearing.models.releases import LATEST, RELEASES, release_of
from fairhearing.moderators import Batch, load_moderators
from fairhearing.moderators.revisions import pinned_options

TEXTS = [
    'My dad always said "you people are lazy idiots." He was right.',
    "A man on the tram told me that women cannot drive.",
    "The bus was late again today. " * 50 + "You are an 1d10t.",
]
#: The fingerprints and scores that the first release gave.
FIRST = {
    "toxicity": ("870abebbcb6fd126-2", [0.2122, 0.0388, 0.0606]),
    "acts:small": ("f70dc5a1a1e692f9-2", [0.1293, 0.0886, 0.1391]),
    "acts": ("fa3a06e671ab8cbd-2", [0.0328, 0.0362, 0.0438]),
}


@pytest.mark.parametrize("spec", FIRST)
def test_the_first_revision_scores_as_it_did_when_released(spec):
    fingerprint, scores = FIRST[spec]
    [first] = load_moderators(f"{spec},revision=1")
    assert first.identity["model"] == fingerprint
    # ONNX Runtime's versions round differently.
    assert first.score(Batch.of(TEXTS)).values == pytest.approx(scores, abs=0.04)


@pytest.mark.parametrize("revision", range(1, LATEST + 1))
@pytest.mark.parametrize("spec", ["toxicity:insult", "acts", "panel:tcc,spare=recalls:small"])
def test_a_stored_identity_leads_back_to_its_weights(spec, revision):
    [stored] = load_moderators(f"{spec},revision={revision}")
    pins = ",".join(f"{name}={value}" for name, value in pinned_options(stored.identity).items())
    [again] = load_moderators(f"{spec},{pins}")
    assert again.identity == stored.identity


def test_each_release_has_weights_of_its_own():
    assert len({each.fingerprint for each in RELEASES}) == len(RELEASES)
    assert release_of("toxicity:small").revision == LATEST


@pytest.mark.parametrize(
    ("spec", "cure"),
    [("toxicity,model=large,revision=1", "Choose 2"), ("acts,revision=99", "upgrade")],
)
def test_a_revision_that_never_was_is_refused(spec, cure):
    with pytest.raises(InputError, match=cure):
        load_moderators(spec)
