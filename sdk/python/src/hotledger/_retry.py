"""What a failure means: whether to try again, when, and whether the write is in doubt."""

import random
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx

from hotledger._decode import decode
from hotledger._requests import Request, refusal
from hotledger._subject import Subject
from hotledger.errors import DoubtError, HotledgerError, RefusalError, TransportError
from hotledger.types import Problem

MAX_BACKOFF = 2.0
# These rest on a committed row that rules the request out for ever, and so end a doubt.
FINAL = {"key_voided", "key_reused", "already_applied", "account_exists"}
# Only a request that never got a connection is known not to have arrived.
UNCONNECTED = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


@dataclass(frozen=True)
class Policy:
    attempts: int
    backoff: float
    timeout: float

    def pause(self, tries: int, least: float) -> float | None:
        """The seconds until the next attempt, or None if there is to be none."""
        if tries >= self.attempts or least > self.timeout:
            return None
        half = min(self.backoff * (1 << min(tries - 1, 30)), MAX_BACKOFF) / 2
        # Jitter keeps the callers of one outage from all coming back together.
        return max(least, half) + random.uniform(0, half)


@dataclass(frozen=True)
class Failure:
    """How an attempt went wrong."""

    error: HotledgerError
    transient: bool = False
    """Another attempt may fare better, but not before `wait`."""
    doubt: bool = False
    """This attempt, or one before it, may have been applied."""
    wait: float = 0

    def of_request(self, request_id: str | None) -> "Failure":
        """Gives the error the id of its request."""
        self.error.request_id = request_id
        return self

    def after(self, earlier: object) -> "Failure":
        """Carries over the doubt of the attempt before."""
        return replace(self, doubt=True) if isinstance(earlier, Failure) and earlier.doubt else self

    def write_error(self, subject: Subject) -> HotledgerError:
        """The error of a write that ends with this failure."""
        final = isinstance(self.error, RefusalError) and self.error.code in FINAL
        return DoubtError(subject.account, subject.key, self.error) if self.doubt and not final else self.error


def refused(problem: Problem, wait: float = 0) -> Failure:
    if problem.code == "rate_limited":
        # An item of a batch has no Retry-After, and limits count by the second.
        return Failure(refusal(problem), transient=True, wait=max(wait, 1))
    if problem.code == "unavailable" or problem.status == 408:
        return Failure(refusal(problem), transient=True, wait=wait)
    unknown = problem.status >= 500
    return Failure(refusal(problem), transient=unknown, doubt=unknown, wait=wait)


def lost(what: str) -> Failure:
    """The failure of an attempt whose reply did not arrive."""
    return Failure(TransportError(what), transient=True, doubt=True)


def broken(request: Request, cause: Exception) -> Failure:
    """What became of a request that raised, or whose reply could not be read."""
    error = TransportError(f"{request.method} {request.path}: {cause!r}")
    error.__cause__ = cause
    return Failure(error, transient=True, doubt=not isinstance(cause, UNCONNECTED))


def failure_of(reply: httpx.Response) -> Failure:
    wait = retry_after(reply.headers.get("Retry-After", ""))
    try:
        problem = decode(Problem, reply.json())
    except ValueError:
        problem = None
    if problem and problem.status == reply.status_code:
        return refused(problem, wait)
    what = f"{reply.request.method} {reply.url.path}: the reply {reply.status_code} is not from hotledger"
    # A proxy's 5xx, even a 503, says nothing about what the service did.
    doubt = reply.status_code >= 500
    error = TransportError(f"{what}: {reply.text[:100]!r}")
    return Failure(error, transient=doubt or reply.status_code == 429, doubt=doubt, wait=wait)


def retry_after(header: str) -> float:
    """Reads a Retry-After of seconds or a date, as seconds from now."""
    try:
        if header.isdigit():
            return float(header)
        return (parsedate_to_datetime(header).replace(tzinfo=UTC) - datetime.now(UTC)).total_seconds()
    except ValueError:
        return 0
