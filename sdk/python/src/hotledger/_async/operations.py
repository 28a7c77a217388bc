"""The part of a client that moves money."""

import re
import time
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any, Literal, Self, TypeVar, Unpack, cast
from urllib.parse import quote

import httpx

from hotledger import types as api
from hotledger._async.connections import Http
from hotledger._async.holding import AsyncHold
from hotledger._async.transport import Transport
from hotledger._batch import OPERATIONS, Item, Route
from hotledger._requests import Request, account_path, encode, encode_operation, key_header, keyed, refusal
from hotledger._retry import Failure, Policy
from hotledger._subject import Subject, decode_about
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
        http: Http | None = None,
    ) -> None:
        """Takes an address such as "http://127.0.0.1:8080". It does not connect yet.

        Args:
            api_key: The secret of a line in the service's --api-keys file, or a token.
            ack: Overrides the service's default for this client's operations.
            attempts: Tries for each call. 1 turns retries off.
            backoff: The longest pause before the first retry, in seconds. It doubles up to 2.
            timeout: Bounds each wait on the network, the silence on a stream, and a Retry-After worth waiting for.
            merge: Sends concurrent operations together. Each keeps its own verdict and retries.
            http: Your own httpx client, for instance to trust a private authority. It must not resend requests itself.
                Across forks or event loops, give a function that makes one.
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
        policy = Policy(attempts=attempts, backoff=backoff, timeout=timeout)
        self._transport = Transport(url.rstrip("/"), http=http, headers=headers, policy=policy)
        self._merge = merge

    async def aclose(self) -> None:
        """Closes the connections, unless they are those of a client that you gave as `http`."""
        await self._transport.connections.aclose()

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
    ) -> AsyncIterator[AsyncHold]:
        """Holds an amount, renews it while the block runs, then captures `hold.cost`.

        If only a part of the cost can be paid, it charges the part and raises UnpaidError. If the block raises, a cost
        that it had set is charged all the same, and otherwise the hold is released.

        `force` books a cost that is above the hold, or comes after its expiry, even if funds or caps do not allow it.
        The API key must be allowed to force.
        """
        asked_at = time.monotonic()
        held = await self.hold(account, key=key, **fields)
        hold = AsyncHold(self, held, asked_at=asked_at, force=force)
        async with hold._running():
            yield hold

    async def batch(self, operations: Iterable[api.Operation]) -> list[Result | HotledgerError]:
        """Applies any number of operations in order, and gives each one's result or error.

        One that fails for a transient reason is retried, and may then apply after later ones. The refusals that
        followed it are retried with it.
        """
        return await self._write_each(
            OPERATIONS, map(keyed, operations), encode_one=encode_operation, subject_of=Subject.of_operation
        )

    async def atomic(self, operations: Iterable[api.Operation]) -> list[Result]:
        """Applies all the operations or none. A refusal's `problem.index` says which was at fault."""
        items: list[Item[Result]] = []
        for index, operation in enumerate(map(keyed, operations)):
            try:
                body = encode_operation(operation)
            except RefusalError as error:
                raise refusal(replace(error.problem, index=index)) from None
            items.append(Item(Subject.of_operation(operation), body))
        if not items:
            return []
        request = Request("POST", OPERATIONS.path, OPERATIONS.body(items, atomic=True))

        def read(reply: httpx.Response) -> list[Result]:
            results = [result for result in OPERATIONS.read(items, reply.json()) if isinstance(result, Result)]
            if len(results) < len(items):
                raise ValueError("an atomic batch was answered with a refusal among its results")
            return results

        subjects = [item.subject for item in items]
        return await self._transport.write(subjects[0], lambda: self._transport.attempt(request, read, subjects))

    async def _apply(self, given: Mapping[str, Any]) -> Result:
        operation = keyed(given)
        body = encode_operation(operation)
        if self._merge:
            return await self._apply_merged(Subject.of_operation(operation), body)
        return await self._apply_alone(operation)

    async def _apply_merged(self, subject: Subject, body: str) -> Result:
        connections = await self._transport.connections.get()

        # Retries are each caller's own, so that one rate-limited account holds up no other.
        async def attempt() -> Result | Failure:
            item = Item[Result](subject, body)
            await connections.merger.attempt(item)
            return cast(Result | Failure, item.outcome)

        return await self._transport.write(subject, attempt)

    async def _apply_alone(self, operation: Mapping[str, Any]) -> Result:
        subject = Subject.of_operation(operation)
        path = f"{account_path(subject.account)}/{quote(operation['type'], safe='')}s"
        fields = {name: value for name, value in operation.items() if name not in ("type", "account", "key")}
        request = Request("POST", path, encode(fields), key=key_header(subject.key))

        def read(reply: httpx.Response) -> Result:
            result = decode_about(subject, Result, reply.json())
            return replace(result, replayed=True) if "Idempotent-Replayed" in reply.headers else result

        return await self._transport.write(subject, lambda: self._transport.attempt(request, read, [subject]))

    async def _write_each(
        self,
        route: Route[T],
        requests: Iterable[Mapping[str, Any]],
        *,
        encode_one: Callable[[Mapping[str, Any]], str],
        subject_of: Callable[[Mapping[str, Any]], Subject],
    ) -> list[T | HotledgerError]:
        """Sends any number of writes in batches, and gives each one's result or error."""
        items: list[Item[T]] = []
        for request in requests:
            item: Item[T] = Item(subject_of(request))
            try:
                item.body = encode_one(request)
            except RefusalError as error:
                item.outcome = Failure(error)
            items.append(item)
        await self._transport.settle(route, items)
        return [item.result_or_error() for item in items]
