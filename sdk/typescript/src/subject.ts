// A reply can reach the wrong caller, for instance through a faulty proxy. These checks compare what a reply says it
// is about with what was asked. One that fails them counts as lost, so the request is sent again.
import type { Account, Operation, Problem, Result } from "./generated/schemas.js";

/** The replies that can belong to a request. */
export interface Expected<T> {
  matchesResult(result: T): boolean;
  matchesRefusal?(problem: Problem): boolean;
}

/** What a write is about. The key is empty for the creation or change of an account. */
export interface Subject<T> extends Expected<T> {
  account: string;
  key: string;
}

export function accountSubject(id: string): Subject<Account> {
  return { account: id, key: "", matchesResult: (account) => account.id === id };
}

export function keySubject(account: string, key: string): Subject<Result> {
  return { account, key, matchesResult: (result) => result.account === account && result.key === key };
}

export function operationSubject(operation: Operation): Subject<Result> {
  return {
    ...keySubject(operation.account, operation.key),
    matchesRefusal: (problem) => canRefuse(problem, operation),
  };
}

/** An atomic batch is named after its first operation. */
export function atomicSubject(first: Subject<Result>, all: Subject<Result>[]): Subject<{ results: Result[] }> {
  return {
    account: first.account,
    key: first.key,
    matchesResult: ({ results }) =>
      results.length === all.length && results.every((result, i) => all[i]?.matchesResult(result)),
    matchesRefusal: (problem) => all.some((subject) => subject.matchesRefusal?.(problem)),
  };
}

/** An operation is refused by its account, an ancestor or a receiver, and ancestors share the root of an id. */
function canRefuse(problem: Problem, operation: Operation): boolean {
  if (problem.operation) {
    const appliedKey = operation.type === "void" ? operation.ref : operation.key;
    return keySubject(operation.account, appliedKey).matchesResult(problem.operation);
  }
  if (!problem.account || root(problem.account) === root(operation.account)) return true;
  const legs = "legs" in operation && Array.isArray(operation.legs) ? operation.legs : [];
  // A refund that names no legs takes from receivers that only the service knows.
  if (operation.type === "refund" && legs.length === 0) return true;
  return ("to" in operation && operation.to === problem.account) || legs.some((leg) => leg?.to === problem.account);
}

function root(id: string): string | undefined {
  return String(id).split("~")[0];
}
