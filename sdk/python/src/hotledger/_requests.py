"""Builds requests, and refuses what HTTP would quietly repair, such as a space around a key or the id "..".

The service checks the rest.
"""

import json
import re
import secrets
import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from hotledger.errors import RefusalError
from hotledger.refusals import BY_CODE
from hotledger.types import Problem

ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._:@~-]{0,127}")
KEY = re.compile(r"[!-~]([ -~]{0,253}[!-~])?")
MAX_BODY_BYTES = 64 << 10


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    body: str | None = None
    query: Mapping[str, Any] = field(default_factory=dict)
    key: str = ""
    """The Idempotency-Key header."""
    long_lived: bool = False
    """The reply may take long on purpose, as that of a stream or a long poll does."""


def new_key() -> str:
    """Returns a UUIDv7. Keys in time order keep the ledger's index fast."""
    milliseconds, nanoseconds = divmod(time.time_ns(), 1_000_000)
    fraction = nanoseconds * 4096 // 1_000_000
    version, variant = 7, 0b10
    bits = milliseconds << 80 | version << 76 | fraction << 64 | variant << 62 | secrets.randbits(62)
    return str(uuid.UUID(int=bits))


def keyed(operation: Mapping[str, Any]) -> dict[str, Any]:
    key = operation.get("key")
    return {**operation, "key": new_key() if key is None else key}


def refusal(problem: Problem) -> RefusalError:
    return BY_CODE.get(problem.code, RefusalError)(problem)


def invalid(detail: str) -> RefusalError:
    return refusal(Problem(title="Bad Request", status=400, code="invalid_request", detail=detail))


def account_path(account: object) -> str:
    if not isinstance(account, str) or not ID.fullmatch(account):
        raise invalid("an account id must be 1 to 128 of A-Z a-z 0-9 . _ : @ ~ -, and start with a letter or digit")
    return f"/v1/accounts/{account}"


def key_header(key: object) -> str:
    if not isinstance(key, str) or not KEY.fullmatch(key):
        raise invalid("a key must be 1 to 255 printable ASCII characters, with no space at either end")
    # The service drops one pair of quotes, which must not be the key's own.
    return f'"{key}"' if re.fullmatch('".*"', key) else key


def json_form(value: object) -> Any:
    """Gives the JSON form of what the json module does not know."""
    if isinstance(value, datetime):
        if value.utcoffset() is None:
            raise invalid(f"the time {value} has no zone")
        return value.isoformat()
    if isinstance(value, timedelta):
        return f"{value // timedelta(milliseconds=1)}ms"
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence):
        return list(value)
    raise invalid(f"{value!r} cannot be sent; an amount is an int of minor units")


def encode(value: Mapping[str, Any]) -> str:
    """The JSON of one operation or account, in ASCII. It holds nothing that would spoil a batch for the others."""
    try:
        text = json.dumps(value, default=json_form, allow_nan=False, separators=(",", ":"))
    except (TypeError, ValueError) as error:
        raise invalid(f"the request cannot be written as JSON: {error}") from error
    if len(text) > MAX_BODY_BYTES:
        detail = f"a request may have {MAX_BODY_BYTES} bytes"
        raise refusal(Problem(title="Request Entity Too Large", status=413, code="too_large", detail=detail))
    return text


def encode_operation(operation: Mapping[str, Any]) -> str:
    account_path(operation.get("account"))
    key_header(operation["key"])
    return encode(operation)


def parameters(query: Mapping[str, Any]) -> dict[str, Any]:
    labels = {f"metadata.{name}": value for name, value in (query.get("metadata") or {}).items()}
    return labels | {
        name.removesuffix("_"): json_form(value) if isinstance(value, datetime | timedelta) else value
        for name, value in query.items()
        if value is not None and name != "metadata"
    }
