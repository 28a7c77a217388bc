"""Sends requests, and sends them again."""

import secrets
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import aclosing
from typing import TypeVar

import httpx

from hotledger._async.connections import ConnectionsByOwner, Http
from hotledger._batch import OPERATIONS, Item, Route, take_fitting, unsettled
from hotledger._decode import decode
from hotledger._events import EventParser
from hotledger._requests import Request, parameters
from hotledger._retry import Failure, Policy, broken, failure_of, lost, refused
from hotledger._subject import MISDIRECTED, Subject, decode_about
from hotledger._tasks import sleep
from hotledger.errors import RefusalError, TransportError, advice
from hotledger.types import Problem

T = TypeVar("T")

# The service copies this header from a request into its reply, which ties even a refusal to its request.
ECHO = "Hotledger-Echo"
# A reply has in this header the name by which the service's log knows its request.
REQUEST_ID = "Request-Id"


class Transport:
    def __init__(self, base: str, *, http: Http | None, headers: dict[str, str], policy: Policy) -> None:
        self.base = base
        self.headers = headers
        self.policy = policy
        self.connections = ConnectionsByOwner(http, send_merged=lambda items: self.send(OPERATIONS, items))

    async def _open(self, request: Request, echo: str) -> httpx.Response:
        """Returns a reply whose body is still to be read. It raises as httpx does, or ValueError for a stray reply.

        `echo` is new for each attempt. It also names the attempt in the log, where it is found if the reply is lost.
        """
        headers = self.headers | {ECHO: echo, "X-Request-Id": echo}
        if request.body:
            headers["Content-Type"] = "application/json"
        if request.key:
            headers["Idempotency-Key"] = request.key
        connections = await self.connections.get()
        http = connections.streams if request.long_lived else connections.calls
        outgoing = http.build_request(
            request.method,
            self.base + request.path,
            content=request.body,
            params=parameters(request.query),
            headers=headers,
            timeout=self.policy.timeout,
        )
        # Following a redirect turns a POST into a GET, whose 200 would pass for success.
        reply = await http.send(outgoing, stream=True, follow_redirects=False)
        # A proxy's own reply has no such header.
        if reply.headers.get(ECHO, echo) != echo:
            await reply.aclose()
            raise ValueError(MISDIRECTED)
        return reply

    async def attempt(
        self, request: Request, read: Callable[[httpx.Response], T], subjects: Sequence[Subject] = ()
    ) -> T | Failure:
        """Sends a request once.

        `read` raises if a reply that claims success is about something else. If there are `subjects`, a refusal must
        be about one of them.
        """
        request_id = secrets.token_hex(8)
        try:
            async with aclosing(await self._open(request, request_id)) as reply:
                request_id = reply.headers.get(REQUEST_ID, request_id)
                await reply.aread()
            if reply.is_success:
                return read(reply)
        except TransportError as unsent:
            return Failure(unsent)
        except (httpx.HTTPError, OSError, ValueError, TypeError, LookupError) as error:
            return broken(request, error).of_request(request_id)
        failure = failure_of(reply)
        if subjects and isinstance(failure.error, RefusalError):
            problem = failure.error.problem
            if not any(subject.matches_refusal(problem) for subject in subjects):
                failure = broken(request, ValueError(MISDIRECTED))
        return failure.of_request(request_id)

    async def pause(self, tries: int, least: float) -> bool:
        """Waits for the next attempt, or returns False at once if there is to be none."""
        seconds = self.policy.pause(tries, least)
        if seconds is not None:
            await sleep(seconds)
        return seconds is not None

    async def retry(self, attempt: Callable[[], Awaitable[T | Failure]]) -> T | Failure:
        """Returns the first success, or else the last failure."""
        last: Failure | None = None
        tries = 0
        while True:
            outcome = await attempt()
            if not isinstance(outcome, Failure):
                return outcome
            last = outcome.after(last)
            tries += 1
            if not last.transient or not await self.pause(tries, last.wait):
                return last

    async def read(self, request: Request, kind: type[T], subject: Subject | None = None) -> T:
        """Retries a request that changes nothing, and so is never in doubt."""

        def read_reply(reply: httpx.Response) -> T:
            return decode_about(subject, kind, reply.json()) if subject else decode(kind, reply.json())

        outcome = await self.retry(lambda: self.attempt(request, read_reply))
        if isinstance(outcome, Failure):
            raise outcome.error
        return outcome

    async def write(self, subject: Subject, attempt: Callable[[], Awaitable[T | Failure]]) -> T:
        """Retries a write, and raises its refusal or its doubt."""
        try:
            outcome = await self.retry(attempt)
        except BaseException as interruption:
            # A cancellation must stay what it is, so it can only carry the doubt as a note.
            interruption.add_note(advice(subject.account, subject.key))
            raise
        if isinstance(outcome, Failure):
            raise outcome.write_error(subject)
        return outcome

    async def send(self, route: Route[T], items: list[Item[T]]) -> None:
        """Makes one attempt at a batch, and records its outcome in each item."""

        def read(reply: httpx.Response) -> list[T | Failure]:
            request_id = reply.headers.get(REQUEST_ID)
            outcomes = route.read(items, reply.json())
            return [outcome.of_request(request_id) if isinstance(outcome, Failure) else outcome for outcome in outcomes]

        reply = await self.attempt(Request(route.method, route.path, route.body(items)), read)
        for i, item in enumerate(items):
            outcome = reply if isinstance(reply, Failure) else reply[i]
            item.outcome = outcome.after(item.outcome) if isinstance(outcome, Failure) else outcome

    async def settle(self, route: Route[T], items: list[Item[T]]) -> None:
        """Sends the items that have no outcome until each has a verdict, or the attempts run out."""
        pending = deque(item for item in items if item.outcome is None)
        while pending:
            stuck = await self._settle_part(route, take_fitting(pending))
            if stuck:
                # The rest would wait as long again, and overtake those before them.
                detail = f"not sent, because an earlier part of the batch failed: {stuck.error}"
                unsent = refused(Problem(title="Service Unavailable", status=503, code="unavailable", detail=detail))
                for item in pending:
                    item.outcome = unsent
                return

    async def _settle_part(self, route: Route[T], items: list[Item[T]]) -> Failure | None:
        """Retries one request's items. If some still have a transient failure when it gives up, returns the first."""
        tries = 0
        while True:
            await self.send(route, items)
            again = unsettled(items)
            if not again:
                return None
            # A rate limit lets a few through in each round, however many it takes.
            tries = 1 if len(again) < len(items) else tries + 1
            items = list(again)
            if not await self.pause(tries, max(failure.wait for failure in again.values())):
                return again[items[0]]

    async def events(self, request: Request) -> AsyncGenerator[tuple[str, str], None]:
        """Gives the name and data of a stream's events, over as many connections as it takes."""
        tries = 0
        while True:
            request_id = secrets.token_hex(8)
            try:
                async with aclosing(await self._open(request, request_id)) as reply:
                    request_id = reply.headers.get(REQUEST_ID, request_id)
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
            except (httpx.HTTPError, OSError, ValueError) as error:
                failure = broken(request, error)
            tries += 1
            if not failure.transient or not await self.pause(tries, failure.wait):
                raise failure.of_request(request_id).error
