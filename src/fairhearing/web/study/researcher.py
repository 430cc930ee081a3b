"""Progress and exports, for whoever has the researcher's token."""

import hashlib
import secrets
import tempfile
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import JSONResponse

from fairhearing.report.pages.study import status_document
from fairhearing.study.export import collect
from fairhearing.study.status import measure
from fairhearing.tables import write_table
from fairhearing.web.study.site import Form, ThisSite, go_to

router = APIRouter(prefix="/researcher")

_CHALLENGE = {"WWW-Authenticate": "Bearer"}
_MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


async def _has_token(request: Request, site: ThisSite) -> bool:
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    cookie = request.cookies.get(site.researcher_cookie, "")
    return (scheme.lower() == "bearer" and _same(bearer, site.token)) or _same(
        cookie, _signed_in(site.token)
    )


HasToken = Annotated[bool, Depends(_has_token)]


async def _require_token(allowed: HasToken) -> None:
    if not allowed:
        raise HTTPException(401, "Send the researcher's token as a bearer token.", _CHALLENGE)


@router.get("")
def dashboard(site: ThisSite, allowed: HasToken) -> Response:
    """Show progress, or ask for the token."""
    if not allowed:
        return _sign_in_page(site, wrong=False)
    return site.page("dashboard", document=status_document(measure(site.study)))


@router.post("")
def sign_in(site: ThisSite, form: Form) -> Response:
    """Take the token, and remember it until the browser closes."""
    if not _same(form.get("token", "").strip(), site.token):
        return _sign_in_page(site, wrong=True)
    proof = _signed_in(site.token)
    return site.with_cookie(go_to("/researcher"), site.researcher_cookie, proof, None)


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


def _sign_in_page(site: ThisSite, *, wrong: bool) -> Response:
    response = site.page("sign_in", status=401, wrong=wrong)
    response.headers.update(_CHALLENGE)
    return response


def _signed_in(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())
