"""What the study's routes share: pages, cookies and submitted forms."""

import re
import secrets
import statistics
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from fairhearing.study.store import Study, UnknownRaterError
from fairhearing.study.visit import MAX_FREE_TEXT, Stage, Visit
from fairhearing.web.common import page_environment

_KEY_LIFE_SECONDS = 180 * 24 * 60 * 60
_DIRECTIONS = {"L": "ltr", "R": "rtl", "AL": "rtl"}


class OtherRaterError(Exception):
    """The page was made for one rater, and its browser now belongs to another."""


class Site:
    """A study as it is served."""

    def __init__(self, study: Study, token: str, origin: str | None) -> None:
        self.study, self.design, self.token, self.origin = study, study.design, token, origin
        # Browsers share cookies between ports, so each study names its own.
        self.rater_cookie = f"rater-{study.name}"
        self.researcher_cookie = f"researcher-{study.name}"
        self.researcher_sessions: set[str] = set()
        self._pages = page_environment(__package__)
        self._pages.filters.update(paragraphs=_paragraphs, direction=direction)
        self._pages.globals.update(
            design=self.design, return_url=self._return_url, max_free_text=MAX_FREE_TEXT
        )

    def page(self, name: str, *, status: int = 200, **values: Any) -> HTMLResponse:
        """Render a template."""
        return HTMLResponse(self._pages.get_template(f"{name}.html").render(values), status)

    def rater_page(self, name: str, visit: Visit, **values: Any) -> HTMLResponse:
        """Render a page whose links and forms name their rater, by ending in `mine`."""
        return self.page(name, visit=visit, tasks=visit.tasks, mine=_naming(visit), **values)

    def notice(self, name: str, *, status: int = 200, **values: Any) -> HTMLResponse:
        """Render one of the short pages that only tell the reader something."""
        return self.page(f"notices/{name}", status=status, **values)

    def key(self, request: Request) -> str | None:
        """The secret in the browser's cookie."""
        key = request.cookies.get(self.rater_cookie, "")
        return key if is_key(key) else None

    def require_key(self, request: Request) -> str:
        """The secret in the browser's cookie, which must have one."""
        if key := self.key(request):
            return key
        raise UnknownRaterError

    @contextmanager
    def visit(self, request: Request) -> Iterator[Visit]:
        """Act as the rater whose browser sent this request, unless it names another.

        Tabs share their cookie, so it may have changed hands since the page was shown.
        """
        with self.study.visit(self.require_key(request)) as visit:
            if request.query_params.get("rater") not in (None, str(visit.rater)):
                raise OtherRaterError
            yield visit

    def with_key(self, response: Response, key: str) -> Response:
        """Have the browser keep a rater's secret."""
        return self.with_cookie(response, self.rater_cookie, key, _KEY_LIFE_SECONDS)

    def with_cookie(self, response: Response, name: str, value: str, life: int | None) -> Response:
        """Set a cookie that scripts cannot read and that other sites' forms do not carry."""
        secure = (self.origin or "").startswith("https:")
        response.set_cookie(name, value, max_age=life, httponly=True, secure=secure, samesite="lax")
        return response

    def _return_url(self, code: str) -> str:
        return self.design.recruiting.return_url.replace("{code}", quote(code, safe=""))


def new_key() -> str:
    """A secret for one browser."""
    return secrets.token_hex(16)


def is_key(text: str) -> bool:
    """Whether a text has the shape that `new_key` gives."""
    return re.fullmatch(r"[0-9a-f]{32}", text) is not None


def go_to(path: str, visit: Visit | None = None) -> RedirectResponse:
    """Send the browser on, so that reloading never repeats a form."""
    return RedirectResponse(path + _naming(visit) if visit else path, 303)


def onward(visit: Visit) -> RedirectResponse:
    """Send a rater to the page that they belong on."""
    if visit.stage is Stage.PROFILE:
        return go_to("/about-you", visit)
    if visit.stage is not Stage.RATING:
        return go_to("/end", visit)
    if not visit.has_started:
        return go_to("/instructions", visit)
    return go_to(f"/task/{visit.next_task.id}" if visit.next_task else "/review", visit)


def direction(text: str, otherwise: str = "ltr") -> str:
    """The direction of most of a text's words.

    A browser goes by the first letter, and so misreads Arabic that opens with an @name or a link.
    """
    votes = []
    for word in text.split():
        strong = (_DIRECTIONS.get(unicodedata.bidirectional(letter)) for letter in word)
        if (vote := next(filter(None, strong), None)) and not word.startswith(("@", "http")):
            votes.append(vote)
    return statistics.mode(votes) if votes else otherwise


def _naming(visit: Visit) -> str:
    return f"?rater={visit.rater}"


def _paragraphs(text: str) -> list[str]:
    return re.split(r"\n\s*\n", text.strip())


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


async def _form(request: Request) -> dict[str, str]:
    async with request.form(max_files=0) as form:
        return {name: value for name, value in form.items() if isinstance(value, str)}


ThisSite = Annotated[Site, Depends(_site)]
Form = Annotated[dict[str, str], Depends(_form)]
