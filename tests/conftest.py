"""Fixtures for every test: the command line, the public data sets, and Chromium."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import numpy as np
import polars as pl
import pytest
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

from fairhearing.cli.app import build_app

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(autouse=True)
def own_answers(tmp_path_factory, monkeypatch):
    """Keeps the remote answers that would go to the user's cache apart for each test."""
    monkeypatch.setenv("FAIRHEARING_ANSWERS", str(tmp_path_factory.getbasetemp() / uuid4().hex))


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(scope="session")
def cli():
    """Run a command in this process: `cli("agree", path, "--json").json`."""
    app = build_app()

    def run(*arguments, stdin=None):
        result = CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False)
        return Outcome(result.exit_code, result.stdout, result.stderr)

    return run


def _spawner():
    """Start a command as a real process, for servers, signals and pipes. Ends it afterwards."""
    started = []

    def start(*arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        command = [sys.executable, "-m", "fairhearing", *map(str, arguments)]
        started.append(subprocess.Popen(command, **pipes | options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


spawn = pytest.fixture(_spawner, name="spawn")
spawn_for_long = pytest.fixture(_spawner, name="spawn_for_long", scope="session")


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, which the repository does not hold."""
    if not os.environ.get("FAIRHEARING_DATA"):
        pytest.skip("set FAIRHEARING_DATA to the folder of public data sets")
    return Path(os.environ["FAIRHEARING_DATA"])


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    path = os.environ.get("FAIRHEARING_CHROMIUM") or next(
        filter(None, map(shutil.which, names)), ""
    )
    if not path:
        pytest.skip("install Chromium, or set FAIRHEARING_CHROMIUM to its path")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A new tab. An uncaught script error in it fails the test."""
    context = browser.new_context()
    tab = context.new_page()
    errors = []
    tab.on("pageerror", lambda error: errors.append(error))
    yield tab
    context.close()
    assert not errors


@pytest.fixture(scope="session")
def violations():
    """The accessibility rules that a tab's page breaks, by axe-core."""
    from axe_playwright_python.sync_playwright import Axe

    def check(tab):
        found = Axe().run(tab).response["violations"]
        return [(rule["id"], rule["nodes"][0]["html"][:200]) for rule in found]

    return check


@pytest.fixture
def recorded(tmp_path):
    """A CSV of 2,500 invented comments, with the scores of three judges and a label."""
    random = np.random.default_rng(0)
    harm = random.normal(size=2500)
    scores = {
        name: (1 / (1 + np.exp(lenience - harm - random.normal(0, noise, len(harm))))).round(4)
        for name, lenience, noise in (("a", 1, 0.4), ("b", 0.5, 0.4), ("c", 1, 2))
    }
    frame = pl.DataFrame(
        {
            "text": [f"comment {n} on {'guns' if n % 5 == 0 else 'buses'}" for n in range(2500)],
            "forum": random.choice(["news", "games"], len(harm)),
            **scores,
            "label": np.where(harm > 1, "yes", "no"),
        }
    )
    frame.write_csv(tmp_path / "recorded.csv")
    return tmp_path / "recorded.csv"
