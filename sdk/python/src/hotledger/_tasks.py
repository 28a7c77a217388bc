"""Concurrency for the asyncio client. _threads has the same names for the blocking one."""

import asyncio
from asyncio import sleep as sleep
from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress

from hotledger._batch import MERGE_REQUESTS, MERGE_SIZE, Item, take_fitting
from hotledger._retry import lost
from hotledger.types import Result


class Merger:
    """Queues operations until a request is free to take them. It has no timer."""

    def __init__(self, send: Callable[[list[Item[Result]]], Awaitable[None]]) -> None:
        self._send = send
        self._waiting: deque[Item[Result]] = deque()
        self._done: dict[Item[Result], asyncio.Event] = {}
        self._senders: set[asyncio.Task[None]] = set()

    async def attempt(self, item: Item[Result]) -> None:
        self._done[item] = done = asyncio.Event()
        self._waiting.append(item)
        self._recruit()
        try:
            await done.wait()
        finally:
            del self._done[item]
            if not done.is_set():
                # A call that is cancelled while it waits is not sent.
                with suppress(ValueError):
                    self._waiting.remove(item)

    def _recruit(self) -> None:
        if self._waiting and len(self._senders) < MERGE_REQUESTS:
            # A task of its own starts after the calls that are ready have joined, and ends with no one caller.
            sender = asyncio.create_task(self._send_waiting())
            self._senders.add(sender)
            sender.add_done_callback(self._retire)

    def _retire(self, sender: asyncio.Task[None]) -> None:
        self._senders.remove(sender)
        self._recruit()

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
