"""The live page's server. The browser only draws: every tick runs in the same core as a batch."""

import secrets
import threading
import webbrowser
from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby
from typing import Annotated

from fastapi import FastAPI, HTTPException, Request
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse
from pydantic import BaseModel, Field

from fairhearing.api.simulate import ScenarioSource, Settings
from fairhearing.errors import InputError, option
from fairhearing.society import COLUMNS, Scenario, load_scenario
from fairhearing.society.kernel import Outcome
from fairhearing.society.parameters import (
    EXTENSIONS,
    MAX_SEED,
    ORIGINAL,
    PARAMETERS,
    SEED,
    parse_settings,
)
from fairhearing.society.scenario import BUILT_IN
from fairhearing.society.simulation import CAVEAT
from fairhearing.web.common import LOOPBACK, new_app, page_environment, run_server
from fairhearing.web.live.twins import Twins

MAX_POPULATION = 5_000
_MAX_WATCHED = 32
_MAX_TICKS_A_FRAME = 100
_MAX_BODY = 64_000


class Sliders(BaseModel):
    """The sliders that have moved."""

    parameters: dict[str, float]


class Setup(Sliders):
    """A request for a new society; `scenario` is a place in the menu."""

    scenario: Annotated[int, Field(ge=0)] = 0
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)]


class Go(Sliders):
    """A request for more ticks."""

    ticks: Annotated[int, Field(ge=1, le=_MAX_TICKS_A_FRAME)]


def live_app(scenario: Scenario, seed: int | None = None) -> FastAPI:
    """The page, opening on `scenario`, and the routes that it calls."""
    _check_population(scenario.parameters)
    menu = [load_scenario(name) for name in BUILT_IN]
    menu = menu if scenario in menu else [scenario, *menu]
    seed = (scenario.seed or 0) if seed is None else int(SEED.check(seed))
    page = _page(menu, menu.index(scenario), seed)
    watched: OrderedDict[str, Twins] = OrderedDict()
    lock = threading.Lock()
    app = new_app(max_body=_MAX_BODY, package=__package__, openapi_url=None)

    def find(key: str) -> Twins:
        with lock:
            if key not in watched:
                raise HTTPException(404, "The server no longer has this society. Press Set up.")
            watched.move_to_end(key)
            return watched[key]

    @app.exception_handler(InputError)
    def refuse(_: Request, error: InputError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 400)

    @app.get("/")
    def show_page() -> HTMLResponse:
        return HTMLResponse(page)

    @app.post("/societies")
    def set_up(request: Setup) -> JSONResponse:
        if request.scenario >= len(menu):
            raise HTTPException(404, "The server no longer has this scenario. Reload the page.")
        chosen = menu[request.scenario].derive("my-scenario", request.parameters)
        _check_population(chosen.parameters)
        key, twins = secrets.token_urlsafe(12), Twins(chosen, request.seed)
        with lock:
            watched[key] = twins
            if len(watched) > _MAX_WATCHED:
                watched.popitem(last=False)
        return JSONResponse({"key": key, **twins.opening()})

    @app.post("/societies/{key}/ticks")
    def go(key: str, request: Go) -> JSONResponse:
        return JSONResponse(find(key).advance(parse_settings(request.parameters), request.ticks))

    @app.post("/societies/{key}/scenario")
    def save(key: str, request: Sliders) -> PlainTextResponse:
        twins = find(key)
        twins.advance(parse_settings(request.parameters), 0)
        return PlainTextResponse(twins.scenario.to_toml())

    return app


def _check_population(parameters: Mapping[str, float]) -> None:
    if parameters["population"] > MAX_POPULATION:
        raise InputError(
            f"The live page draws a population of at most {MAX_POPULATION:,}. "
            f"Lower it, or run without {option('live', True)}."
        )


def _page(menu: list[Scenario], chosen: int, seed: int) -> str:
    parameters = PARAMETERS | {"population": replace(PARAMETERS["population"], high=MAX_POPULATION)}
    by_section = groupby(parameters.values(), lambda each: each.section)
    sections = {section: list(members) for section, members in by_section}
    encounters = dict.fromkeys(each.section for each in ORIGINAL if "_on_" in each.name)
    return (
        page_environment(__package__)
        .get_template("live.html")
        .render(
            menu=menu,
            chosen=chosen,
            seed=seed,
            max_seed=MAX_SEED,
            caveat=CAVEAT,
            sections=sections,
            families={
                "The community": ["Society", "Starting convictions", "Noise", "Endings"],
                "What encounters do": list(encounters),
                "Extensions, off by default": list(
                    dict.fromkeys(each.section for each in EXTENSIONS)
                ),
            },
            model={
                "scenarios": [each.to_dict() for each in menu],
                "columns": COLUMNS,
                "outcomes": [outcome.name.lower() for outcome in Outcome],
            },
        )
    )


def serve_live(
    scenario: ScenarioSource = "trial-1",
    *,
    set: Settings = (),
    seed: int | None = None,
    host: str = LOOPBACK,
    port: int = 0,
    browser: bool = True,
) -> None:
    """Serve the live page until Ctrl-C, and open it unless `browser` is false."""
    chosen, settings = load_scenario(scenario), parse_settings(set)
    app = live_app(chosen.derive(f"{chosen.name}, changed", settings) if settings else chosen, seed)

    def announce(address: str) -> str:
        if browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        return f"Serving on {address} (Ctrl-C stops it)"

    run_server(app, host, port, announce=announce)
