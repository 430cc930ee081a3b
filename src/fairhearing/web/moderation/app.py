"""Putting the moderation server together, and starting it."""

import ipaddress
import logging
from os import PathLike
from urllib.parse import urlsplit

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.requests import ClientDisconnect
from starlette.responses import HTMLResponse, JSONResponse, Response

from fairhearing import __version__
from fairhearing.analysis.transfer.calibration import read_calibrations
from fairhearing.errors import InputError
from fairhearing.moderators import is_remote
from fairhearing.moderators.loading import Specs, as_specs
from fairhearing.report.render.html import render
from fairhearing.web.common import LOOPBACK, new_app, page_environment, run_server
from fairhearing.web.moderation import google, hearing, keys, openai
from fairhearing.web.moderation.backend import Backend
from fairhearing.web.moderation.metrics import Measured, Metrics
from fairhearing.web.moderation.queue import Queue
from fairhearing.web.moderation.reference import reference_document
from fairhearing.web.moderation.refusal import Refusal, invalid
from fairhearing.web.moderation.service import Service
from fairhearing.workers import cores

_PACKAGE = "fairhearing.web.moderation"
# These threads only wait for the network.
_THREADS_FOR_A_REMOTE = 32


def serve(
    *,
    moderators: Specs | None = None,
    host: str = LOOPBACK,
    port: int = 8000,
    calibration: str | PathLike[str] | None = None,
    recall_model: str | PathLike[str] = "acts:small",
    public_url: str | None = None,
    no_auth: bool = False,
    max_queue: int = 256,
    max_body: int = 2_097_152,
    timeout: float = 10.0,
    threads: int | None = None,
) -> None:
    """Serve until interrupted. The first of `moderators` goes behind TOXICITY.

    Callers need one of the keys in FAIRHEARING_API_KEYS, if it is set. It must be set for a server
    that other machines can reach, unless `no_auth` waives that.
    """
    known_keys, public_hosts = keys.Keys(), _public_hosts(public_url)
    if not (known_keys or no_auth) and (public_hosts or not _is_loopback(host)):
        raise InputError(
            f"Other machines could reach this server, and it has no keys. Set {keys.VARIABLE} to "
            "keys separated by commas, or pass --no-auth to let anyone in."
        )
    specs = as_specs(moderators) or ["toxicity"]
    backend = Backend(specs, recall_model, read_calibrations(calibration) if calibration else {})
    backend.check_calibrations(openai.CATEGORIES)
    # Its warnings repeat what a remote service said, which may quote the comment.
    logging.getLogger("fairhearing.moderators.remote.service").setLevel(logging.ERROR)

    usual = _THREADS_FOR_A_REMOTE if any(map(is_remote, backend.moderators)) else cores()
    queue = Queue(threads or usual, max_queue, timeout)
    app = moderation_app(Service(backend, queue, known_keys, public_url), max_body)
    behind = backend.moderators[0].name
    try:
        run_server(
            app,
            host,
            port,
            also_known_as=public_hosts,
            announce=lambda address: f"Serving on {address} with {behind} behind TOXICITY",
        )
    finally:
        queue.close()


def moderation_app(service: Service | None = None, max_body: int = 2_097_152) -> FastAPI:
    """Every route and page of the server."""
    service = service or Service(
        Backend(["toxicity"], "acts:small", {}), Queue(1, 1, 600), keys.Keys()
    )
    app = new_app(
        max_body=max_body,
        package=_PACKAGE,
        title="fairhearing moderation server",
        version=__version__,
        description="It also speaks Perspective's protocol, at /v1alpha1/comments:analyze, and "
        "OpenAI's, at /v1/moderations. Where keys are set, send Authorization: Bearer KEY.",
    )
    # First in the list, since routes are tried in order and these carry the load.
    app.router.routes[:0] = [*google.routes(service), *openai.routes(service)]
    app.include_router(hearing.router(service))
    metrics = Metrics(service.queue)
    page = page_environment(_PACKAGE).get_template("page.html").render(needs_key=bool(service.keys))

    @app.get("/health")
    async def health() -> dict[str, str | list[str]]:
        """Answers once the models are loaded. It needs no key."""
        return {"status": "ok", "version": __version__, "attributes": service.backend.attributes}

    @app.get("/metrics", response_class=Response)
    async def prometheus(request: Request) -> Response:
        """Requests, times and the queue's length, for Prometheus."""
        service.keys.check(request.query_params, request.headers)
        return metrics.response()

    @app.get("/", include_in_schema=False)
    async def try_it() -> Response:
        return HTMLResponse(page)

    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        # A report carries its own policy, which allows its inline style.
        policy = {"Content-Security-Policy": "frame-ancestors 'none'"}
        return HTMLResponse(render(reference_document(app.openapi())), headers=policy)

    @app.exception_handler(Refusal)
    async def refused(_: Request, refusal: Refusal) -> Response:
        return JSONResponse({"detail": refusal.message}, refusal.status, refusal.headers)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> Response:
        return JSONResponse({"detail": invalid(error.errors()[0]).message}, 422)

    @app.exception_handler(ClientDisconnect)
    async def gone(_: Request, __: ClientDisconnect) -> Response:
        return Response(status_code=400)

    paths = {*app.openapi()["paths"], *(getattr(route, "path", "") for route in app.routes)}
    app.add_middleware(Measured, metrics=metrics, paths=paths)
    return app


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _public_hosts(public_url: str | None) -> list[str]:
    if public_url is None:
        return []
    address = urlsplit(public_url)
    if address.scheme not in ("http", "https") or not address.hostname:
        raise InputError(f"{public_url!r} is no address. Write it as https://moderation.example.")
    return [address.hostname]
