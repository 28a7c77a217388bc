"""A hold that pays for a piece of work."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any

from hotledger._requests import invalid
from hotledger._retry import refused
from hotledger._tasks import Lock, repeating
from hotledger.errors import DoubtError, HotledgerError, RefusalError, TransportError, UnpaidError
from hotledger.types import Result

if TYPE_CHECKING:
    from hotledger._async.operations import Operations

MAX_INTERVAL = 3600
MAX_AMOUNT = 2**53 - 1


def check_amount(name: str, amount: object) -> None:
    if isinstance(amount, bool) or not isinstance(amount, int) or not 0 <= amount <= MAX_AMOUNT:
        raise invalid(f"{name} must be an int of minor units from 0 to {MAX_AMOUNT}, not {amount!r}")


class AsyncHold:
    """What the work sees of its hold, which is renewed in the background."""

    def __init__(self, client: "Operations", held: Result, *, asked_at: float, force: bool) -> None:
        assert held.expires_at
        self.key = held.key
        self.amount = held.amount
        """What is reserved, which `partial` may have made less than was asked for."""
        self.result: Result | None = None
        """The capture or release that closed the hold, once the block has ended."""
        self.charge_error: HotledgerError | None = None
        """Why the cost was not charged in full, if the block raised an error of its own."""
        self._client = client
        self._held = held
        self._force = force
        self._cost: int | None = None
        self._lifetime = (held.expires_at - held.at).total_seconds()
        # Counting from before the request and by the local clock, the end is never later than the service's.
        self._renewed_at = asked_at
        self._refusal: RefusalError | None = None
        # Raises run one at a time, since a smaller one that landed last would shrink the hold.
        self._raising = Lock()

    @property
    def cost(self) -> int:
        """What to charge. Once it is set, it is charged however the block ends.

        Until then it reads as `amount`, which is charged only if the block does not raise. Setting anything but an int
        from 0 up raises.
        """
        return self.amount if self._cost is None else self._cost

    @cost.setter
    def cost(self, cost: int) -> None:
        check_amount("cost", cost)
        self._cost = cost

    def check(self) -> None:
        """Raises if the work should stop: a renewal was refused, or none got through in time."""
        if self._refusal:
            raise self._refusal
        if time.monotonic() >= self._renewed_at + self._lifetime:
            raise TransportError("no renewal got through before the hold's time was up")

    async def raise_to(self, amount: int) -> None:
        """Reserves more, so that `amount` is at least this much. A refusal is raised, and leaves the hold as it was."""
        check_amount("amount", amount)
        async with self._raising:
            if amount > self.amount:
                await self._client.renew(self._held.account, ref=self.key, amount=amount)
                self.amount = amount

    @asynccontextmanager
    async def _running(self) -> AsyncIterator[None]:
        """Renews the hold while the block runs, and closes it afterwards."""
        try:
            if self._held.replayed:
                # It may have been closed long ago, and then nothing would pay for the work.
                renewed = await self._renew()
                self.amount = renewed.reserved or 0
            # Three renewals in a lifetime let one of them fail.
            with repeating(min(self._lifetime / 3, MAX_INTERVAL), self._renew_in_background):
                yield
        except BaseException as work_error:
            await self._close_after(work_error)
            raise
        await self._close(self.cost)

    async def _renew(self) -> Result:
        asked_at = time.monotonic()
        renewed = await self._client.renew(self._held.account, ref=self.key)
        self._renewed_at = asked_at
        return renewed

    async def _renew_in_background(self) -> None:
        try:
            await self._renew()
        except HotledgerError as error:
            # If the last attempt was refused for good, so will the next renewal be, even if this one is in doubt.
            last = error.last if isinstance(error, DoubtError) else error
            if isinstance(last, RefusalError) and not refused(last.problem).transient:
                self._refusal = self._refusal or last

    async def _close_after(self, work_error: BaseException) -> None:
        """Closes the hold of work that raised. The work's error is the one to report, so a failure is noted on it."""
        if not self._cost:
            # With nothing to charge, a failure costs nothing: a hold that is not released expires.
            with suppress(HotledgerError):
                await self._close(0)
            return
        try:
            await self._close(self._cost)
        except HotledgerError as error:
            self.charge_error = error
            work_error.add_note(f"Charging the cost of this work failed: {error}")

    async def _close(self, cost: int) -> None:
        """Charges a cost and frees the rest."""
        if cost == 0:
            self.result = await self._client.release(self._held.account, ref=self.key)
            return
        cause = await self._capture(amount=cost, force=self._force)
        if cause is None:
            return
        if isinstance(cause, RefusalError):
            await self._capture_what_can_be_paid(cost)
        charged = self.result.amount if self.result else 0
        if charged < cost:
            raise UnpaidError(self._held.account, self.key, cost, self.result, cause) from cause

    async def _capture_what_can_be_paid(self, cost: int) -> None:
        error = await self._capture(amount=cost, partial=True)
        if isinstance(error, RefusalError) and cost > self.amount:
            # A freeze or a schedule refuses even a part of the excess, but never what the hold covers.
            await self._capture(amount=self.amount)

    async def _capture(self, **fields: Any) -> HotledgerError | None:
        """Sets `result`, or returns the error of a capture that is known not to have applied. It raises a doubt."""
        try:
            self.result = await self._client.capture(self._held.account, ref=self.key, **fields)
        except (RefusalError, TransportError) as error:
            return error
        return None
