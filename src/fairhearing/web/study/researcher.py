"""Progress and exports, for whoever has the researcher's token."""

import secrets
import tempfile
from pathlib import Path
from typing import Literal

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import JSONResponse

from fairhearing.report.pages.study import status_document
from fairhearing.study.export import collect
from fairhearing.study.status import measure
from fairhearing.tables import write_table
from fairhearing.web.study.site import Form, Site, ThisSite, go_to

router = APIRouter(prefix="/researcher")

_CHALLENGE = {"WWW-Authenticate": "Bearer"}
_MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


class SignedOutError(Exception):
    """A person, not a script, asked for something of the researcher's without the token."""


async def _require_token(request: Request, site: ThisSite) -> None:
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and _same(bearer, site.token):
        return
    if request.cookies.get(site.researcher_cookie) in site.researcher_sessions:
        return
    if "text/html" in request.headers.get("accept", "") or request.url.path == router.prefix:
        raise SignedOutError
    raise HTTPException(401, "Send the researcher's token as a bearer token.", _CHALLENGE)


@router.get("", dependencies=[Depends(_require_token)])
def dashboard(site: ThisSite) -> Response:
    """Show progress."""
    return site.page("dashboard", document=status_document(measure(site.study)))


@router.post("")
def sign_in(site: ThisSite, form: Form) -> Response:
    """Take the token, and remember it until the browser closes or the server stops."""
    if not _same(form.get("token", "").strip(), site.token):
        return ask_for_token(site, wrong=True)
    session = secrets.token_urlsafe(24)
    site.researcher_sessions.add(session)
    return site.with_cookie(go_to("/researcher"), site.researcher_cookie, session, None)


@router.post("/sign-out")
def sign_out(request: Request, site: ThisSite) -> Response:
    """End this browser's session."""
    site.researcher_sessions.discard(request.cookies.get(site.researcher_cookie, ""))
    return go_to("/researcher")


@router.get("/status.json", dependencies=[Depends(_require_token)])
def status(site: ThisSite) -> Response:
    """The study's progress, as JSON."""
    return JSONResponse(measure(site.study).to_dict())


@router.get("/{table}.{kind}", dependencies=[Depends(_require_token)])
def download(
    table: Literal["ratings", "raters"], kind: Literal["csv", "xlsx"], site: ThisSite
) -> Response:
    """What `study export` writes. Participants' ids are never served."""
    export = collect(site.study, keep_excluded=False, participant_ids=False)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"{table}.{kind}"
        write_table(export.ratings if table == "ratings" else export.raters, path)
        attachment = {"Content-Disposition": f'attachment; filename="{path.name}"'}
        return Response(path.read_bytes(), media_type=_MEDIA_TYPES[kind], headers=attachment)


def ask_for_token(site: Site, *, wrong: bool = False) -> Response:
    """The sign-in page."""
    response = site.page("sign_in", status=401, wrong=wrong)
    response.headers.update(_CHALLENGE)
    return response


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())
