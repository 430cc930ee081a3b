"""Real servers, driven by stand-ins for the forums. All posts, keys and secrets are invented."""

import signal
import sys
from functools import partial
from types import SimpleNamespace

import httpx
import pytest

from fairhearing.runs.log import open_log

RUDE, KIND = "You are a stupid idiot.", "Thanks, that helped a lot."
FINNISH = "Kaupungin ehdotus ei ole kovin hyvä, koska asukkailta ei ole kysytty mitään."
SETTINGS = """
format = 1
moderators = ["toxicity,spare=recalls:small", "words:{folder}/words.txt,name=candidate"]
drop_unknown_attributes = true
log = "log"

[coral]
timeout = 60
withhold = true

[discourse]
url = "{discourse}"

[mastodon]
url = "{mastodon}"
flag_unscored = true
flag_quoted_abuse = true
"""

each_forum = pytest.mark.parametrize("name", ["discourse", "mastodon"])


def make_site(folder, mock_forums, start_server, spawn):
    with mock_forums.MockDiscourse() as discourse, mock_forums.MockMastodon() as mastodon:
        (folder / "words.txt").write_text("thanks")
        settings = folder / "fairhearing.toml"
        urls = {"discourse": discourse.url, "mastodon": mastodon.url}
        settings.write_text(SETTINGS.format(folder=folder.as_posix(), **urls))
        environment = mock_forums.ENVIRONMENT | {"FAIRHEARING_API_KEYS": "key"}
        site = SimpleNamespace(
            folder=folder,
            settings=settings,
            environment=environment,
            forums={"discourse": discourse, "mastodon": mastodon},
        )

        def start(*arguments):
            site.process, site.address = start_server(
                spawn, "--settings", settings, "--timeout", 60, *arguments, **environment
            )

        site.start = start
        yield site


@pytest.fixture(scope="module")
def site(tmp_path_factory, mock_forums, start_server, spawn_for_long):
    """A running server that has all three forums."""
    for site in make_site(
        tmp_path_factory.mktemp("site"), mock_forums, start_server, spawn_for_long
    ):
        site.start()
        yield site
        site.process.kill()


@pytest.fixture
def own_site(tmp_path, mock_forums, start_server, spawn):
    yield from make_site(tmp_path, mock_forums, start_server, spawn)


@pytest.fixture
def drained(eventually, metric):
    return lambda site: eventually(lambda: metric(site.address, "outbox_length") == 0)


def test_corals_phase_gets_a_flag_or_no_opinion(site, mock_forums):
    while_secrets_rotate = {"others": f"sha256={'0' * 64},"}
    rude = mock_forums.coral_phase(site.address, f"<b>Ä</b> {RUDE}", **while_secrets_rotate)

    assert rude.json() == {
        "status": "SYSTEM_WITHHELD",
        "actions": [{"actionType": "FLAG", "reason": "COMMENT_DETECTED_TOXIC"}],
    }
    assert mock_forums.coral_phase(site.address, KIND).status_code == 204
    assert mock_forums.coral_phase(site.address, RUDE, secret="wrong").status_code == 401


@each_forum
def test_a_flag_names_its_sentence_and_comes_once(site, drained, name):
    forum, text = site.forums[name], f"I read <em>all</em> of it. {RUDE}"
    for post, html, edit in [
        (1, text, False),
        (1, text, False),
        (1, f"{text} Goodbye.", True),
        (2, KIND, False),
        (3, KIND, False),
        (3, RUDE, True),
    ]:
        assert forum.announce(site.address, post, html, edit=edit).status_code == 200
    drained(site)
    (note,) = forum.notes(1)

    assert RUDE in note and "insult" in note and "I read" not in note
    assert [len(forum.notes(post)) for post in (2, 3)] == [0, 1]


@each_forum
def test_private_and_unsigned_posts_are_left_alone(site, drained, metric, name):
    forum, before = site.forums[name], metric(site.address, "comments_total", moderator="toxicity")

    assert forum.announce(site.address, 11, RUDE, private=True).status_code == 200
    assert forum.announce(site.address, 12, RUDE, secret="wrong").status_code == 401
    assert httpx.post(f"{site.address}/forums/{name}", json={}).status_code == 401
    drained(site)
    assert metric(site.address, "comments_total", moderator="toxicity") == before
    assert metric(site.address, "refusals_total", source=name, reason="signature") == 2


