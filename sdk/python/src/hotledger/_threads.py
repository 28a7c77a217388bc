"""Concurrency for the blocking client. _tasks has the same names for the asyncio one."""

import os
import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from threading import Lock as Lock
from time import sleep as sleep

from hotledger._batch import MERGE_REQUESTS, MERGE_SIZE, Item, take_fitting
from hotledger._retry import lost
from hotledger.types import Result


def current_owner() -> Hashable:
    """Identifies those who may share connections with the caller."""
    return os.getpid()


class OwnerWatch:
    """Runs a clean-up at `finish`. The end of a process closes its connections without one."""

    def start(self, clean_up: Callable[[], None]) -> None:
        self._clean_up = clean_up

    def finish(self) -> None:
        self._clean_up()


class Merger:
    """Client-side batching: queues operations until a request is free. The callers' own threads do the sending."""

    def __init__(self, send: Callable[[list[Item[Result]]], None]) -> None:
        self._send = send
        self._waiting: deque[Item[Result]] = deque()
        self._sent: set[Item[Result]] = set()
        self._senders = 0
        self._changed = threading.Condition()

    def attempt(self, item: Item[Result]) -> None:
        with self._changed:
            self._waiting.append(item)
        try:
            while True:
                items = self._await_turn(item)
                if not items:
                    return
                self._send_taken(items)
        except BaseException:
            # A call that is interrupted while it waits is not sent.
            with self._changed, suppress(ValueError):
                self._waiting.remove(item)
            raise

    def _await_turn(self, item: Item[Result]) -> list[Item[Result]]:
        """Returns a batch for this thread to send, or nothing once its own item has an outcome."""
        with self._changed:
            while item in self._sent or (item.outcome is None and self._senders == MERGE_REQUESTS):
                self._changed.wait()
            if item.outcome is not None:
                return []
            items = take_fitting(self._waiting, MERGE_SIZE)
            self._sent.update(items)
            self._senders += 1
            return items

    def _send_taken(self, items: list[Item[Result]]) -> None:
        try:
            self._send(items)
        finally:
            with self._changed:
                for item in items:
                    item.outcome = item.outcome or lost("the request that carried it was interrupted")
                self._sent.difference_update(items)
                self._senders -= 1
                self._changed.notify_all()


@contextmanager
def repeating(interval: float, action: Callable[[], None]) -> Iterator[None]:
    """Runs the action in the background, with the interval before each run, until the block ends."""
    ended = threading.Event()

    def repeat() -> None:
        while not ended.wait(interval):
            try:
                action()
            except RuntimeError:
                # The block does not wait for a run, so httpx may find the client closed.
                if not ended.is_set():
                    raise

    threading.Thread(target=repeat, name="hotledger renewals", daemon=True).start()
    try:
        yield
    finally:
        ended.set()
