"""Keys, limits, failures and shutdown, on real servers. Comments and keys are invented."""

import sys

import httpx
import pytest

import fairhearing


def analyze(address, text, key=None):
    body = {"comment": {"text": text}, "requestedAttributes": {"TOXICITY": {}}}
    params = {"key": key} if key else {}
    return httpx.post(f"{address}/v1alpha1/comments:analyze", json=body, params=params, timeout=60)


def toxicity(reply):
    return reply.json()["attributeScores"]["TOXICITY"]["summaryScore"]["value"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_keys_failures_metrics_and_a_clean_log(own_server):
    process, address = own_server("--max-body", 2000, FAIRHEARING_API_KEYS="one, secret-key")
    bearer = {"Authorization": "Bearer one"}

    assert httpx.get(f"{address}/health").json()["status"] == "ok"
    assert analyze(address, "turnip").status_code == 403
    assert "API key not valid" in analyze(address, "turnip", "secret-wrong").text
    assert toxicity(analyze(address, "turnip", "secret-key")) == 0.9
    for route, body in (("moderations", {"input": "turnip"}), ("hearing", {"text": "turnip"})):
        assert httpx.post(f"{address}/v1/{route}", json=body).status_code == 401
        assert (
            '"flagged":true' in httpx.post(f"{address}/v1/{route}", json=body, headers=bearer).text
        )
    part = "--b\n\nPOST /v1alpha1/comments:analyze HTTP/1.1\n\n{}\n--b--"
    mixed = {"Content-Type": "multipart/mixed; boundary=b"}
    assert "HTTP/1.1 403" in httpx.post(f"{address}/batch", content=part, headers=mixed).text

    assert analyze(address, "x" * 2001, "one").status_code == 413
    for text in ("crash secret-comment", "unknown"):
        failed = analyze(address, text, "one")
        assert (failed.status_code, list(failed.json())) == (502, ["error"])

    assert httpx.get(f"{address}/metrics").status_code == 401
    metrics = httpx.get(f"{address}/metrics", headers=bearer).text
    assert 'requests_total{route="/v1alpha1/comments:analyze",status="502"} 2.0' in metrics
    process.terminate()
    log = "".join(process.communicate())
    assert process.returncode == 0
    assert "A moderator failed" in log
    assert "secret" not in log + metrics


def test_a_calibration_carries_the_old_scale_and_threshold_over(own_server, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "judge", raising=False)
    # The old moderator flagged radishes too, which the new one scores below its own threshold.
    olds = {"turnip": 0.9, "radish": 0.8, "carrot": 0.3}
    rows = [{"text": text, "old": old} for text, old in olds.items()] * 40
    out = tmp_path / "calibration.json"
    fairhearing.transfer(rows, old="column:old,threshold=0.7", new="python:judge:judge", out=out)
    process, address = own_server("--calibration", out)
    results = httpx.post(f"{address}/v1/moderations", json={"input": [*olds]}, timeout=60).json()

    assert [each["flagged"] for each in results["results"]] == [True, True, False]
    assert [toxicity(analyze(address, text)) for text in olds] == pytest.approx([*olds.values()])
    process.kill()
    assert "calibration" not in process.communicate()[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--host", "0.0.0.0"], "FAIRHEARING_API_KEYS"),
        (["--public-url", "https://moderation.example"], "FAIRHEARING_API_KEYS"),
        (["-m", "column:score"], "only a text"),
        (["--calibration", __file__], "not a calibration"),
    ],
)
def test_it_refuses_to_start_badly(cli, monkeypatch, arguments, cause):
    monkeypatch.delenv("FAIRHEARING_API_KEYS", raising=False)
    outcome = cli("serve", "--port", 0, *arguments)

    assert outcome.code == 2
    assert cause in outcome.err
