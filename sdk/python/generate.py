"""Writes the generated files of src/hotledger, or the same files under the folder that is named.

The types and the refusals come from the OpenAPI document, and the blocking client from the asyncio one.
"""

import json
import keyword
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Schema = dict[str, Any]

HERE = Path(__file__).resolve().parent
DOCUMENT: Schema = json.loads((HERE / "../../api/openapi.json").read_text(encoding="utf-8"))
SCHEMAS: dict[str, Schema] = DOCUMENT["components"]["schemas"]
SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
# The client sets the feed's wait itself, to fit its timeout.
LEFT_OUT = {("feed", "wait")}

# These substitutions turn the asyncio client into the blocking one.
BLOCKING = [
    (r"\basync (def|for|with) ", r"\1 "),
    (r"\bawait ", ""),
    (r"\bAsync(?=[A-Z])", ""),
    (r"\b(__)?a(close|read|iter_bytes|enter__|exit__|closing)\b", r"\1\2"),
    (r"\basynccontextmanager\b", "contextmanager"),
    (r"\bGenerator\[(.*), None\]", r"Generator[\1, None, None]"),
    (r"\b_tasks\b", "_threads"),
]


def upper_camel(name: str) -> str:
    return re.sub(r"(?:^|_)(.)", lambda found: found[1].upper(), name)


def attribute(name: str) -> str:
    return name + "_" if keyword.iskeyword(name) else name


def docstring(schema: Schema) -> list[str]:
    text = json.dumps(schema.get("description", "").strip(), ensure_ascii=False)
    return [f'    ""{text}""'] if text != '""' else []


def is_sent(schema: Schema) -> bool:
    """Only a request is closed to unknown fields."""
    return schema.get("additionalProperties") is False


def annotation(schema: Schema, sent: bool) -> str:
    if "$ref" in schema:
        name: str = schema["$ref"].rpartition("/")[2]
        if name == "Duration":
            return "timedelta | str" if sent else "str"
        return name if {"properties", "oneOf"} & SCHEMAS[name].keys() else annotation(SCHEMAS[name], sent)
    choices = schema.get("anyOf") or schema.get("oneOf")
    if choices:
        # An open enumeration is any text.
        if "x-extensible-enum" in schema:
            return "str"
        return " | ".join(annotation(choice, sent) for choice in choices)
    if "enum" in schema:
        return f"Literal{json.dumps(schema['enum'])}"
    if schema.get("format") == "date-time":
        if sent:
            return "datetime | str"
        return "datetime | None" if "null" in schema["type"] else "datetime"
    match schema.get("type"):
        case None | ["object", "array", *_]:
            return "Any"
        case "array":
            return f"{'Sequence' if sent else 'list'}[{annotation(schema['items'], sent)}]"
        case "object":
            return f"{'Mapping' if sent else 'dict'}[str, {annotation(schema.get('additionalProperties', {}), sent)}]"
        case list(kinds):
            return " | ".join(SCALARS[kind] for kind in kinds)
        case kind:
            return SCALARS[kind]


def request_type(name: str, schema: Schema) -> Iterator[str]:
    # The client makes a key for an operation that has none.
    required = set(schema.get("required", [])) - {"key"}
    fields = {field: annotation(value, sent=True) for field, value in schema["properties"].items()}
    fields = {field: f"Required[{kind}]" if field in required else kind for field, kind in fields.items()}
    if any(keyword.iskeyword(field) for field in fields):
        listed = ", ".join(f'"{field}": {kind!r}' for field, kind in fields.items())
        yield f'{name} = TypedDict("{name}", {{{listed}}}, total=False)'
        return
    yield f"class {name}(TypedDict, total=False):"
    yield from docstring(schema)
    for field, kind in fields.items():
        yield f"    {field}: {kind}"
        yield from docstring(schema["properties"][field])


def reply_type(name: str, schema: Schema) -> Iterator[str]:
    yield "@dataclass(frozen=True, kw_only=True, slots=True)"
    yield f"class {name}:"
    yield from docstring(schema)
    for field, value in schema["properties"].items():
        kind = annotation(value, sent=False)
        if field in schema.get("required", []):
            yield f"    {attribute(field)}: {kind}"
        else:
            yield f"    {attribute(field)}: {kind.removesuffix(' | None')} | None = None"
        yield from docstring(value)


def queries() -> Iterator[tuple[str, Schema]]:
    """The query parameters of each route, as the schema of a request."""
    for path in DOCUMENT["paths"].values():
        route = path.get("get", {})
        parameters = [
            p
            for p in route.get("parameters", [])
            if p["in"] == "query" and (route["operationId"], p["name"]) not in LEFT_OUT
        ]
        if parameters:
            properties = {
                attribute(p["name"]): p["schema"] | {"description": p.get("description", "")} for p in parameters
            }
            required = [attribute(p["name"]) for p in parameters if p.get("required")]
            yield upper_camel(route["operationId"]) + "Query", {"properties": properties, "required": required}


def types() -> list[str]:
    blocks = [
        "\n".join((request_type if is_sent(schema) else reply_type)(name, schema))
        for name, schema in SCHEMAS.items()
        if "properties" in schema
    ]
    blocks += ["\n".join(request_type(name, schema)) for name, schema in queries()]
    blocks += [f"{name} = {annotation(schema, sent=False)}" for name, schema in SCHEMAS.items() if "oneOf" in schema]
    head = '''"""Requests are typed dictionaries. Replies are dataclasses, in which an absent field is None."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal, Required, TypedDict'''
    return [head, *blocks]


def refusals() -> list[str]:
    # An unknown outcome reaches the caller as a DoubtError, so a class for it would never be caught.
    codes = [code for code in SCHEMAS["KnownErrorCode"]["enum"] if code != "outcome_unknown"]
    names = {code: upper_camel(code) + "Error" for code in codes}
    exported = "".join(f'    "{name}",\n' for name in sorted(names.values()))
    by_code = "".join(f'    "{code}": {name},\n' for code, name in names.items())
    return [
        f'"""An error for each code."""\n\nfrom hotledger.errors import RefusalError\n\n__all__ = [\n{exported}]',
        *(f'class {name}(RefusalError):\n    """The code {code}."""' for code, name in names.items()),
        f"BY_CODE: dict[str, type[RefusalError]] = {{\n{by_code}}}",
    ]


def blocking(source: str) -> str:
    source = source.replace("hotledger._async", "hotledger._sync")
    source = re.sub(r"\bAwaitable\[(.*)\]\]", r"\1]", source.replace("Awaitable, ", ""))
    for pattern, replacement in BLOCKING:
        source = re.sub(pattern, replacement, source)
    return source


def write(path: Path, origin: str, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    header = f'# Code generated by "make generate" from {origin}. DO NOT EDIT.'
    path.write_text(f"{header}\n{text}".rstrip() + "\n", encoding="utf-8")


def main() -> None:
    package = Path(sys.argv[1] if len(sys.argv) > 1 else HERE) / "src/hotledger"
    write(package / "types.py", "api/openapi.json", "\n\n\n".join(types()))
    write(package / "refusals.py", "api/openapi.json", "\n\n\n".join(refusals()))
    for path in (HERE / "src/hotledger/_async").glob("*.py"):
        write(package / "_sync" / path.name, f"_async/{path.name}", blocking(path.read_text(encoding="utf-8")))


if __name__ == "__main__":
    main()
