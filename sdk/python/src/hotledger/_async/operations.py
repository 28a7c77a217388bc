"""The part of a client that moves money."""

import re
import time
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any, Literal, Self, TypeVar, Unpack, cast
from urllib.parse import quote

import httpx

from hotledger import types as api
from hotledger._async.transport import Transport
from hotledger._batch import OPERATIONS, Item, Route
from hotledger._decode import decode
from hotledger._hold import Hold
from hotledger._requests import account_path, encode, encode_operation, key_header, keyed
from hotledger._retry import Failure, Policy, refusal
from hotledger._tasks import Merger, repeating
from hotledger.errors import DoubtError, HotledgerError, RefusalError
from hotledger.refusals import AlreadyAppliedError
from hotledger.types import Result

T = TypeVar("T")


class Operations:
    def __init__(
        self,
        url: str,
        *,
        api_key: str | None = None,
        ack: Literal["database", "journal"] | None = None,
        attempts: int = 8,
        backoff: float = 0.05,
        timeout: float = 30,
        merge: bool = False,
        http: httpx.AsyncClient | None = None,
    ) -> None:
        """Takes an address such as "http://127.0.0.1:8080". It does not connect yet.

        Args:
            api_key: The secret of a line in the service's --api-keys file, or a token.
            ack: Overrides the service's default for this client's operations.
            attempts: Tries for each call. 1 turns retries off.
            backoff: The longest pause before the first retry, in seconds. It doubles up to 2.
            timeout: Bounds each wait on the network, the silence on a stream, and a Retry-After worth waiting for.
            merge: Sends concurrent operations together. Each keeps its own verdict and retries.
            http: Your own client, for instance to trust a private authority. It must not resend requests itself.
        """
        # Neither the address nor the key is repeated, because both may hold a secret.
        if not re.fullmatch(r"https?://[^/?#\s]+(/[^?#]*)?", url):
            raise ValueError("the service's URL must look like http://127.0.0.1:8080")
        if api_key and not re.fullmatch("[!-~]([ -~]*[!-~])?", api_key):
            raise ValueError("api_key must be printable ASCII, with no space or line end around it")
        if not (attempts >= 1 and backoff >= 0 and timeout > 0):
            raise ValueError("attempts must be at least 1, backoff at least 0, and timeout above 0")
        headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        if ack:
            headers["Hotledger-Ack"] = ack
        self._owns_http = http is None
        self._transport = Transport(
            http or httpx.AsyncClient(), url.rstrip("/"), headers, Policy(attempts, backoff, timeout)
        )
        self._merger = Merger(partial(self._transport.send, OPERATIONS)) if merge else None

    async def aclose(self) -> None:
        """Closes the connections, unless they are those of your own `http`."""
        if self._owns_http:
            await self._transport.http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def debit(self, account: str, *, key: str | None = None, **fields: Unpack[api.DebitRequest]) -> Result:
        """Takes an amount, in minor units, out of an account."""
        return await self._apply({**fields, "type": "debit", "account": account, "key": key})

    async def credit(self, account: str, *, key: str | None = None, **fields: Unpack[api.CreditRequest]) -> Result:
        """Adds an amount. With `expires_at` or `priority` it is a grant."""
        return await self._apply({**fields, "type": "credit", "account": account, "key": key})

    async def transfer(self, account: str, *, key: str | None = None, **fields: Unpack[api.TransferRequest]) -> Result:
        """Moves an amount to another account."""
        return await self._apply({**fields, "type": "transfer", "account": account, "key": key})

    async def hold(self, account: str, *, key: str | None = None, **fields: Unpack[api.HoldRequest]) -> Result:
        """Reserves an amount. The result's key is the `ref` of a capture, renewal or release."""
        return await self._apply({**fields, "type": "hold", "account": account, "key": key})

    async def capture(self, account: str, *, key: str | None = None, **fields: Unpack[api.CaptureRequest]) -> Result:
        """Spends from a hold, by default all that is left, and frees the rest."""
        return await self._apply({**fields, "type": "capture", "account": account, "key": key})

    async def release(self, account: str, *, key: str | None = None, **fields: Unpack[api.ReleaseRequest]) -> Result:
        """Frees all that is left of a hold."""
        return await self._apply({**fields, "type": "release", "account": account, "key": key})

    async def renew(self, account: str, *, key: str | None = None, **fields: Unpack[api.RenewalRequest]) -> Result:
        """Books what a hold has used, and reserves anew."""
        return await self._apply({**fields, "type": "renewal", "account": account, "key": key})

    async def refund(self, account: str, *, key: str | None = None, **fields: Unpack[api.RefundRequest]) -> Result:
        """Gives back a debit or capture, by default all that is left of it."""
        return await self._apply({**fields, "type": "refund", "account": account, "key": key})

    async def adjust(self, account: str, *, key: str | None = None, **fields: Unpack[api.AdjustmentRequest]) -> Result:
        """Changes the balance by a signed `amount`, or to `balance`. It is not spending."""
        return await self._apply({**fields, "type": "adjustment", "account": account, "key": key})

    async def revoke(self, account: str, *, key: str | None = None, **fields: Unpack[api.RevocationRequest]) -> Result:
        """Takes a credit back."""
        return await self._apply({**fields, "type": "revocation", "account": account, "key": key})

    async def void(self, account: str, *, key: str | None = None, **fields: Unpack[api.VoidRequest]) -> Result:
        """Makes sure that the key `ref` never applies, or raises AlreadyAppliedError."""
        return await self._apply({**fields, "type": "void", "account": account, "key": key})

    async def apply(self, operation: api.Operation) -> Result:
        """Sends any operation, under a new key if it has none.

        Name a key after the event that it pays for, and the operation applies once even if your own process restarts,
        or the call is cancelled, and you send it again.
        """
        return await self._apply(operation)

    async def resolve(self, account: str, key: str) -> Result | None:
        """Ends the doubt about a key by voiding it.

        It returns the operation if that had applied, and None if it had not and now never will. After an error the
        doubt stands.
        """
        try:
            await self.void(account, ref=key)
        except HotledgerError as error:
            if isinstance(error, AlreadyAppliedError) and error.problem.operation:
                return error.problem.operation
            # The caller's doubt is about its own key, not the void's.
            raise DoubtError(account, key, error.last if isinstance(error, DoubtError) else error) from error
        return None

    @asynccontextmanager
    async def with_hold(
        self, account: str, *, key: str | None = None, force: bool = False, **fields: Unpack[api.HoldRequest]
    ) -> AsyncIterator[Hold]:
        """Holds an amount, renews it while the block runs, then captures `hold.cost`. If the block raises, it releases.

        `force` books a cost that is above the hold, or comes after its expiry, even if funds or caps do not allow it.
        """
        asked = time.monotonic()
        held = await self.hold(account, key=key, **fields)
        hold = Hold(held, asked)

        async def renew() -> None:
            asked = time.monotonic()
            await self.renew(account, ref=hold.key)
            hold._renewed = asked

        async def keep() -> None:
            try:
                await renew()
            except HotledgerError as error:
                hold._not_renewed(error)

        try:
            if held.replayed:
                # It may have been closed long ago, and then nothing would pay for the work.
                await renew()
            with repeating(hold._interval, keep):
                yield hold
        except BaseException:
            # The work's error is the one to report, and a hold that is not released expires.
            with suppress(HotledgerError):
                await self.release(account, ref=hold.key)
            raise
        if hold.cost == 0:
            hold.result = await self.release(account, ref=hold.key)
        else:
            hold.result = await self.capture(account, ref=hold.key, amount=hold.cost, force=force)

    async def batch(self, operations: Iterable[api.Operation]) -> list[Result | HotledgerError]:
        """Applies any number of operations in order, and gives each one's result or error.

        One that fails for a passing reason is retried, and may then apply after later ones. The refusals that followed
        it are retried with it.
        """
        return await self._each(OPERATIONS, map(keyed, operations), encode_operation)

    async def atomic(self, operations: Iterable[api.Operation]) -> list[Result]:
        """Applies all the operations or none. A refusal's `problem.index` says which was at fault."""
        items: list[Item[Result]] = []
        for index, operation in enumerate(map(keyed, operations)):
            try:
                body = encode_operation(operation)
            except RefusalError as error:
                raise refusal(replace(error.problem, index=index)) from None
            items.append(Item(operation["account"], operation["key"], body))
        if not items:
            return []
        request = self._transport.request("POST", OPERATIONS.path, OPERATIONS.body(items, atomic=True))

        def read(reply: httpx.Response) -> list[Result]:
            results = [result for result in OPERATIONS.read(items, reply.json()) if isinstance(result, Result)]
            if len(results) < len(items):
                raise ValueError("an atomic batch was answered with a refusal among its results")
            return results

        return await self._transport.write(
            items[0].account, items[0].key, lambda: self._transport.attempt(request, read)
        )

    async def _apply(self, given: Mapping[str, Any]) -> Result:
        fields = keyed(given)
        body = encode_operation(fields)
        kind, account, key = fields.pop("type"), fields.pop("account"), fields.pop("key")
        if merger := self._merger:
            # Retries are each caller's own, so that one rate-limited account holds up no other.
            async def merged() -> Result | Failure:
                item = Item[Result](account, key, body)
                await merger.attempt(item)
                return cast(Result | Failure, item.outcome)

            return await self._transport.write(account, key, merged)

        def read(reply: httpx.Response) -> Result:
            result = decode(Result, reply.json())
            if result.key != key:
                raise ValueError(f"the reply to key {key!r} is about key {result.key!r}")
            return replace(result, replayed=True) if "Idempotent-Replayed" in reply.headers else result

        path = f"{account_path(account)}/{quote(kind, safe='')}s"
        request = self._transport.request("POST", path, encode(fields), key=key_header(key))
        return await self._transport.write(account, key, lambda: self._transport.attempt(request, read))

    async def _each(
        self, route: Route[T], requests: Iterable[Mapping[str, Any]], encode_one: Callable[[Mapping[str, Any]], str]
    ) -> list[T | HotledgerError]:
        items: list[Item[T]] = []
        for request in requests:
            item: Item[T] = Item(request.get("account") or request.get("id", ""), request.get("key", ""))
            try:
                item.body = encode_one(request)
            except RefusalError as error:
                item.outcome = Failure(error)
            items.append(item)
        await self._transport.settle(route, items)
        return [item.verdict() for item in items]
