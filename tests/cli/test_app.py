"""What holds for the program as a whole."""

import os
import socket
import subprocess
import sys

import pytest

import fairhearing


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "fairhearing", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    assert "audit" in done.stdout
    assert "typer" in imported
    assert not imported & {"numpy", "polars", "httpx", "fastapi", "jinja2", "rich.console"}


def test_version(cli):
    assert cli("--version").out == f"fairhearing {fairhearing.__version__}\n"


def test_the_shell_completes_commands_and_options(spawn):
    def complete(*words):
        variables = {
            "_FAIRHEARING_COMPLETE": "complete_bash",
            "COMP_WORDS": " ".join(["fairhearing", *words]),
            "COMP_CWORD": str(len(words)),
        }
        return spawn(env=os.environ | variables).communicate()[0].split()

    assert complete("aud") == ["audit"]
    assert complete("audit", "--no-") == ["--no-recalls", "--no-text"]


@pytest.mark.parametrize(
    ("content", "arguments", "cause"),
    [
        (None, [], "comments.csv"),
        ("", [], "is empty"),
        ("text\n[removed]\n", ["-m", "column:text"], "no comment to audit"),
        ("id,text\n1,hi\n", ["--text", "body"], "Its columns are 'id', 'text'"),
        ("id,text\n1,hi\n", ["--by", "forum"], "no column 'forum'"),
        ("id,text\n1,hi\n", ["-m", "column:score"], "no column 'score'"),
        ("id,text\n1,hi\n", ["-m", "pannel"], "panel"),
    ],
)
def test_bad_input_gets_one_message(cli, tmp_path, content, arguments, cause):
    if content is not None:
        (tmp_path / "comments.csv").write_text(content)
    file, out = tmp_path / "comments.csv", tmp_path / "run"
    outcome = cli("audit", file, *arguments, "--no-recalls", "--out", out)

    assert (outcome.code, outcome.out) == (2, "")
    assert cause in outcome.err
    assert outcome.err.count("\n") == 1


def test_a_first_run_with_no_network_names_the_cure(spawn, examples, tmp_path):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        variables = {
            "HF_ENDPOINT": f"http://127.0.0.1:{unanswered.getsockname()[1]}",
            "HF_HOME": str(tmp_path / "hub"),
            "FAIRHEARING_CACHE": str(tmp_path / "cache"),
        }
        arguments = ("audit", examples / "comments.csv", "--out", tmp_path / "run")
        process = spawn(*arguments, env=os.environ | variables)
        message = process.communicate()[1]

    assert process.returncode == 2
    assert "fairhearing fetch" in message
    assert "Traceback" not in message


@pytest.mark.parametrize("out", ["-", "scores.csv"])
def test_a_closed_pipe_ends_with_one_message(spawn, recorded, out):
    process = spawn("score", recorded, "-m", "column:a,name=new", "--out", out, cwd=recorded.parent)
    process.stdout.close()

    assert process.wait() == 141
    assert process.stderr.read() == "Stopped: the program reading the output closed it.\n"


def test_functions_keep_their_names_after_their_packages_load():
    import fairhearing.analysis.audit.noise

    assert fairhearing.audit.__module__ == "fairhearing.api.audit"