def test_a_title_and_a_content_warning_are_read(site, drained):
    discourse, mastodon = site.forums.values()
    discourse.announce(site.address, 21, "See above", post_number=1, topic_title=RUDE)
    mastodon.announce(site.address, 21, "See above", spoiler_text=RUDE)
    drained(site)

    assert [RUDE in note for note in discourse.notes(21) + mastodon.notes(21)] == [True, True]


def test_an_unread_language_is_counted_and_flagged_if_asked(site, drained, metric, mock_forums):
    discourse, mastodon = site.forums.values()
    discourse.announce(site.address, 31, FINNISH)
    mastodon.announce(site.address, 31, FINNISH)
    assert mock_forums.coral_phase(site.address, FINNISH).status_code == 204
    drained(site)

    assert metric(site.address, "refusals_total", reason="language") == 3
    assert discourse.notes(31) == []
    assert "could not score" in mastodon.notes(31)[0]


def test_a_passed_post_that_quotes_abuse_is_flagged_if_asked(site, drained):
    story = 'My boss called me "a stupid idiot" in front of everyone, and I cried all the way home.'
    for forum in site.forums.values():
        forum.announce(site.address, 35, story)
    drained(site)
    discourse, mastodon = site.forums.values()

    assert discourse.notes(35) == []
    assert "quotes or recounts abuse" in mastodon.notes(35)[0]


@each_forum
def test_a_deleted_post_holds_no_other_flag_up(site, drained, metric, name):
    forum = site.forums[name]
    forum.deleted.add(41)
    for post in (41, 42):
        forum.announce(site.address, post, RUDE)
    drained(site)

    assert len(forum.notes(42)) == 1
    assert metric(site.address, "deliveries_total", forum=name, outcome="given_up") == 1


def test_the_operator_can_have_a_bots_unknown_attributes_dropped(site):
    def ask(*names):
        body = {"comment": {"text": KIND}, "requestedAttributes": {name: {} for name in names}}
        url = f"{site.address}/v1alpha1/comments:analyze?key=key"
        return httpx.post(url, json=body, timeout=60)

    assert list(ask("SPAM", "TOXICITY", "FLIRTATION").json()["attributeScores"]) == ["TOXICITY"]
    assert ask("SPAM").status_code == 400


def test_the_log_has_the_shadows_scores_and_honours_do_not_store(
    site, eventually, metric, cli, tmp_path
):
    for text, fields in [("Thanks, in confidence.", {"doNotStore": True}), ("Thanks, all.", {})]:
        body = {"comment": {"text": text}, "requestedAttributes": {"TOXICITY": {}}, **fields}
        body["context"] = {"entries": [{"text": "Here is the link."}]}
        httpx.post(f"{site.address}/v1alpha1/comments:analyze?key=key", json=body, timeout=60)
    folder = site.folder / "log"
    eventually(lambda: any(b"Thanks, all." in path.read_bytes() for path in folder.iterdir()))
    rows = {row["text"]: row for row in open_log(folder).table.records()}
    row = rows["Thanks, all."]

    assert "Thanks, in confidence." not in rows
    assert (row["parent_text"], row["moderator"]) == ("Here is the link.", "toxicity")
    assert (row["flagged"], row["score.candidate"]) == (False, 1)
    assert row["revision.toxicity"]
    for role, name in (("live", "toxicity"), ("shadow", "candidate")):
        total = partial(metric, site.address, "comments_total", role=role)
        assert total() == total(moderator=name) > 0

    audit = cli("audit", folder, "--no-recalls", "--out", tmp_path / "run", "--json").json
    assert {each["name"] for each in audit["moderators"]} == {"toxicity", "candidate"}


