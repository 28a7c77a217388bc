"""The items of a batch: how many fit in a request, and what its reply says of each."""

from collections import deque
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from hotledger._decode import decode
from hotledger._retry import Failure, refused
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
    """One request inside a batch, and what has become of it so far. An account's creation has no key."""

    account: str
    key: str
    body: str = ""
    outcome: T | Failure | None = None

    def verdict(self) -> T | HotledgerError:
        assert self.outcome is not None
        return self.outcome.verdict(self.account, self.key) if isinstance(self.outcome, Failure) else self.outcome


@dataclass(frozen=True)
class Route(Generic[T]):
    """A route that answers a list of requests with a list of results and refusals."""

    path: str
    listed: str
    result: type[T]
    name: str

    def body(self, items: list[Item[T]], *, atomic: bool = False) -> str:
        end = ',"atomic":true}' if atomic else "}"
        return f'{{"{self.listed}":[{",".join(item.body for item in items)}]{end}'

    def read(self, items: list[Item[T]], reply: Any) -> list[T | Failure]:
        """Raises ValueError, TypeError or LookupError for a reply that is about something else."""
        outcomes: list[T | Failure] = []
        for item, result in zip(items, reply["results"], strict=True):
            if "error" in result:
                outcomes.append(refused(decode(Problem, result["error"])))
            elif result[self.name] == (item.key or item.account):
                outcomes.append(decode(self.result, result))
            else:
                raise ValueError(f"the result for {item.key or item.account!r} is about another")
        return outcomes


OPERATIONS = Route("/v1/batch", "operations", Result, "key")
ACCOUNTS = Route("/v1/batch/accounts", "accounts", Account, "id")


def take_fitting(items: deque[Item[T]], most: int = MAX_BATCH) -> list[Item[T]]:
    """Takes the leading items that one request can carry."""
    taken: list[Item[T]] = []
    size = 0
    while items and len(taken) < most and (size := size + len(items[0].body) + 1) <= MAX_BATCH_BYTES:
        taken.append(items.popleft())
    return taken


def unsettled(items: list[Item[T]]) -> dict[Item[T], Failure]:
    """The first passing failure and all after it: a debit may have been refused for want of the credit before it."""
    again: dict[Item[T], Failure] = {}
    for item in items:
        if isinstance(item.outcome, Failure) and (again or item.outcome.transient):
            again[item] = item.outcome
    return again
