"""One comment at a time. Each answer is on the disk before the next comment is sent."""

import signal
import threading
import webbrowser
from collections.abc import Callable
from typing import Literal

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from starlette.background import BackgroundTask
from starlette.staticfiles import StaticFiles

from fairhearing.analysis.choose.asking import Sitting
from fairhearing.errors import FairhearingError
from fairhearing.web.common import new_app, page_environment, run_server
from fairhearing.web.study.site import direction, go_to

_LABELS = {"yes": True, "no": False, "skip": None}


def labelling_app(sitting: Sitting, stop: Callable[[], object]) -> FastAPI:
    """The page for one sitting. It calls `stop` once it has said goodbye."""
    app = new_app(max_body=1024, package=__package__, openapi_url=None)
    app.mount("/study", StaticFiles(packages=[("fairhearing.web.study", "static")]))
    pages = page_environment(__package__)
    pages.filters["direction"] = direction
    items = {each.item for each in sitting.prompts()}

    def page(name: str, status: int = 200, **values: object) -> HTMLResponse:
        return HTMLResponse(pages.get_template(f"{name}.html").render(values), status)

    @app.get("/")
    def question() -> Response:
        prompts = sitting.prompts()
        done = [each for each in prompts if each.answer]
        prompt = next((each for each in prompts if not each.answer), None)
        return page("question", prompt=prompt, done=done, total=len(prompts))

    # Each request names its item, so a repeated one, or one from a stale tab, changes no other.
    @app.post("/items/{item}/{action}")
    def answer(item: str, action: Literal["yes", "no", "skip", "undo"]) -> Response:
        if item not in items:
            raise HTTPException(404, "That comment is not of this round. Open the page anew.")
        if action == "undo":
            sitting.store.undo(item)
        else:
            sitting.store.save({item: _LABELS[action]})
        return go_to("/")

    @app.post("/stop")
    def finish() -> Response:
        response = page("stopped", done=[each for each in sitting.prompts() if each.answer])
        response.background = BackgroundTask(stop)
        return response

    @app.exception_handler(FairhearingError)
    def not_saved(_: Request, error: FairhearingError) -> Response:
        return page("not_saved", 503, error=error)

    return app


def label_in_browser(sitting: Sitting, *, port: int = 0, browser: bool = True) -> None:
    """Serve a sitting on loopback, until its Stop button or Ctrl-C."""

    def announce(address: str) -> str:
        if browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        return f"Label the comments at {address} (Ctrl-C stops, and shows the result so far)"

    app = labelling_app(sitting, lambda: signal.raise_signal(signal.SIGTERM))
    run_server(app, port=port, announce=announce)
