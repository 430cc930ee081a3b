"""What a server of each format left on disk still opens."""

import shutil
import tomllib
from pathlib import Path

from fairhearing.moderators.settings import read_settings
from fairhearing.runs.log import open_log
from fairhearing.web.moderation.forums.outbox import Outbox
from fairhearing.web.moderation.forums.webhook import Flag, Post

STORED = Path(__file__).parent / "stored"


def test_stored_settings_open_whole():
    path = STORED / "settings-1" / "fairhearing.toml"
    stored, settings = tomllib.loads(path.read_text("utf-8")), read_settings(path)

    assert settings.model_fields_set == stored.keys() - {"format"}
    assert settings.moderators == stored["moderators"]
    assert settings.outbox == path.parent / "state" / "outbox.db"
    assert (settings.coral.timeout, settings.discourse.username) == (0.5, "flagger")


def test_a_stored_log_opens_whole():
    log = open_log(STORED / "log-1")
    rows = log.table.read()

    assert [(each.name, each.threshold, each.traits.spec) for each in log.moderators] == [
        ("live", 0.6, "words:list.txt"),
        ("candidate", 0.5, None),
    ]
    assert rows["text"].to_list() == ["You turnip.", "Grüße\naus Köln"]
    assert rows["score.live"].to_list() == [0.9, None]
    assert rows["flagged"].to_list() == [True, None]


def test_a_stored_outbox_keeps_its_posts_and_flags(tmp_path):
    outbox = Outbox(Path(shutil.copy(STORED / "outbox-1" / "outbox.db", tmp_path)))
    post, flag = outbox.take("mastodon", "post"), outbox.take("discourse", "flag")
    repeated = not outbox.add("discourse", "flag", ("41", "You turnip."), {})
    outbox.close()

    assert Post(**post.content) == Post("12", "Hello", "90", private=False, language="en")
    assert Flag(**flag.content) == Flag("41", "7", "It is rude:", "You turnip.")
    assert (flag.tries, repeated) == (1, True)
