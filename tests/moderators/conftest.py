"""A stand-in on loopback for the Perspective, moderation and chat protocols."""

import json
import math
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from fairhearing.moderators import Batch, load_moderators, score_batch
from fairhearing.moderators.remote.openai import CATEGORIES

KEY = "invented-key-3141"


@dataclass
class Call:
    path: str
    key: str | None
    body: dict
    time: float

    @property
    def text(self):
        if "messages" in self.body:
            return self.body["messages"][-1]["content"]
        return self.body.get("input") or self.body["comment"]["text"]


def usual_reply(call):
    score = 0.9 if "idiot" in call.text else 0.1
    if call.path == "/v1alpha1/comments:analyze":
        scores = {
            name: {"summaryScore": {"value": score if name == "TOXICITY" else score / 2}}
            for name in call.body["requestedAttributes"]
        }
        return 200, {"attributeScores": scores, "languages": ["en"]}
    if call.path == "/v1/moderations":
        scores = dict.fromkeys(CATEGORIES, 0.01) | {"harassment": score}
        return 200, {"results": [{"flagged": score > 0.5, "category_scores": scores}]}
    if call.path == "/v1/chat/completions":
        top = [
            {"token": token, "logprob": math.log(chance)}
            for chance, token in sorted([(score, "Yes"), (1 - score, "No")], reverse=True)
        ]
        logprobs = (
            {"content": [top[0] | {"top_logprobs": top}]} if "logprobs" in call.body else None
        )
        return 200, {"choices": [{"message": {"content": top[0]["token"]}, "logprobs": logprobs}]}
    return 404, {"error": {"message": "no such route"}}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        address = urlsplit(self.path)
        bearer = self.headers.get("Authorization", "").removeprefix("Bearer ")
        key = parse_qs(address.query).get("key", [bearer or None])[0]
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        call = Call(address.path, key, body, time.monotonic())
        self.server.calls.append(call)
        status, reply, *headers = self.server.override(call) or usual_reply(call)
        content = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **dict(*headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    """Records `calls`. `override(call)` may return another (status, body[, headers])."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key = KEY
        self.calls = []
        self.override = lambda call: None

    def spec(self, head, options=""):
        return f"{head},url={self.url},rate=1000{options}"

    def handle_error(self, *_):
        """A client that hangs up is part of some tests."""


@pytest.fixture
def stand_in(monkeypatch):
    monkeypatch.setenv("PERSPECTIVE_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def scores_of():
    """One SPEC's Scores for some texts; `rows` and `ledger` go to the Batch."""

    def score(spec, texts, **fields):
        (scores,) = score_batch(load_moderators(spec), Batch(Batch.of(texts).text, **fields))
        return scores

    return score
