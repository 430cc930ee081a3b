"""The manual's examples run, its links lead somewhere, and its reference matches the source."""

import json
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
CARDS = sorted(
    path for top in ("src", "recipes", "examples") for path in (ROOT / top).rglob("*.md")
)
EXAMPLE = re.compile(r"^```(console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def named(pages):
    return pytest.mark.parametrize("page", pages, ids=[str(p.relative_to(ROOT)) for p in pages])


@pytest.fixture
def scratch(tmp_path, monkeypatch, examples):
    """A reader's working folder, which holds a copy of `examples`."""
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@named([page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))])
def test_the_examples_run(page, cli, scratch):
    variables = {}
    for kind, code in EXAMPLE.findall(page.read_text("utf-8")):
        if kind == "python":
            exec(compile(code, str(page), "exec"), variables)
            continue
        for line in re.findall(r"^\$ (.*)", code.replace("\\\n", " "), re.MULTILINE):
            command, _, expected = line.partition("# exits ")
            program, *words = shlex.split(command, comments=True)
            if program == "fairhearing" and not {"|", "<", ">", "2>", "&&"} & set(words):
                outcome = cli(*words)
                status, message = outcome.code, outcome.err
            else:
                done = subprocess.run(command, shell=True, capture_output=True)
                status, message = done.returncode, done.stderr
            assert status == int(expected or 0), f"{command}\n{message}"


def test_the_notebook_runs(scratch, monkeypatch):
    monkeypatch.chdir("examples")
    variables = {}
    for cell in json.loads(Path("audit.ipynb").read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), variables)

    assert "fleiss_kappa" in variables["result"]._repr_html_()


@named(PAGES + CARDS)
def test_links_lead_somewhere(page):
    broken = []
    for path, anchor in LINK.findall(page.read_text("utf-8")):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")

    assert broken == []


def test_the_reference_matches_the_source():
    folder = ROOT / "docs" / "reference"
    for name, page in runpy.run_path(str(folder / "build.py"))["PAGES"].items():
        assert (folder / name).read_text("utf-8") == page(), "run `make reference`"
