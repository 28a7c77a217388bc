"""Accounts, lists and streams."""

import json
import math
from collections.abc import AsyncGenerator, AsyncIterator, Iterable, Mapping
from contextlib import aclosing
from dataclasses import replace
from typing import Any, Literal, Protocol, TypeVar, Unpack

import httpx

from hotledger import types as api
from hotledger._async.operations import Operations
from hotledger._batch import ACCOUNTS, CHANGES
from hotledger._decode import decode
from hotledger._requests import Request, account_path, encode
from hotledger._retry import Failure
from hotledger._subject import Subject, decode_about
from hotledger.errors import HotledgerError

MAX_PAGE = 1000
MAX_USAGE_PAGE = 50_000
MAX_FEED_WAIT = 30

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
P = TypeVar("P", bound="Page[Any]")


class Page(Protocol[T_co]):
    @property
    def data(self) -> Iterable[T_co]: ...
    @property
    def next(self) -> str | None: ...


class AsyncHotledger(Operations):
    """A client of a hotledger service. Share one, so that connections are reused.

    It may be used before and after a fork, and for asyncio in one event loop after another.

    A list fetches a page at a time, and its `limit` is the size of a page, not of the list.
    """

    async def create_account(self, **fields: Unpack[api.NewAccount]) -> api.Account:
        """The same request again succeeds and changes nothing. Another for the same id raises AccountExistsError."""
        return await self._write_account(fields.get("id", ""), "POST", "/v1/accounts", fields)

    async def create_accounts(self, accounts: Iterable[api.NewAccount]) -> list[api.Account | HotledgerError]:
        """Creates any number of accounts in order, and gives each one or its error."""
        return await self._write_each(
            ACCOUNTS, accounts, encode_one=encode, subject_of=lambda account: Subject(account.get("id", ""))
        )

    async def change_account(self, account: str, **settings: Unpack[api.AccountChange]) -> api.Account:
        """Replaces each named setting whole, and clears one that is None."""
        return await self._write_account(account, "PATCH", account_path(account), settings)

    async def change_accounts(self, changes: Iterable[api.AccountUpdate]) -> list[api.Account | HotledgerError]:
        """Makes any number of changes, and gives each account as it is afterwards, or its error."""
        return await self._write_each(
            CHANGES, changes, encode_one=encode, subject_of=lambda change: Subject(change.get("id", ""))
        )

    async def try_account_change(self, account: str, **settings: Unpack[api.AccountChange]) -> api.Account:
        """Gives the account as a change would leave it, or raises as the change would. It stores nothing."""
        request = Request("PATCH", account_path(account), encode(settings), query={"dry_run": "true"})
        return await self._transport.read(request, api.Account, Subject(account))

    async def create_token(self, **fields: Unpack[api.NewToken]) -> api.Token:
        """Makes a read-only token for a browser."""
        return await self._transport.read(Request("POST", "/v1/tokens", encode(fields)), api.Token)

    async def get_account(self, account: str, **query: Unpack[api.GetAccountQuery]) -> api.Account:
        return await self._get(account_path(account), query, api.Account, Subject(account))

    async def get_operation(self, account: str, key: str) -> api.Result:
        """OperationNotFoundError does not end a doubt, since the operation may still be on its way. `resolve` does."""
        return await self._get(account_path(account) + "/operations", {"key": key}, api.Result, Subject(account, key))

    async def get_operation_state(self, account: str, key: str) -> api.OperationState:
        """What became of an operation: how a hold stands now, and what was captured, refunded, revoked or lapsed.

        It reads on until the service's search has reached the present.
        """
        path = account_path(account) + "/operations/state"
        query = {"key": key, "limit": MAX_PAGE}
        entries: list[api.Entry] = []
        while True:
            state = await self._get(path, query, api.OperationState, Subject(account, key))
            entries.extend(state.entries)
            if not state.next:
                return replace(state, entries=entries)
            query["after"] = state.next

    async def get_usage(self, **query: Unpack[api.GetUsageQuery]) -> list[api.Usage]:
        """Totals committed operations by period and group. It returns the rows of all the report's pages."""
        return [row async for row in self.list_usage(**query)]

    def list_usage(self, **query: Unpack[api.GetUsageQuery]) -> AsyncIterator[api.Usage]:
        """`get_usage` for a report that is too long to hold."""
        return self._list("/v1/usage", {"limit": MAX_USAGE_PAGE, **query}, api.UsagePage)

    async def get_lock(self) -> api.Lock:
        """Says how far the past is locked."""
        return await self._get("/v1/lock", {}, api.Lock)

    async def set_lock(self, **fields: Unpack[api.NewLock]) -> api.Lock:
        """Closes the past: what is dated before it then raises PeriodLockedError. It is safe to call again."""
        return await self._transport.read(Request("PUT", "/v1/lock", encode(fields)), api.Lock)

    async def get_status(self) -> api.Status:
        return await self._get("/v1/status", {}, api.Status)

    async def get_clock(self) -> api.Clock:
        """The time of a service that runs with --test-clock."""
        return await self._get("/v1/clock", {}, api.Clock)

    async def move_clock(self, **move: Unpack[api.ClockMove]) -> api.Clock:
        """Moves a test clock forward, and returns once all that fell due is written.

        An `advance` is never sent twice, so after a TransportError read the clock to see whether it has moved.
        """
        request = Request("POST", "/v1/clock", encode(move), long_lived=True)
        if "advance" not in move:
            return await self._transport.read(request, api.Clock)
        outcome = await self._transport.attempt(request, lambda reply: decode(api.Clock, reply.json()))
        if isinstance(outcome, Failure):
            raise outcome.error
        return outcome

    def list_events(self, **query: Unpack[api.ListEventsQuery]) -> AsyncIterator[api.UndeliveredEvent]:
        """The events that their receivers have not taken, oldest first."""
        return self._list("/v1/events", query, api.UndeliveredEventPage)

    async def resend_events(self, **chosen: Unpack[api.EventFilter]) -> int:
        """Has undelivered events tried again at once, and counts them. With no arguments it chooses all."""
        resent = await self._transport.read(Request("POST", "/v1/events/resend", encode(chosen)), api.Resent)
        return resent.count

    def list_accounts(self, **query: Unpack[api.ListAccountsQuery]) -> AsyncIterator[api.Account]:
        return self._list("/v1/accounts", query, api.AccountPage)

    def list_entries(self, account: str, **query: Unpack[api.ListEntriesQuery]) -> AsyncIterator[api.Entry]:
        """An account's committed history."""
        return self._list(account_path(account) + "/entries", query, api.EntryPage)

    def list_summaries(self, account: str, **query: Unpack[api.ListSummariesQuery]) -> AsyncIterator[api.Summary]:
        return self._list(account_path(account) + "/summary", query, api.SummaryPage)

    def list_holds(self, account: str, **query: Unpack[api.ListHoldsQuery]) -> AsyncIterator[api.OpenHold]:
        return self._list(account_path(account) + "/holds", query, api.OpenHoldPage)

    def list_items(self, account: str, **query: Unpack[api.ListItemsQuery]) -> AsyncIterator[api.OpenItem]:
        """The open items of a suspense register."""
        return self._list(account_path(account) + "/items", query, api.OpenItemPage)

    async def list_grants(self, account: str, **query: Unpack[api.ListGrantsQuery]) -> AsyncIterator[api.Grant]:
        """An account's live grants, in spending order."""
        page = await self._get(account_path(account) + "/grants", query, api.GrantPage)
        for grant in page.data:
            yield grant

    def list_balances(self, **query: Unpack[api.ListBalancesQuery]) -> AsyncIterator[api.BalancesPage]:
        """The figures of many accounts over one period, a page at a time."""
        return self._pages("/v1/balances", query, api.BalancesPage)

    async def feed(self, *, follow: bool = False, **query: Unpack[api.FeedQuery]) -> AsyncIterator[api.FeedPage]:
        """Every committed entry of the ledger once, a page at a time.

        Store a page's `next` together with what its entries did, and pass it as `after` to resume. With `follow` it
        waits for new entries instead of ending, and gives a page, perhaps empty, at least every 30 seconds.
        """
        # The reply must come within an attempt's timeout.
        seconds = min(self._transport.policy.timeout / 2, MAX_FEED_WAIT)
        wait = f"{math.ceil(seconds * 1000)}ms" if follow else None
        async for page in self._pages("/v1/entries", {**query, "wait": wait}, api.FeedPage):
            yield page
            if not page.more and not follow:
                return

    async def stream(self, *accounts: str) -> AsyncGenerator[api.Account, None]:
        """The state of each account now, and again whenever it changes. It reconnects, and then repeats the states."""
        async with aclosing(self._events({"account": accounts})) as events:
            async for name, data in events:
                if name == "balance":
                    yield decode(api.Account, json.loads(data))

    async def stream_eligibility(
        self, prefix: str, *, amount: int | None = None
    ) -> AsyncGenerator[api.Eligibility | Literal["ready"], None]:
        """Whether each account under a prefix can spend, then "ready", then each change. A reconnection starts over.

        With `amount`, an account is blocked if it cannot spend that much.
        """
        async with aclosing(self._events({"prefix": prefix, "amount": amount})) as events:
            async for name, data in events:
                if name == "eligibility":
                    yield decode(api.Eligibility, json.loads(data))
                elif name == "ready":
                    yield "ready"

    def _events(self, query: Mapping[str, Any]) -> AsyncGenerator[tuple[str, str], None]:
        return self._transport.events(Request("GET", "/v1/stream", query=query, long_lived=True))

    async def _write_account(self, account: str, method: str, path: str, body: Mapping[str, Any]) -> api.Account:
        subject = Subject(account)

        def read(reply: httpx.Response) -> api.Account:
            return decode_about(subject, api.Account, reply.json())

        request = Request(method, path, encode(body))
        return await self._transport.write(subject, lambda: self._transport.attempt(request, read))

    async def _get(self, path: str, query: Mapping[str, Any], kind: type[T], subject: Subject | None = None) -> T:
        request = Request("GET", path, query=query, long_lived=bool(query.get("wait")))
        return await self._transport.read(request, kind, subject)

    async def _pages(self, path: str, query: Mapping[str, Any], kind: type[P]) -> AsyncIterator[P]:
        query = {"limit": MAX_PAGE, **query}
        while True:
            page = await self._get(path, query, kind)
            yield page
            if not page.next:
                return
            query["after"] = page.next

    async def _list(self, path: str, query: Mapping[str, Any], kind: type[Page[T]]) -> AsyncIterator[T]:
        async for page in self._pages(path, query, kind):
            for row in page.data:
                yield row
