"""Putting the moderation server together, and starting it."""

import contextlib
import ipaddress
import logging
from collections.abc import AsyncIterator
from os import PathLike
from urllib.parse import urlsplit

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.responses import HTMLResponse, JSONResponse, Response

from fairhearing import __version__
from fairhearing.errors import InputError, option, require_counts
from fairhearing.guard.words import MAX_TEXT
from fairhearing.moderators import traits_of
from fairhearing.moderators.loading import Specs
from fairhearing.moderators.settings import ServerSettings, read_settings
from fairhearing.report.render.html import render
from fairhearing.report.wording import count, listing
from fairhearing.storage import as_path
from fairhearing.text.languages import ENGLISH, language_name
from fairhearing.web.common import LOOPBACK, new_app, page_environment, run_server
from fairhearing.web.moderation import keys
from fairhearing.web.moderation.desk import Desk, open_desk
from fairhearing.web.moderation.forums.connections import Connections
from fairhearing.web.moderation.languages import CommentLanguages
from fairhearing.web.moderation.lineup import TOXICITY
from fairhearing.web.moderation.metrics import Measured
from fairhearing.web.moderation.protocols import google, hearing, openai
from fairhearing.web.moderation.protocols.reference import reference_document
from fairhearing.web.moderation.refusal import Refusal, invalid

_PACKAGE = "fairhearing.web.moderation"
_MAX_BODY = 2_097_152


def serve(
    *,
    moderators: Specs | None = None,
    settings: str | PathLike[str] | None = None,
    host: str = LOOPBACK,
    port: int = 8000,
    calibration: str | PathLike[str] | None = None,
    log: str | PathLike[str] | None = None,
    log_days: int | None = None,
    dry_run: bool = False,
    drop_unknown_attributes: bool = False,
    recall_model: str | PathLike[str] = "acts:small",
    public_url: str | None = None,
    no_auth: bool = False,
    max_queue: int = 256,
    max_body: int = _MAX_BODY,
    timeout: float = 10.0,
    threads: int | None = None,
) -> None:
    """Serve until interrupted. The first of `moderators` goes behind TOXICITY.

    `settings` is a file of moderators and forums, which the arguments overrule. The folder `log`
    keeps each comment for `log_days` (30), with the scores of all the moderators.

    Callers need one of the keys in FAIRHEARING_API_KEYS, if it is set. It must be set for a server
    that other machines can reach, unless `no_auth` waives that.
    """
    require_counts(log_days=log_days, threads=threads)
    public_hosts = _public_hosts(public_url)
    if not (keys.Keys() or no_auth) and (public_hosts or not _is_loopback(host)):
        raise InputError(
            f"Other machines could reach this server, and it has no keys. Set {keys.VARIABLE} to "
            f"keys separated by commas, or pass {option('no_auth', True)} to let anyone in."
        )
    given = {
        "calibration": calibration and as_path(calibration),
        "log": log and as_path(log),
        "log_days": log_days,
        "dry_run": dry_run,
        "drop_unknown_attributes": drop_unknown_attributes,
    }
    chosen = read_settings(settings) if settings else ServerSettings()
    chosen = chosen.model_copy(update={name: value for name, value in given.items() if value})
    # Its warnings repeat what a remote service said, which may quote the comment.
    logging.getLogger("fairhearing.moderators.remote").setLevel(logging.ERROR)

    with contextlib.ExitStack() as stack:
        forums = stack.enter_context(contextlib.closing(Connections(chosen)))
        desk = open_desk(
            chosen,
            moderators,
            recall_model=recall_model,
            public_url=public_url,
            threads=threads,
            max_queue=max_queue,
            timeout=timeout,
        )
        stack.callback(desk.close)
        run_server(
            moderation_app(desk, forums, max_body),
            host,
            port,
            also_known_as=public_hosts,
            announce=lambda address: _announcement(desk, forums, address),
        )


