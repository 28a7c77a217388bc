"""Checks the symmetric signatures of Standard Webhooks."""

import base64
import hmac
import json
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol, get_args, get_type_hints

from hotledger._decode import decode
from hotledger.errors import WebhookError
from hotledger.types import Event

TOLERANCE = 5 * 60
EVENTS = {get_args(get_type_hints(event)["type"])[0]: event for event in get_args(Event)}


class Headers(Protocol):
    """The headers of any web framework, not all of which are a Mapping."""

    def items(self) -> Iterable[tuple[str, str]]: ...


@dataclass(frozen=True, kw_only=True, slots=True)
class UnknownEvent:
    """An event of a later release, which a receiver should acknowledge and ignore."""

    id: str
    type: str
    at: datetime
    data: Any = None


def verify_webhook(body: bytes | str, headers: Headers, secret: str) -> Event | UnknownEvent:
    """Returns the event of a webhook that is signed with the secret and under five minutes old, or raises WebhookError.

    The body must be as it arrived, not parsed and written again.
    """
    key = base64.b64decode(secret.removeprefix("whsec_"), validate=True)
    if not key:
        raise ValueError("the secret is empty")
    given = {name.lower(): value for name, value in headers.items()}
    event_id = given.get("webhook-id", "")
    timestamp = given.get("webhook-timestamp", "")
    signatures = given.get("webhook-signature", "")
    if not (event_id and signatures and (event_id + signatures).isascii() and re.fullmatch("[0-9]{1,12}", timestamp)):
        raise WebhookError("webhook-id, webhook-timestamp or webhook-signature is missing or malformed")
    if abs(time.time() - int(timestamp)) > TOLERANCE:
        raise WebhookError("webhook-timestamp is over five minutes from now")
    signed = f"{event_id}.{timestamp}.".encode() + (body.encode() if isinstance(body, str) else body)
    expected = "v1," + base64.b64encode(hmac.digest(key, signed, "sha256")).decode()
    if not any(hmac.compare_digest(expected, signature) for signature in signatures.split()):
        raise WebhookError("no signature matches the secret")
    fields = json.loads(body)
    event: Event | UnknownEvent = decode(EVENTS.get(fields["type"], UnknownEvent), fields)
    return event
