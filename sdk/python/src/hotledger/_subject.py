"""Compares what a reply says it is about with what was asked.

A reply can reach the wrong caller, for instance through a faulty proxy. One that fails these checks counts as lost, so
the request is sent again.
"""

from collections.abc import Mapping, Sequence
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
    receivers: tuple[object, ...] = ()
    any_receiver: bool = False
    """A refund that names no legs takes from receivers that only the service knows."""
    voided_key: str = ""

    @classmethod
    def of_operation(cls, operation: Mapping[str, Any]) -> Self:
        return cls(
            account=operation.get("account", ""),
            key=operation["key"],
            receivers=receivers_of(operation),
            any_receiver=operation.get("type") == "refund" and not operation.get("legs"),
            voided_key=operation.get("ref", "") if operation.get("type") == "void" else "",
        )

    def matches_result(self, result: object) -> bool:
        if isinstance(result, Account):
            return result.id == self.account
        if isinstance(result, OperationState):
            return self.matches_result(result.operation)
        return isinstance(result, Result) and result.account == self.account and result.key == self.key

    def matches_refusal(self, problem: Problem) -> bool:
        """An operation is refused by its account, an ancestor or a receiver, and ancestors share an id's root."""
        if problem.operation:
            return Subject(self.account, self.voided_key or self.key).matches_result(problem.operation)
        # An account's settings may name any other account, which can then be the cause of a refusal.
        if not problem.account or not self.key or self.any_receiver:
            return True
        return root(problem.account) == root(self.account) or problem.account in self.receivers


def decode_about(subject: Subject, kind: type[T], fields: Any) -> T:
    """Decodes a result, and raises ValueError if it is about another account or key."""
    result = decode(kind, fields)
    if not subject.matches_result(result):
        raise ValueError(MISDIRECTED)
    return result


def receivers_of(operation: Mapping[str, Any]) -> tuple[object, ...]:
    """The accounts in `to` and `legs`. What is malformed there is left for the service to refuse."""
    legs = operation.get("legs")
    named = [operation, *legs] if isinstance(legs, Sequence) else [operation]
    return tuple(leg.get("to") for leg in named if isinstance(leg, Mapping))


def root(account: object) -> str:
    return str(account).partition("~")[0]