def moderation_app(
    desk: Desk | None = None, forums: Connections | None = None, max_body: int = _MAX_BODY
) -> FastAPI:
    """Every route and page of a server; by default, of one with no settings."""
    desk = desk or open_desk(ServerSettings())
    forum_routes, couriers = (forums or Connections(desk.settings)).attach(desk)

    @contextlib.asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with contextlib.AsyncExitStack() as stack:
            for courier in couriers:
                await stack.enter_async_context(courier.running())
            yield

    app = new_app(
        max_body=max_body,
        package=_PACKAGE,
        lifespan=lifespan,
        title="fairhearing moderation server",
        version=__version__,
        description="It also speaks Perspective's protocol, at /v1alpha1/comments:analyze, and "
        "OpenAI's, at /v1/moderations. Where keys are set, send Authorization: Bearer KEY.",
    )
    # First in the list, since routes are tried in order and these carry the load.
    app.router.routes[:0] = [*google.routes(desk), *openai.routes(desk), *forum_routes]
    app.include_router(hearing.router(desk))
    page = (
        page_environment(_PACKAGE)
        .get_template("page.html")
        .render(
            needs_key=bool(desk.keys),
            longest=MAX_TEXT,
            languages=_who_reads_what(desk),
            moderators={m.name: traits_of(m).description for m in desk.lineup.moderators},
        )
    )

    @app.get("/health")
    async def health() -> dict[str, str | bool | list[str] | None]:
        """Answers once the models are loaded. It needs no key."""
        return {
            "status": "ok",
            "version": __version__,
            "attributes": list(desk.lineup.candidates),
            "languages": list(desk.lineup.languages) or None,
            "dry_run": desk.settings.dry_run,
        }

    @app.get("/metrics", response_class=Response)
    async def prometheus(request: Request) -> Response:
        """Requests, flags, refusals and the lengths of the queue and the outbox, for Prometheus."""
        desk.admit(request)
        return desk.metrics.response()

    @app.get("/", include_in_schema=False)
    async def try_it() -> Response:
        return HTMLResponse(page)

    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        # A report carries its own policy, which allows its inline style.
        policy = {"Content-Security-Policy": "frame-ancestors 'none'"}
        return HTMLResponse(render(reference_document(app.openapi())), headers=policy)

    @app.exception_handler(Refusal)
    async def refused(request: Request, refusal: Refusal) -> Response:
        if request.method == "POST":
            desk.metrics.refused(hearing.SOURCE, refusal)
        return JSONResponse({"detail": refusal.message}, refusal.status, refusal.headers)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> Response:
        desk.metrics.refused(hearing.SOURCE, refusal := invalid(error.errors()[0]))
        return JSONResponse({"detail": refusal.message}, 422)

    paths = {*app.openapi()["paths"], *(getattr(route, "path", "") for route in app.routes)}
    app.add_middleware(Measured, metrics=desk.metrics, paths=paths)
    return app


def _announcement(desk: Desk, forums: Connections, address: str) -> str:
    settings, (live, *further) = desk.settings, desk.lineup.moderators
    lines = [f"Serving on {address} with {live.name} behind TOXICITY"]
    lines += _who_reads_what(desk)
    if desk.lineup.languages == (ENGLISH,):
        lines.append("The moderator toxicity,model=multilingual would read many of them.")
    if settings.log:
        scorers = listing([each.name for each in (live, *further)])
        lines.append(
            f"Comments are kept in {settings.log} for {count(settings.log_days, 'day')}, with the "
            f"scores of {scorers}."
        )
    root = (desk.public_url or address).rstrip("/")
    lines += [f"{name.title()} calls {root}{path}" for name, path in forums.paths.items()]
    if settings.dry_run:
        lines.append("This is a dry run: no forum gets a flag.")
    return "\n".join(lines)


def _who_reads_what(desk: Desk) -> list[str]:
    """A sentence for each moderator that decides in some languages only."""
    lineup, lines = desk.lineup, []
    behind = {code: lineup.behind(TOXICITY, CommentLanguages((code,))) for code in lineup.languages}
    for moderator in lineup.moderators:
        if own := sorted(language_name(code) for code in behind if behind[code] is moderator):
            uncalibrated = desk.settings.calibration and not desk.scales.covers(moderator)
            scale = ", without the calibration" if uncalibrated else ""
            lines.append(f"{moderator.name} scores {listing(own)}{scale}.")
    return [*lines, "Comments in any other language are refused."] if lines else []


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
