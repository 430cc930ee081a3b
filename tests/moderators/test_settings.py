"""The server's settings file, as people write it."""

import pytest

from fairhearing.errors import InputError
from fairhearing.moderators.settings import read_settings, write_settings

FORUM = '# Ours.\nformat = 1\n\n[discourse]\nurl = "https://forum.example"  # Behind the proxy.\n'


def test_writing_makes_a_file_or_keeps_its_forums_and_comments(tmp_path):
    new, old = tmp_path / "new.toml", tmp_path / "old.toml"
    old.write_text(FORUM)
    specs = ['words:C:\\lists\\"bad".txt,threshold=0.62', "toxicity"]
    for path in (new, old):
        write_settings(path, specs)
        assert read_settings(path).moderators == specs

    assert set(FORUM.splitlines()) <= set(old.read_text().splitlines())


def test_another_file_is_not_overwritten(tmp_path):
    path = tmp_path / "pyproject.toml"
    path.write_text("[project]\n")
    with pytest.raises(InputError, match="not a settings file"):
        write_settings(path, ["toxicity"])
    assert path.read_text() == "[project]\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_notepad_reads_the_same(tmp_path, encoding):
    (tmp_path / "a.toml").write_text(FORUM, encoding, newline="\r\n")
    (tmp_path / "b.toml").write_text(FORUM)

    assert read_settings(tmp_path / "a.toml") == read_settings(tmp_path / "b.toml")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (FORUM + 'api_key = "hunter2"', "environment variables"),
        (FORUM.replace("https://", "https://me:hunter2@"), "no password"),
        (FORUM.replace("https://", ""), "discourse.url"),
        (FORUM.replace("url", "uri"), "Did you mean 'url'"),
        (FORUM + "dry_run = true", "above the first section"),
        (FORUM.replace("= 1", "= 2"), "Upgrade"),
        ("format = 1\nlog_days = 0", "log_days"),
        ("format = 1\nmoderators = [toxicity]", "line 2"),
    ],
)
def test_a_fault_is_named_and_no_secret_repeated(tmp_path, content, cause):
    (tmp_path / "settings.toml").write_text(content)
    with pytest.raises(InputError, match=cause) as raised:
        read_settings(tmp_path / "settings.toml")
    assert "hunter2" not in str(raised.value)


def test_a_new_pick_leaves_the_model_for_other_languages(tmp_path):
    path, others = tmp_path / "fairhearing.toml", "toxicity,model=multilingual"
    write_settings(path, ["toxicity", "panel:civil", others])
    write_settings(path, ["panel:tcc"])
    assert read_settings(path).moderators == ["panel:tcc", others]

    write_settings(path, [f"{others},threshold=0.7"])
    assert read_settings(path).moderators == [f"{others},threshold=0.7"]
