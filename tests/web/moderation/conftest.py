import os
import re
import runpy
import time
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

# An invented moderator, whose faults a comment can call up.
JUDGE = """
def judge(texts):
    if texts == ["crash secret-comment"]:
        raise RuntimeError(texts[0])
    return [{"unknown": None, "turnip": 0.9, "radish": 0.3}.get(text, 0.1) for text in texts]
"""


def start(spawn, *arguments, **variables):
    process = spawn("serve", "--port", 0, *arguments, env=os.environ | variables)
    announced = re.search(r"http://\S+", process.stdout.readline())
    assert announced, process.stderr.read()
    return process, announced[0]


@pytest.fixture(scope="session")
def server(spawn_for_long):
    """The address of a server started with no options."""
    return start(spawn_for_long)[1]


@pytest.fixture
def own_server(spawn, tmp_path):
    """Starts a server with the invented moderator, and gives its process and address."""
    (tmp_path / "judge.py").write_text(JUDGE)

    def started(*arguments, **variables):
        paths = filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")])
        variables["PYTHONPATH"] = os.pathsep.join(paths)
        return start(spawn, "-m", "python:judge:judge,name=own", *arguments, **variables)

    return started


@pytest.fixture(scope="session")
def start_server():
    return start


@pytest.fixture(scope="session")
def mock_forums():
    """The names that `mock_forums.py` defines."""
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("mock_forums.py"))))


@pytest.fixture(scope="session")
def eventually():
    """Waits until a function returns something true, and gives that."""

    def wait(function):
        deadline = time.monotonic() + 120
        while not (outcome := function()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.1)
        return outcome

    return wait


@pytest.fixture(scope="session")
def metric():
    """The sum of a server's samples of one name that have some labels."""

    def total(address, name, **labels):
        text = httpx.get(f"{address}/metrics?key=key", timeout=60).text
        return sum(
            sample.value
            for family in text_string_to_metric_families(text)
            for sample in family.samples
            if sample.name == f"fairhearing_{name}" and labels.items() <= sample.labels.items()
        )

    return total
