"""How Google's clients reach Perspective's methods: discovery, single calls and batches."""

import asyncio
import logging
from functools import partial
from urllib.parse import parse_qsl

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from fairhearing.web.moderation.desk import Desk, while_connected
from fairhearing.web.moderation.protocols.multipart import Part, read_batch, write_batch
from fairhearing.web.moderation.protocols.perspective import METHODS, Caller, Json, error
from fairhearing.web.moderation.refusal import Refusal

#: Coral appends only the method to the address that it is given, so its calls can be told apart.
CORAL = Caller("coral", patience=0.8)

_VERSION = "v1alpha1"
_CALLERS = {f"/{_VERSION}": Caller(), "": CORAL, "/": CORAL}
_PARAMETERS = {
    **dict.fromkeys(("key", "alt", "fields", "quotaUser", "callback", "$.xgafv"), "string"),
    "prettyPrint": "boolean",
}

logger = logging.getLogger(__name__)


def routes(desk: Desk) -> list[Route]:
    """Perspective's routes."""

    async def discovery(request: Request) -> Response:
        return JSONResponse(_discovery((desk.public_url or str(request.base_url)).rstrip("/")))

    return [
        *(
            Route(f"{start}/{name}", partial(_call, desk, name, caller), methods=["POST"])
            for start, caller in _CALLERS.items()
            for name in METHODS
        ),
        Route("/batch", partial(_batch, desk), methods=["POST"]),
        Route("/$discovery/rest", discovery),
    ]


async def _call(desk: Desk, method: str, caller: Caller, request: Request) -> Response:
    try:
        desk.admit(request)
        answer = METHODS[method](desk, await request.body(), caller)
        return JSONResponse(await while_connected(request, answer))
    except Refusal as refusal:
        if caller is CORAL and refusal.status != 401:
            logger.warning("Coral lets a comment pass unscored. %s", refusal.message)
        return JSONResponse(*_refused(desk, caller, refusal), refusal.headers)


async def _batch(desk: Desk, request: Request) -> Response:
    body = await request.body()
    caller = Caller(part_of=len(body))
    # A batch waits its turn a few parts at a time, so it cannot fill the queue by itself.
    turns = asyncio.Semaphore(2 * desk.queue.threads)

    async def answer(part: Part) -> tuple[Part, int, Json]:
        async with turns:
            try:
                return part, 200, await _answer(desk, part, request, caller)
            except Refusal as refusal:
                reply, status = _refused(desk, caller, refusal)
                return part, status, reply

    async def answers() -> tuple[str, bytes]:
        parts = read_batch(request.headers.get("content-type", ""), body)
        return write_batch(await asyncio.gather(*map(answer, parts)))

    try:
        content_type, replies = await while_connected(request, answers())
    except Refusal as refusal:
        return JSONResponse(*_refused(desk, caller, refusal), refusal.headers)
    return Response(replies, media_type=content_type)


def _refused(desk: Desk, caller: Caller, refusal: Refusal) -> tuple[Json, int]:
    desk.metrics.refused(caller.source, refusal)
    status, body = error(refusal)
    return body, status


async def _answer(desk: Desk, part: Part, outer: Request, caller: Caller) -> Json:
    path, _, query = part.target.partition("?")
    desk.keys.check(
        {**outer.query_params, **dict(parse_qsl(query))}, {**outer.headers, **part.headers}
    )
    method = METHODS.get(path.rpartition(f"/{_VERSION}/")[2])
    if method is None or part.method != "POST":
        raise Refusal(404, f"A part must POST to {' or '.join(METHODS)}.")
    return await method(desk, part.body, caller)


def _discovery(root: str) -> Json:
    """What google-api-python-client builds its methods from. It sends every call to `rootUrl`."""
    messages = {"analyze": "AnalyzeComment", "suggestscore": "SuggestCommentScore"}
    schemas = [stem + end for stem in messages.values() for end in ("Request", "Response")]
    methods = {
        name: {
            "id": f"commentanalyzer.comments.{name}",
            "path": f"{_VERSION}/comments:{name}",
            "httpMethod": "POST",
            "parameters": {},
            "request": {"$ref": f"{stem}Request"},
            "response": {"$ref": f"{stem}Response"},
        }
        for name, stem in messages.items()
    }
    shared = {name: {"type": kind, "location": "query"} for name, kind in _PARAMETERS.items()}
    return {
        "kind": "discovery#restDescription",
        "discoveryVersion": "v1",
        "id": f"commentanalyzer:{_VERSION}",
        "name": "commentanalyzer",
        "version": _VERSION,
        "title": "fairhearing, speaking the Perspective protocol",
        "protocol": "rest",
        "rootUrl": f"{root}/",
        "baseUrl": f"{root}/",
        "servicePath": "",
        "batchPath": "batch",
        "parameters": shared,
        "schemas": {name: {"id": name, "type": "object", "properties": {}} for name in schemas},
        "resources": {"comments": {"methods": methods}},
    }
