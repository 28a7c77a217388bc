"""What the work sees of its hold."""

import time

from hotledger._retry import refused
from hotledger.errors import DoubtError, HotledgerError, RefusalError, TransportError
from hotledger.types import Result

MAX_INTERVAL = 3600


class Hold:
    """A hold that is being renewed. Set `cost` before the block ends."""

    def __init__(self, held: Result, asked: float) -> None:
        assert held.expires_at
        self.key = held.key
        self.amount = held.amount
        """What is reserved, which `partial` may have made less than was asked for."""
        self.cost = held.amount
        """What to capture when the block ends. 0 releases the hold."""
        self.result: Result | None = None
        """The capture or release, once the block has ended well."""
        self._lifetime = (held.expires_at - held.at).total_seconds()
        # Three renewals in a lifetime let one of them fail.
        self._interval = min(self._lifetime / 3, MAX_INTERVAL)
        # Counting from before the request and by the local clock, the end is never later than the service's.
        self._renewed = asked
        self._refusal: RefusalError | None = None

    def check(self) -> None:
        """Raises if the work should stop: a renewal was refused, or none got through in time."""
        if self._refusal:
            raise self._refusal
        if time.monotonic() >= self._renewed + self._lifetime:
            raise TransportError("no renewal got through before the hold's time was up")

    def _not_renewed(self, error: HotledgerError) -> None:
        # In doubt or not, a renewal that ends in a refusal is not to be had.
        last = error.last if isinstance(error, DoubtError) else error
        if isinstance(last, RefusalError) and not refused(last.problem).transient:
            self._refusal = self._refusal or last
