"""Connections, which no two processes or event loops may share."""

import ssl
from collections.abc import Awaitable, Callable, Hashable
from functools import cached_property

import httpx

from hotledger._batch import Item
from hotledger._tasks import Merger, OwnerWatch, current_owner
from hotledger.errors import TransportError
from hotledger.types import Result

CALL_LIMITS = httpx.Limits(max_connections=100, max_keepalive_connections=20)
STREAM_LIMITS = httpx.Limits(max_connections=None, max_keepalive_connections=20)

Http = httpx.AsyncClient | Callable[[], httpx.AsyncClient]


class Connections:
    """The connections of one owner, and the merged calls that wait for them."""

    def __init__(self, *, calls: httpx.AsyncClient, streams: httpx.AsyncClient, merger: Merger) -> None:
        self.calls = calls
        self.streams = streams
        """Streams and long polls keep their connections, so they must not take those that a debit needs."""
        self.merger = merger
        self.watch = OwnerWatch()


class ConnectionsByOwner:
    """Gives each owner connections of its own. An owner is a process, or for asyncio an event loop.

    Processes that shared a connection would read each other's replies, and a connection dies with its event loop.
    """

    def __init__(self, http: Http | None, send_merged: Callable[[list[Item[Result]]], Awaitable[None]]) -> None:
        self._http = http
        self._send_merged = send_merged
        # A forked process keeps its parent's entry untouched, since closing those connections could end them for both.
        self._by_owner: dict[Hashable, Connections] = {}

    async def get(self) -> Connections:
        owner = current_owner()
        if owner not in self._by_owner:
            made = self._make(owner)
            # Of two threads that come first together, one drops what it made, which has not connected yet.
            if self._by_owner.setdefault(owner, made) is made:
                await made.watch.start(lambda: self._close(owner))
        return self._by_owner[owner]

    async def aclose(self) -> None:
        """Closes the caller's connections. Those of another event loop close when it ends."""
        connections = self._by_owner.get(current_owner())
        if connections:
            await connections.watch.finish()

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        """Loading the authorities' certificates is slow, so all connections share them."""
        return httpx.create_ssl_context()

    def _make(self, owner: Hashable) -> Connections:
        merger = Merger(self._send_merged)
        if self._http is None:
            calls = httpx.AsyncClient(verify=self._tls, limits=CALL_LIMITS)
            streams = httpx.AsyncClient(verify=self._tls, limits=STREAM_LIMITS)
            return Connections(calls=calls, streams=streams, merger=merger)
        if callable(self._http):
            return Connections(calls=self._http(), streams=self._http(), merger=merger)
        if self._by_owner.keys() - {owner}:
            raise TransportError(
                "not sent, because the httpx client given as `http` was used in another process or event loop; "
                "give a function that makes one"
            )
        return Connections(calls=self._http, streams=self._http, merger=merger)

    async def _close(self, owner: Hashable) -> None:
        # The user's own httpx client is theirs to close, and stays bound to its first owner.
        if isinstance(self._http, httpx.AsyncClient) or owner != current_owner():
            return
        connections = self._by_owner.pop(owner)
        await connections.calls.aclose()
        await connections.streams.aclose()
