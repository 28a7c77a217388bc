"""Sends requests, and sends them again."""

from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import aclosing
from typing import Any, TypeVar

import httpx

from hotledger._batch import Item, Route, take_fitting, unsettled
from hotledger._decode import decode
from hotledger._events import EventParser
from hotledger._requests import parameters
from hotledger._retry import Failure, Policy, broken, failure_of, lost, refused
from hotledger._tasks import sleep
from hotledger.errors import advice
from hotledger.types import Problem

T = TypeVar("T")


class Transport:
    def __init__(self, http: httpx.AsyncClient, base: str, headers: dict[str, str], policy: Policy) -> None:
        self.http = http
        self.base = base
        self.headers = headers
        self.policy = policy

    def request(
        self, method: str, path: str, body: str | None = None, *, key: str = "", query: Mapping[str, Any] | None = None
    ) -> httpx.Request:
        headers = self.headers | ({"Content-Type": "application/json"} if body else {})
        if key:
            headers["Idempotency-Key"] = key
        url, timeout = self.base + path, self.policy.timeout
        params = parameters(query or {})
        return self.http.build_request(method, url, content=body, params=params, headers=headers, timeout=timeout)

    async def attempt(self, request: httpx.Request, read: Callable[[httpx.Response], T]) -> T | Failure:
        """Sends a request once. `read` raises if a reply that claims success is about something else."""
        try:
            # Following a redirect turns a POST into a GET, whose 200 would pass for success.
            reply = await self.http.send(request, follow_redirects=False)
            return read(reply) if reply.is_success else failure_of(reply)
        except (httpx.HTTPError, OSError, ValueError, TypeError, LookupError) as error:
            return broken(request, error)

    async def pause(self, tries: int, least: float) -> bool:
        """Waits for the next attempt, or returns False at once if there is to be none."""
        seconds = self.policy.pause(tries, least)
        if seconds is not None:
            await sleep(seconds)
        return seconds is not None

    async def retry(self, attempt: Callable[[], Awaitable[T | Failure]]) -> T | Failure:
        """Returns the first success, or else the last failure."""
        last, tries = None, 0
        while isinstance(outcome := await attempt(), Failure):
            last, tries = outcome.after(last), tries + 1
            if not last.transient or not await self.pause(tries, last.wait):
                return last
        return outcome

    async def read(self, request: httpx.Request, kind: type[T]) -> T:
        """Retries a request that changes nothing, and so is never in doubt."""
        outcome = await self.retry(lambda: self.attempt(request, lambda reply: decode(kind, reply.json())))
        if isinstance(outcome, Failure):
            raise outcome.error
        return outcome

    async def write(self, account: str, key: str, attempt: Callable[[], Awaitable[T | Failure]]) -> T:
        try:
            outcome = await self.retry(attempt)
        except BaseException as interruption:
            # A cancellation must stay what it is, so it can only carry the doubt as a note.
            interruption.add_note(advice(account, key))
            raise
        if isinstance(outcome, Failure):
            raise outcome.verdict(account, key)
        return outcome

    async def send(self, route: Route[T], items: list[Item[T]]) -> None:
        """Makes one attempt at a batch, and records its outcome in each item."""
        request = self.request("POST", route.path, route.body(items))
        reply = await self.attempt(request, lambda reply: route.read(items, reply.json()))
        for i, item in enumerate(items):
            outcome = reply if isinstance(reply, Failure) else reply[i]
            item.outcome = outcome.after(item.outcome) if isinstance(outcome, Failure) else outcome

    async def settle(self, route: Route[T], items: list[Item[T]]) -> None:
        """Sends the items that have no outcome until each has a verdict, or the attempts run out."""
        pending = deque(item for item in items if item.outcome is None)
        while pending:
            if stuck := await self._settle_part(route, take_fitting(pending)):
                # The rest would wait as long again, and overtake those before them.
                detail = f"not sent, because an earlier part of the batch failed: {stuck.error}"
                unsent = refused(Problem(title="Service Unavailable", status=503, code="unavailable", detail=detail))
                for item in pending:
                    item.outcome = unsent
                return

    async def _settle_part(self, route: Route[T], items: list[Item[T]]) -> Failure | None:
        """Returns the failure, if it leaves an item with a passing one."""
        tries = 0
        while True:
            await self.send(route, items)
            if not (again := unsettled(items)):
                return None
            # A rate limit lets a few through in each round, however many it takes.
            tries = 1 if len(again) < len(items) else tries + 1
            items = list(again)
            if not await self.pause(tries, max(failure.wait for failure in again.values())):
                return again[items[0]]

    async def events(self, request: httpx.Request) -> AsyncGenerator[tuple[str, str], None]:
        """Gives the name and data of a stream's events, over as many connections as it takes."""
        tries = 0
        while True:
            try:
                async with aclosing(await self.http.send(request, stream=True, follow_redirects=False)) as reply:
                    if reply.is_success:
                        parser = EventParser()
                        async for chunk in reply.aiter_bytes():
                            for event in parser.feed(chunk):
                                tries = 0
                                yield event
                        failure = lost("the stream ended")
                    else:
                        await reply.aread()
                        failure = failure_of(reply)
            except (httpx.HTTPError, OSError) as error:
                failure = broken(request, error)
            tries += 1
            if not failure.transient or not await self.pause(tries, failure.wait):
                raise failure.error
