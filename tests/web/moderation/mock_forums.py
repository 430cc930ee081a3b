"""Stand-ins for Discourse, Mastodon and Coral on loopback, written from their protocols.

They share no code with the server. Every name, key and post is invented.
"""

import hashlib
import hmac
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import httpx

SECRET, KEY = "a-shared-secret", "a-forum-key"
ENVIRONMENT = {
    **{f"FAIRHEARING_{forum}_SECRET": SECRET for forum in ("CORAL", "DISCOURSE", "MASTODON")},
    **{f"FAIRHEARING_{forum}_KEY": KEY for forum in ("DISCOURSE", "MASTODON")},
}

_client = httpx.Client(timeout=60)


def signed_post(url, header, message, secret=SECRET, others="", headers=None):
    # Spaced and unescaped, so that a signature over the parsed body would not match.
    body = json.dumps(message, indent=1, ensure_ascii=False).encode()
    digest = hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
    headers = {"Content-Type": "application/json", header: f"{others}sha256={digest}"} | (
        headers or {}
    )
    return _client.post(url, content=body, headers=headers)


def coral_phase(server, body, **signing):
    message = {
        "action": "NEW",
        "comment": {"body": f"<div>{body}<br></div>", "parentID": None},
        "author": {"id": "a1", "role": "COMMENTER"},
        "story": {"id": "s1", "url": "https://news.example/story"},
        "site": {"id": "n1"},
        "tenantID": "t1",
        "tenantDomain": "news.example",
    }
    return signed_post(f"{server}/forums/coral", "X-Coral-Signature", message, **signing)


class MockForum:
    """An API that records every flag that it is sent, even one that it already has."""

    def __init__(self):
        #: Each flag as its post's id, its note and its author or topic.
        self.flags = []
        self.down = False
        self.deleted = set()
        #: Called once a flag is stored. If it returns true, the reply is never sent.
        self.after_flag = lambda: False
        forum = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url = urlsplit(self.path)
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                if forum.down:
                    status, reply = 503, {}
                elif not forum.admits(self.headers):
                    status, reply = 403, {"error": "This action is not allowed"}
                elif (self.command, url.path) == ("GET", forum.queue_path):
                    status, reply = 200, forum.queue(dict(parse_qsl(url.query)))
                elif (self.command, url.path) != ("POST", forum.flag_path):
                    status, reply = 404, {}
                elif (flag := forum.read_flag(json.loads(body)))[0] in forum.deleted:
                    status, reply = 404, {"error": "Record not found"}
                else:
                    forum.flags.append(flag)
                    if forum.after_flag():
                        return
                    status, reply = 200, {}
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps(reply).encode())

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def notes(self, post):
        return [note for own, note, _ in self.flags if own == post]


class MockDiscourse(MockForum):
    name, flag_path, queue_path = "discourse", "/post_actions.json", "/review.json"

    def announce(self, server, post, html, *, edit=False, private=False, secret=SECRET, **fields):
        message = {
            "id": post,
            "topic_id": 7,
            "post_number": 2,
            "post_type": 1,
            "username": "ann",
            "cooked": f"<p>{html}</p>",
            "raw": html,
            "topic_title": "The new bus lane",
            "topic_archetype": "private_message" if private else "regular",
            "deleted_at": None,
        }
        headers = {
            "X-Discourse-Event-Type": "post",
            "X-Discourse-Event": "post_edited" if edit else "post_created",
            # Nothing may ever be sent to an address that a request names.
            "X-Discourse-Instance": f"{self.url}/elsewhere",
        }
        url, header = f"{server}/forums/discourse", "X-Discourse-Event-Signature"
        return signed_post(url, header, {"post": message | fields}, secret, headers=headers)

    def admits(self, headers):
        return (headers["Api-Key"], headers["Api-Username"]) == (KEY, "system")

    def read_flag(self, action):
        assert action["post_action_type_id"] == 7
        return action["id"], action["message"], 7

    def queue(self, query):
        offset = int(query.get("offset", 0))
        page = [{"post_id": post} for post, *_ in self.flags[offset : offset + 10]]
        more = {"load_more_reviewables": f"/review?offset={offset + 10}"}
        return {"reviewables": page, "meta": more if offset + 10 < len(self.flags) else {}}


class MockMastodon(MockForum):
    name, flag_path, queue_path = "mastodon", "/api/v1/reports", "/api/v1/admin/reports"

    def announce(self, server, post, html, *, edit=False, private=False, secret=SECRET, **fields):
        status = {
            "id": str(post),
            "content": f"<p>{html}</p>",
            "spoiler_text": "",
            "visibility": "direct" if private else "public",
            "language": "de",
            "in_reply_to_id": None,
            "account": {"id": f"9{post % 10}"},
        }
        event = "status.updated" if edit else "status.created"
        message = {"event": event, "created_at": "2026-12-01T10:00:00Z", "object": status | fields}
        return signed_post(f"{server}/forums/mastodon", "X-Hub-Signature", message, secret)

    def admits(self, headers):
        return headers["Authorization"] == f"Bearer {KEY}"

    def read_flag(self, report):
        (post,) = map(int, report["status_ids"])
        assert report["account_id"] == f"9{post % 10}"
        assert len(report["comment"]) <= 1000 and not report["forward"]
        return post, report["comment"], report["account_id"]

    def queue(self, query):
        return [
            {"comment": note, "statuses": [{"id": str(post)}]}
            for post, note, account in reversed(self.flags)
            if query.get("target_account_id") in (None, account)
        ][: int(query.get("limit", 100))]
