"""The kinds of error. Each keeps its arguments in `args`, so that a task queue can pickle it."""

from hotledger.types import Problem, Result


class HotledgerError(Exception):
    """Every error of this package. A write that fails with any but a DoubtError was not applied by that call.

    An UnpaidError says how much of a cost was charged.
    """

    request_id: str | None = None
    """Names the last attempt in the service's log. It is None if the client refused the call itself."""


class RefusalError(HotledgerError):
    """The service said no. Each code has a subclass, and `problem` has figures such as `available` and `retry_at`."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem
        self.code = problem.code

    def __str__(self) -> str:
        return f"{self.code}: {self.problem.detail}"


class TransportError(HotledgerError):
    """The service could not be reached, or something else answered in its place."""


class DoubtError(HotledgerError):
    """A write may or may not have been applied. Send it again under the same key, or end the doubt with `resolve`.

    `key` names the operation, or the first of an atomic batch, and is empty for the creation or change of an account.
    `last` is how the last attempt failed. It is no verdict, since an earlier attempt may still be on its way.
    """

    def __init__(self, account: str, key: str, last: HotledgerError) -> None:
        super().__init__(account, key, last)
        self.account = account
        self.key = key
        self.last = last
        self.request_id = last.request_id

    def __str__(self) -> str:
        return f"{advice(self.account, self.key)} (last failure: {self.last})"


class UnpaidError(HotledgerError):
    """`with_hold` charged less than the work's cost.

    `key` names the hold. `result` is the capture that charged a part and closed the hold, if there was one, and `cause`
    is why the whole could not be charged.
    """

    def __init__(self, account: str, key: str, cost: int, result: Result | None, cause: HotledgerError) -> None:
        super().__init__(account, key, cost, result, cause)
        self.account = account
        self.key = key
        self.charged = result.amount if result else 0
        self.unpaid = cost - self.charged
        self.result = result
        self.cause = cause
        self.request_id = cause.request_id

    def __str__(self) -> str:
        cost = self.charged + self.unpaid
        return f"{self.unpaid} of a cost of {cost} was not charged to account {self.account!r} ({self.cause})"


class WebhookError(HotledgerError):
    """A webhook is not signed with the secret, or is too old."""


def advice(account: str, key: str) -> str:
    if key:
        return f"key {key!r} may have been applied to account {account!r}; resend or resolve it"
    return f"the request about account {account!r} may have been applied; send it again"
