"""Concurrency for the asyncio client. _threads has the same names for the blocking one."""

import asyncio
import os
from asyncio import Lock as Lock
from asyncio import sleep as sleep
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable, Hashable, Iterator
from contextlib import contextmanager, suppress

from hotledger._batch import MERGE_REQUESTS, MERGE_SIZE, Item, take_fitting
from hotledger._retry import lost
from hotledger.types import Result


def current_owner() -> Hashable:
    """Identifies those who may share connections with the caller."""
    return os.getpid(), asyncio.get_running_loop()


class OwnerWatch:
    """Runs a clean-up once: at `finish`, or when the event loop ends.

    asyncio has no hook for the end of a loop, but `asyncio.run` closes all open async generators just before it.
    """

    async def start(self, clean_up: Callable[[], Awaitable[None]]) -> None:
        async def until_closed() -> AsyncGenerator[None, None]:
            try:
                yield
            finally:
                await clean_up()

        self._generator = until_closed()
        await anext(self._generator)

    async def finish(self) -> None:
        await self._generator.aclose()


class Merger:
    """Client-side batching: queues operations until a request is free to take them. It has no timer."""

    def __init__(self, send: Callable[[list[Item[Result]]], Awaitable[None]]) -> None:
        self._send = send
        self._waiting: deque[Item[Result]] = deque()
        self._done: dict[Item[Result], asyncio.Event] = {}
        self._senders: set[asyncio.Task[None]] = set()

    async def attempt(self, item: Item[Result]) -> None:
        done = asyncio.Event()
        self._done[item] = done
        self._waiting.append(item)
        self._start_sender_if_needed()
        try:
            await done.wait()
        finally:
            del self._done[item]
            if not done.is_set():
                # A call that is cancelled while it waits is not sent.
                with suppress(ValueError):
                    self._waiting.remove(item)

    def _start_sender_if_needed(self) -> None:
        if self._waiting and len(self._senders) < MERGE_REQUESTS:
            # As a task of its own, it starts after the calls that are ready have joined, and no caller can cancel it.
            sender = asyncio.create_task(self._send_waiting())
            self._senders.add(sender)
            sender.add_done_callback(self._sender_ended)

    def _sender_ended(self, sender: asyncio.Task[None]) -> None:
        self._senders.remove(sender)
        self._start_sender_if_needed()

    async def _send_waiting(self) -> None:
        items = take_fitting(self._waiting, MERGE_SIZE)
        try:
            if items:
                await self._send(items)
        finally:
            for item in items:
                item.outcome = item.outcome or lost("the request that carried it was interrupted")
                if item in self._done:
                    self._done[item].set()


@contextmanager
def repeating(interval: float, action: Callable[[], Awaitable[None]]) -> Iterator[None]:
    """Runs the action in the background, with the interval before each run, until the block ends."""

    async def repeat() -> None:
        while True:
            await sleep(interval)
            await action()

    task = asyncio.create_task(repeat())
    try:
        yield
    finally:
        task.cancel()
