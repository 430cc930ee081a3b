"""A study served on loopback. Every text here is invented."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

import pytest

from fairhearing.api.study import export_study, init_study
from fairhearing.study.store import open_study
from fairhearing.web.common import background_server
from fairhearing.web.study import study_app


@dataclass
class Served:
    folder: Path
    address: str
    token: str

    def export(self):
        return export_study(self.folder, participant_ids=True)


@pytest.fixture
def animation_speed(page):
    """Sets how fast time passes for a new page's half second of ignoring taps."""
    devtools = page.context.new_cdp_session(page)
    devtools.send("Animation.enable")
    return lambda rate: devtools.send("Animation.setPlaybackRate", {"playbackRate": rate})


@pytest.fixture
def hurried(animation_speed):
    animation_speed(1000)


@pytest.fixture
def serve(tmp_path):
    """Serve a template on `texts`, after replacing each key of `edits` in it by its value."""
    with contextlib.ExitStack() as stack:

        def start(texts=("First", "Second"), template="vicarious", edits=None):
            folder, token = tmp_path / "study", "a token for this test"
            init_study(list(texts), out=folder, template=template)
            design = (folder / "study.toml").read_text(encoding="utf-8")
            for old, new in (edits or {}).items():
                assert old in design
                design = design.replace(old, new)
            (folder / "study.toml").write_text(design, encoding="utf-8")
            app = study_app(stack.enter_context(open_study(folder)), token=token)
            return Served(folder, stack.enter_context(background_server(app)), token)

        yield start
