"""Compares what a reply says it is about with what was asked.

A reply can reach the wrong caller, for instance through a faulty proxy. One that fails these checks counts as lost, so
the request is sent again.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from hotledger._decode import decode
from hotledger.types import Account, OperationState, Problem, Result

T = TypeVar("T")

MISDIRECTED = "the reply belongs to another request"


@dataclass(frozen=True)
class Subject:
    """What a request is about. The key is empty for a request about the account itself."""

    account: str
    key: str = ""
    receiver: str = ""
    voided_key: str = ""

    @classmethod
    def of_operation(cls, operation: Mapping[str, Any]) -> Self:
        return cls(
            account=operation.get("account", ""),
            key=operation["key"],
            receiver=operation.get("to", ""),
            voided_key=operation.get("ref", "") if operation.get("type") == "void" else "",
        )

    def matches_result(self, result: object) -> bool:
        if isinstance(result, Account):
            return result.id == self.account
        if isinstance(result, OperationState):
            return self.matches_result(result.operation)
        return isinstance(result, Result) and result.account == self.account and result.key == self.key

    def matches_refusal(self, problem: Problem) -> bool:
        """An operation is refused by its account, its receiver or an ancestor, and ancestors share an id's root."""
        if problem.operation:
            return Subject(self.account, self.voided_key or self.key).matches_result(problem.operation)
        # An account's settings may name any other account, which can then be the cause of a refusal.
        if not problem.account or not self.key:
            return True
        return root(problem.account) in (root(self.account), root(self.receiver))


def decode_about(subject: Subject, kind: type[T], fields: Any) -> T:
    """Decodes a result, and raises ValueError if it is about another account or key."""
    result = decode(kind, fields)
    if not subject.matches_result(result):
        raise ValueError(MISDIRECTED)
    return result


def root(account: object) -> str:
    return str(account).partition("~")[0]
