"""Putting the study's site together, and serving it."""

import contextlib
import logging
import os
import secrets
from collections.abc import AsyncIterator
from os import PathLike

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import HttpUrl, ValidationError
from starlette.exceptions import HTTPException

from fairhearing.errors import FairhearingError, InputError, option
from fairhearing.study.store import BarredError, Study, UnknownRaterError, open_study
from fairhearing.web.common import LOOPBACK, new_app, run_server
from fairhearing.web.study import joining, rating, researcher
from fairhearing.web.study.site import OtherRaterError, Site

logger = logging.getLogger(__name__)

TOKEN_VARIABLE = "FAIRHEARING_STUDY_TOKEN"
_MIN_TOKEN = 16
_MAX_BODY = 256 * 1024


def serve_study(
    folder: str | PathLike[str],
    *,
    host: str = LOOPBACK,
    port: int = 8000,
    public_url: str | None = None,
) -> None:
    """Serve a study to raters until Ctrl-C, after printing its links.

    `public_url` is the address that raters use when a reverse proxy forwards it here. The
    researcher's token is `FAIRHEARING_STUDY_TOKEN`, or else is new and printed at each start.
    """
    public = _origin(public_url) if public_url else None
    origin = str(public).rstrip("/") if public else None
    chosen = os.environ.get(TOKEN_VARIABLE, "").strip()
    if 0 < len(chosen) < _MIN_TOKEN:
        raise InputError(f"{TOKEN_VARIABLE} is easy to guess. Use {_MIN_TOKEN} characters or more.")
    token = chosen or secrets.token_urlsafe(24)

    with open_study(folder) as study:
        recruiting = study.design.recruiting

        def links(address: str) -> str:
            site = origin or address
            return (
                f"Serving on {address}\n"
                f"  Raters:      {site}/\n"
                f"  On Prolific: {site}/?{recruiting.participant_parameter}={{{{%PROLIFIC_PID%}}}}"
                f"&{recruiting.session_parameter}={{{{%SESSION_ID%}}}}\n"
                f"  Researcher:  {site}/researcher\n"
                f"  Token:       {f'(in {TOKEN_VARIABLE})' if chosen else token}"
            )

        app = study_app(study, token=token, origin=origin)
        names = [public.host] if public and public.host else []
        run_server(app, host, port, also_known_as=names, announce=links)


def study_app(study: Study, *, token: str, origin: str | None = None) -> FastAPI:
    """The site of an open study. `origin` is its public address, if it has one."""
    study.prepare()
    site = Site(study, token, origin)

    @contextlib.asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        study.rest()

    app = new_app(max_body=_MAX_BODY, package=__package__, openapi_url=None, lifespan=lifespan)
    app.state.site = site
    for routes in (joining, rating, researcher):
        app.include_router(routes.router)

    @app.exception_handler(UnknownRaterError)
    def unknown_rater(request: Request, error: UnknownRaterError) -> Response:
        return site.notice("unknown_rater", status=403)

    @app.exception_handler(OtherRaterError)
    def other_rater(request: Request, error: OtherRaterError) -> Response:
        return site.notice("other_rater", status=409)

    @app.exception_handler(BarredError)
    def barred(request: Request, error: BarredError) -> Response:
        return site.notice("barred", status=403)

    @app.exception_handler(researcher.SignedOutError)
    def signed_out(request: Request, error: researcher.SignedOutError) -> Response:
        return researcher.ask_for_token(site)

    @app.exception_handler(RequestValidationError)
    @app.exception_handler(404)
    @app.exception_handler(405)
    def no_such_page(request: Request, error: HTTPException | RequestValidationError) -> Response:
        return site.notice("no_such_page", status=getattr(error, "status_code", 404))

    @app.exception_handler(FairhearingError)
    def not_saved(request: Request, error: FairhearingError) -> Response:
        logger.warning("%s", error)
        return site.notice("unavailable", status=503)

    return app


def _origin(public_url: str) -> HttpUrl:
    with contextlib.suppress(ValidationError):
        url = HttpUrl(public_url)
        if url.path == "/" and not (url.query or url.fragment or url.username):
            return url
    raise InputError(
        f"{option('public_url', public_url)} is not the root of a site. "
        "Give an address such as https://study.example.org."
    )