def test_check_passes_a_sound_site_and_names_each_fault(site, cli, monkeypatch, mock_forums):
    def faults(url=site.address, **variables):
        for name, value in (site.environment | variables).items():
            monkeypatch.setenv(name, value)
        outcome = cli("check", url, "--settings", site.settings, "--json")
        assert outcome.code == (not outcome.json["ok"])
        return {each["name"]: each["detail"] for each in outcome.json["checks"] if not each["ok"]}

    # The filter's fault is a matter of speed, which a busy machine may lack.
    assert faults().keys() <= {"Coral's toxic comment filter"}
    wrong = faults(
        FAIRHEARING_API_KEYS="other",
        FAIRHEARING_CORAL_SECRET="other",
        FAIRHEARING_DISCOURSE_KEY="other",
        FAIRHEARING_MASTODON_SECRET="other",
    )
    assert "FAIRHEARING_API_KEYS" in wrong["Key"]
    assert "FAIRHEARING_CORAL_SECRET" in wrong["Coral's moderation phase"]
    assert "FAIRHEARING_DISCOURSE_KEY" in wrong["Discourse's API"]
    assert "FAIRHEARING_MASTODON_SECRET" in wrong["Mastodon's webhook"]
    assert "without a path" in faults(f"{site.address}/v1alpha1")["Server"]

    for post in range(51, 56):
        site.forums["discourse"].announce(site.address, post, KIND, secret="the forum's own")
    assert "FAIRHEARING_DISCOURSE_SECRET" in faults()["Discourse's traffic"]

    monkeypatch.setattr("fairhearing.web.moderation.checking.CORAL", SimpleNamespace(patience=1e-6))
    assert "pass unchecked" in faults()["Coral's toxic comment filter"]


def test_a_second_server_cannot_share_the_outbox(site, cli, monkeypatch):
    assert "FAIRHEARING_CORAL_SECRET is not set" in cli("serve", "--settings", site.settings).err
    for name, value in site.environment.items():
        monkeypatch.setenv(name, value)
    assert "Another server" in cli("serve", "--settings", site.settings).err


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_each_flag_arrives_once_through_an_outage_and_a_kill(
    own_site, eventually, metric, drained, mock_forums
):
    site, posts = own_site, range(100, 115)
    site.start()
    for forum in site.forums.values():
        forum.down = True
        for post in [*posts, *posts[:3]]:
            forum.announce(site.address, post, RUDE)
        eventually(lambda forum=forum: metric(site.address, "deliveries_total", forum=forum.name))

    def lose_the_reply_to_the_twelfth(forum):
        """The worst moment: the forum has the flag, and the server does not know."""
        forum.down = len(forum.flags) == 12
        return forum.down

    for forum in site.forums.values():
        forum.after_flag = lambda forum=forum: lose_the_reply_to_the_twelfth(forum)
        forum.down = False
    eventually(lambda: all(forum.down for forum in site.forums.values()))
    site.process.kill()
    site.process.wait()
    for forum in site.forums.values():
        forum.down = False
    site.start()
    for forum in site.forums.values():
        forum.announce(site.address, posts[0], RUDE)
    drained(site)

    for forum in site.forums.values():
        assert sorted(post for post, *_ in forum.flags) == list(posts)
    site.process.send_signal(signal.SIGTERM)
    said = "".join(site.process.communicate())
    assert site.process.returncode == 0
    assert not any(word in said for word in ("Traceback", mock_forums.KEY, RUDE))
    assert RUDE.encode() not in (site.folder / "outbox.db").read_bytes()


def test_a_dry_run_flags_nothing_and_says_what_it_would(own_site, drained, metric, mock_forums):
    site = own_site
    site.settings.write_text(site.settings.read_text() + "private = true\n")
    site.start("--dry-run")
    discourse, mastodon = site.forums.values()
    discourse.announce(site.address, 1, RUDE)
    discourse.announce(site.address, 2, FINNISH)
    mastodon.announce(site.address, 3, f"Between us: {RUDE}", private=True)

    assert mock_forums.coral_phase(site.address, RUDE).status_code == 204
    drained(site)
    assert metric(site.address, "flags_total", moderator="toxicity") == 3
    site.process.terminate()
    said = site.process.communicate()[1]
    assert discourse.flags == mastodon.flags == []
    assert "post 3 from Mastodon would be flagged" in said
    assert "post 2 from Discourse has no score" in said
    assert not any(b"Between us" in path.read_bytes() for path in site.folder.glob("log/*"))
