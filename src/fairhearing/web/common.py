"""What the three servers share: a guarded application, its pages, and the way it is run."""

import asyncio
import contextlib
import errno
import ipaddress
import logging
import signal
import socket
import threading
from collections.abc import Callable, Iterator, Sequence
from importlib import resources
from typing import Any

import jinja2
import uvicorn
from fastapi import FastAPI
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect
from starlette.responses import PlainTextResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from fairhearing.errors import InputError, option

logger = logging.getLogger(__name__)

LOOPBACK = "127.0.0.1"
SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_BACKLOG = 2048
_SHUTDOWN_SECONDS = 5
# Google's client fails, with no retry, on a connection that the server has closed as idle.
_IDLE_SECONDS = 3600
_SECONDS_TO_SEND_A_REQUEST = 20


def new_app(*, max_body: int, package: str | None = None, **options: Any) -> FastAPI:
    """Make an application that has the security headers and serves ``/style.css``.

    A body over ``max_body`` bytes gets a 413, chunked or not. The ``static`` folder of
    ``package`` is served under ``/static``. Other options go to FastAPI, whose own documentation
    pages are off because they load scripts from a CDN.
    """
    app = FastAPI(docs_url=None, redoc_url=None, **options)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=max_body)
    app.add_middleware(_BrowserGuard)

    @app.get("/style.css", include_in_schema=False)
    async def stylesheet() -> Response:
        source = resources.files("fairhearing.report") / "templates" / "style.css"
        return Response(source.read_bytes(), media_type="text/css")

    if package is not None:
        app.mount("/static", StaticFiles(packages=[(package, "static")]))
    return app


def page_environment(package: str) -> jinja2.Environment:
    """Load the ``templates`` folder of ``package``. Every value is escaped."""
    return jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )


def run_server(
    app: ASGIApp,
    host: str = LOOPBACK,
    port: int = 0,
    *,
    also_known_as: Sequence[str] = (),
    announce: Callable[[str], str] = "Serving on {}".format,
) -> None:
    """Serve until Ctrl-C or SIGTERM, after printing ``announce(address)``.

    Port 0 takes a free port. On loopback only requests addressed to loopback are answered, which
    stops DNS rebinding; ``also_known_as`` adds the host names under which a proxy forwards them.
    """
    with _listen(host, port) as listener, _until_stopped():
        server = _server(app, listener, also_known_as)
        print(announce(_address(listener)), flush=True)
        server.run([listener])


@contextlib.contextmanager
def background_server(app: ASGIApp) -> Iterator[str]:
    """Serve on a free loopback port from a thread, and yield the address."""
    with _listen(LOOPBACK, 0) as listener:
        server = _server(app, listener, ())
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield _address(listener)
        finally:
            server.should_exit = True
            thread.join()


@contextlib.contextmanager
def _until_stopped() -> Iterator[None]:
    """Uvicorn raises a signal again once it has shut down, and both should then end quietly."""
    with contextlib.ExitStack() as stack, contextlib.suppress(KeyboardInterrupt):
        if threading.current_thread() is threading.main_thread():
            before = signal.signal(signal.SIGTERM, signal.default_int_handler)
            stack.callback(signal.signal, signal.SIGTERM, before)
        yield


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError(f"Port {port} does not exist. Give 1 to 65535, or 0 for any free port.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use. Choose another with {option('port')}, or 0 for any free "
                "port."
            ) from error
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. "
            f"Check {option('host')} and {option('port')}."
        ) from error
    # asyncio leaves Nagle's algorithm on for a socket that it is handed: 40 ms on each reply.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _server(app: ASGIApp, listener: socket.socket, also_known_as: Sequence[str]) -> uvicorn.Server:
    if ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
        names = ["localhost", LOOPBACK, _host_name(listener), *also_known_as]
        app = TrustedHostMiddleware(app, allowed_hosts=names, www_redirect=False)
    else:
        logger.warning("Other machines can reach this server, over plain HTTP.")
    config = uvicorn.Config(
        _QuietEnd(app),
        http=_Connection,
        access_log=False,  # An address can hold an API key or a participant's id.
        log_config=None,
        log_level="warning",
        server_header=False,
        ws="none",
        backlog=_BACKLOG,
        timeout_keep_alive=_IDLE_SECONDS,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    return uvicorn.Server(config)


def _host_name(listener: socket.socket) -> str:
    host: str = listener.getsockname()[0]
    return f"[{host}]" if listener.family == socket.AF_INET6 else host


def _address(listener: socket.socket) -> str:
    return f"http://{_host_name(listener)}:{listener.getsockname()[1]}"


class _Connection(HttpToolsProtocol):
    """Closes when a request stalls half-way. Uvicorn times only the pause between two requests."""

    _stall: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._expect_request(True)

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._expect_request(True)

    def on_message_complete(self) -> None:
        super().on_message_complete()
        self._expect_request(False)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._expect_request(False)

    def shutdown(self) -> None:
        if self._stall:
            self.transport.close()
        else:
            super().shutdown()

    def _expect_request(self, expected: bool) -> None:
        if self._stall:
            self._stall.cancel()
        self._stall = None
        if expected:
            self._stall = self.loop.call_later(_SECONDS_TO_SEND_A_REQUEST, self.transport.close)


class _QuietEnd:
    """Ends a request without a traceback when its caller has gone, or the server is stopping."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self.app(scope, receive, send)
        except (asyncio.CancelledError, ClientDisconnect):
            if scope["type"] == "http":
                with contextlib.suppress(RuntimeError):  # A reply had already begun.
                    await PlainTextResponse("The server is stopping.", 503)(scope, receive, send)


class _BrowserGuard:
    """Adds the security headers, and refuses what a page of another site makes a browser send."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in SECURITY_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        app = self.app
        if scope["type"] == "http" and scope["method"] not in ("GET", "HEAD"):
            origin = Headers(scope=scope).get("sec-fetch-site")
            if origin in ("cross-site", "same-site"):
                app = PlainTextResponse("Requests from other sites are refused.", 403)
        await app(scope, receive, send_with_headers)
