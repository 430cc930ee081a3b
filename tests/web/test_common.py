import asyncio
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from fastapi import Request

from fairhearing.errors import InputError
from fairhearing.web.common import background_server, new_app, run_server


@pytest.fixture(scope="module")
def client():
    app = new_app(max_body=1000)

    @app.post("/length")
    async def length(request: Request):
        return len(await request.body())

    with background_server(app) as address, httpx.Client(base_url=address) as client:
        yield client


def test_a_body_at_the_limit_is_read(client):
    assert client.post("/length", content=b"x" * 1000).json() == 1000


@pytest.mark.parametrize("body", [b"x" * 1001, [b"x" * 600] * 2], ids=["declared", "chunked"])
def test_a_body_over_the_limit_is_refused(client, body):
    assert client.post("/length", content=body).status_code == 413


@pytest.mark.parametrize("path", ["/style.css", "/absent"])
def test_replies_carry_the_security_headers(client, path):
    headers = client.get(path).headers
    assert "default-src 'none'" in headers["content-security-policy"]
    assert "unsafe" not in headers["content-security-policy"]
    assert headers["x-content-type-options"] == "nosniff"


def test_loopback_answers_only_to_its_own_names(client):
    assert client.post("/length", headers={"host": "localhost:1"}).status_code == 200
    assert client.post("/length", headers={"host": "example.org"}).status_code == 400


def test_another_site_cannot_post(client):
    assert client.post("/length", headers={"sec-fetch-site": "cross-site"}).status_code == 403
    assert client.post("/length", headers={"sec-fetch-site": "same-origin"}).status_code == 200


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match=f"Port {port} is in use"):
            run_server(new_app(max_body=1), port=port)


def test_an_impossible_port_is_refused():
    with pytest.raises(InputError, match="70000"):
        run_server(new_app(max_body=1), port=70000)


@pytest.mark.skipif(sys.platform == "win32", reason="SIGINT cannot be sent to one process")
def test_it_prints_its_address_logs_no_request_and_stops_quietly():
    program = (
        "import logging; from fairhearing.web.common import new_app, run_server; "
        "logging.basicConfig(level='INFO'); run_server(new_app(max_body=1))"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as server:
        try:
            address = server.stdout.readline().split()[-1]
            assert httpx.get(f"{address}/absent?key=secret").status_code == 404
        finally:
            server.send_signal(signal.SIGINT)
        assert server.communicate() == ("", "")
    assert server.returncode == 0


@pytest.mark.parametrize(
    "sent",
    [
        b"",
        b"POST /length HT",
        b"POST /length HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\nx",
    ],
    ids=["nothing", "head", "body"],
)
def test_a_request_that_stalls_is_closed_without_a_word(client, monkeypatch, caplog, sent):
    monkeypatch.setattr("fairhearing.web.common._SECONDS_TO_SEND_A_REQUEST", 0.1)
    with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=60) as connection:
        connection.sendall(sent)
        assert connection.recv(1) == b""
    monkeypatch.undo()

    assert client.post("/length").status_code == 200
    assert not caplog.records


def test_a_request_that_outlasts_the_shutdown_gets_a_503(monkeypatch, caplog):
    monkeypatch.setattr("fairhearing.web.common._SHUTDOWN_SECONDS", 0.1)
    app, begun = new_app(max_body=1), threading.Event()

    @app.get("/")
    async def forever():
        begun.set()
        await asyncio.Event().wait()

    with ThreadPoolExecutor(1) as pool, background_server(app) as address:
        reply = pool.submit(httpx.get, address, timeout=60)
        begun.wait()

    assert reply.result().status_code == 503
    assert not any(record.exc_info for record in caplog.records)
