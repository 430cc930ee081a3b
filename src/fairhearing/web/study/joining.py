"""A rater's way in and out: consent, the questions about them, a break, and withdrawal."""

import contextlib
import re
from collections.abc import Mapping

from fastapi import APIRouter, Request, Response

from fairhearing.study.design import Recruiting
from fairhearing.study.store import Arrival, UnknownRaterError
from fairhearing.study.visit import Reply, Stage
from fairhearing.web.study.site import Form, ThisSite, go_to, is_key, new_key, onward

router = APIRouter()

# An unfilled placeholder, such as {{%PROLIFIC_PID%}}, does not match and so names nobody.
_ID = re.compile(r"\w[\w.@+-]{0,127}")


@router.get("/")
def welcome(request: Request, site: ThisSite) -> Response:
    """Warn and ask for consent, or take a returning rater to where they stopped."""
    arrival = _arrival(site.design.recruiting, request.query_params)
    key = site.key(request) or ""
    with contextlib.suppress(UnknownRaterError), site.study.visit(key) as visit:
        if arrival.participant is None and visit.stage not in (Stage.PROFILE, Stage.RATING):
            return go_to("/not-you", visit)  # The last page holds a code that may be another's.
        if arrival.participant in (None, visit.participant):
            return onward(visit)
    has_begun, key = site.study.has_begun(key, arrival), new_key()
    if has_begun:
        if not site.study.admit(key, arrival):
            return site.notice("already_begun", status=409)
        return site.with_key(go_to("/next"), key)
    if site.design.recruiting.require_participant and not arrival.participant:
        return site.notice("incomplete_link", status=400)
    # The key is set before consent, so that a consent sent twice makes one rater.
    return site.with_key(site.page("welcome", arrival=arrival), key)


@router.get("/next")
def next_page(request: Request, site: ThisSite) -> Response:
    """Take a rater to where they stopped."""
    with site.visit(request) as visit:
        return onward(visit)


@router.get("/not-you")
def ask_who(request: Request, site: ThisSite) -> Response:
    """Ask whether this is the browser's rater, or the next person at a shared computer."""
    with site.visit(request) as visit:
        return site.rater_page("not_you", visit)


@router.post("/not-you")
def start_afresh(site: ThisSite) -> Response:
    """Have the browser forget its rater, whose answers stay."""
    response = go_to("/")
    response.delete_cookie(site.rater_cookie)
    return response


@router.post("/consent")
def consent(request: Request, site: ThisSite, form: Form) -> Response:
    """Enrol the rater. Until now nothing about them is stored."""
    arrival = _arrival(site.design.recruiting, form)
    if form.get("consent") != "yes":
        return go_to("/declined")
    if site.design.recruiting.require_participant and not arrival.participant:
        return site.notice("incomplete_link", status=400)
    key = site.require_key(request)
    with contextlib.suppress(UnknownRaterError), site.study.visit(key) as visit:
        if arrival.participant not in (None, visit.participant):
            key = new_key()  # Another participant consented in this browser in the meantime.
        elif arrival.participant is None and visit.has_started:
            return go_to("/not-you", visit)
    if not site.study.join(key, arrival):
        return site.notice("already_begun", status=409)
    return site.with_key(go_to("/next"), key)


@router.get("/declined")
def declined(site: ThisSite) -> Response:
    """Thank someone who did not consent."""
    return site.notice("declined")


@router.get("/about-you")
def about_you(request: Request, site: ThisSite) -> Response:
    """Ask the rater questions."""
    with site.visit(request) as visit:
        if visit.stage is not Stage.PROFILE:
            return onward(visit)
        return site.rater_page("about_you", visit, reply=Reply({}, {}))


@router.post("/about-you")
def describe(request: Request, site: ThisSite, form: Form) -> Response:
    """Take the answers once, so that nobody tries groups until one has room."""
    reply = Reply.read(site.design.rater_asks, form)
    with site.visit(request) as visit:
        if visit.stage is Stage.PROFILE:
            if reply.problems:
                return site.rater_page("about_you", visit, status=422, reply=reply)
            visit.describe(reply.answers)
        return onward(visit)


@router.get("/break")
def take_a_break(request: Request, site: ThisSite) -> Response:
    """Show the private link that continues the batch in any browser."""
    with site.visit(request) as visit:
        visit.stop_clocks()
        origin = site.origin or str(request.base_url).rstrip("/")
        return site.rater_page("break", visit, link=f"{origin}/resume/{site.key(request)}")


@router.get("/resume/{key}")
def resume(key: str, site: ThisSite) -> Response:
    """Follow a private link."""
    if not is_key(key):
        raise UnknownRaterError
    with site.study.visit(key) as visit:
        return site.with_key(onward(visit), key)


@router.get("/withdraw")
def confirm_withdrawal(request: Request, site: ThisSite) -> Response:
    """Ask before erasing."""
    with site.visit(request) as visit:
        return site.rater_page("withdraw", visit, key=site.key(request))


@router.post("/withdraw")
def withdraw(request: Request, site: ThisSite, form: Form) -> Response:
    """Erase the rater whose key is in the form, whoever has used the browser since."""
    erased = site.study.withdraw(form.get("key") or site.require_key(request))
    return site.notice("withdrawn") if erased else site.notice("nothing_to_erase", status=404)


def _arrival(recruiting: Recruiting, fields: Mapping[str, str]) -> Arrival:
    given = {name.casefold(): value.strip() for name, value in fields.items()}
    names = (recruiting.participant_parameter, recruiting.session_parameter)
    ids = (given.get(name.casefold(), "") for name in names)
    return Arrival(*(each if _ID.fullmatch(each) else None for each in ids))
