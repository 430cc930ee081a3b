"""The OpenAPI description as a page, since FastAPI's own loads its scripts from a CDN."""

from collections.abc import Mapping
from typing import Any

from fairhearing.report.document import Block, Document, Grid, Section, Text


def reference_document(openapi: Mapping[str, Any]) -> Document:
    """Each route, then each message with its fields."""
    routes = [
        [f"{method.upper()} {path}", operation.get("description", "")]
        for path, methods in openapi["paths"].items()
        for method, operation in methods.items()
    ]
    messages: list[Block] = [
        Grid(
            f"{name}: {schema.get('description', '')}",
            ["Field", "Type", "Meaning"],
            [
                [field, _type(about), about.get("description", "")]
                for field, about in schema["properties"].items()
            ],
        )
        for name, schema in openapi["components"]["schemas"].items()
        if "ValidationError" not in name
    ]
    how = Text(
        "/v1/hearing takes a HearingRequest and gives a Hearing. /openapi.json has it all as data."
    )
    return Document(
        openapi["info"]["title"],
        openapi["info"]["description"],
        sections=[
            Section("Routes", [Grid("Routes", ["Route", "What it does"], routes), how]),
            Section("Messages", messages),
        ],
    )


def _type(schema: Mapping[str, Any]) -> str:
    if "anyOf" in schema:
        return " or ".join(map(_type, schema["anyOf"]))
    if "items" in schema:
        return f"list of {_type(schema['items'])}"
    if "enum" in schema:
        return " or ".join(schema["enum"])
    return str(schema.get("type") or schema["$ref"].rpartition("/")[2])
