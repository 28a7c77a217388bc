"""The items of a batch: how many fit in a request, and what its reply says of each."""

from collections import deque
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from hotledger._decode import decode
from hotledger._retry import Failure, refused
from hotledger._subject import MISDIRECTED, Subject, decode_about
from hotledger.errors import HotledgerError
from hotledger.types import Account, Problem, Result

T = TypeVar("T")

MAX_BATCH = 10_000
# The service's 8 MiB, less room for what surrounds the items.
MAX_BATCH_BYTES = (8 << 20) - 64
# More than one, so that a merged batch can be decided while the one before it commits.
MERGE_REQUESTS = 4
# Keeps a merged call from waiting behind a very long batch.
MERGE_SIZE = 1000


@dataclass(eq=False)
class Item(Generic[T]):
    """One request inside a batch, and what has become of it so far."""

    subject: Subject
    body: str = ""
    outcome: T | Failure | None = None

    def result_or_error(self) -> T | HotledgerError:
        assert self.outcome is not None
        return self.outcome.write_error(self.subject) if isinstance(self.outcome, Failure) else self.outcome


@dataclass(frozen=True)
class Route(Generic[T]):
    """A route that answers a list of requests with a list of results and refusals."""

    path: str
    field: str
    """The field of the body that has the requests."""
    result: type[T]
    method: str = "POST"

    def body(self, items: list[Item[T]], *, atomic: bool = False) -> str:
        requests = ",".join(item.body for item in items)
        end = ',"atomic":true}' if atomic else "}"
        return f'{{"{self.field}":[{requests}]{end}'

    def read(self, items: list[Item[T]], reply: Any) -> list[T | Failure]:
        """Raises ValueError, TypeError or LookupError for a reply that is about something else.

        One stray result shows that the whole reply is another request's, its refusals included.
        """
        return [self._read_one(item.subject, result) for item, result in zip(items, reply["results"], strict=True)]

    def _read_one(self, subject: Subject, fields: Any) -> T | Failure:
        if "error" not in fields:
            return decode_about(subject, self.result, fields)
        problem = decode(Problem, fields["error"])
        if not subject.matches_refusal(problem):
            raise ValueError(MISDIRECTED)
        return refused(problem)


OPERATIONS = Route(path="/v1/batch", field="operations", result=Result)
ACCOUNTS = Route(path="/v1/batch/accounts", field="accounts", result=Account)
CHANGES = Route(path="/v1/batch/accounts", field="accounts", result=Account, method="PATCH")


def take_fitting(items: deque[Item[T]], most: int = MAX_BATCH) -> list[Item[T]]:
    """Takes the leading items that one request can carry."""
    taken: list[Item[T]] = []
    size = 0
    while items and len(taken) < most:
        size += len(items[0].body) + len(",")
        if size > MAX_BATCH_BYTES:
            break
        taken.append(items.popleft())
    return taken


def unsettled(items: list[Item[T]]) -> dict[Item[T], Failure]:
    """The first transient failure and all after it: a debit may have been refused for want of a credit before it."""
    again: dict[Item[T], Failure] = {}
    for item in items:
        if isinstance(item.outcome, Failure) and (again or item.outcome.transient):
            again[item] = item.outcome
    return again
