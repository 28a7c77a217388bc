// HTTP and JSON would quietly repair some faults: they drop a space around a key, round a large number, and read the id
// ".." as a folder. These are refused here, and the service checks the rest.
import type { RefusalError } from "./errors.js";
import { refusal } from "./retry.js";

const ID = /^[A-Za-z0-9][A-Za-z0-9._:@~-]{0,127}$/;
const KEY = /^[!-~]([ -~]{0,253}[!-~])?$/;
const MAX_BODY_BYTES = 64 << 10;

export function invalid(detail: string): RefusalError {
  return refusal({ title: "Bad Request", status: 400, code: "invalid_request", detail });
}

export function accountPath(id: string): string {
  if (typeof id !== "string" || !ID.test(id)) {
    throw invalid("an account id must be 1 to 128 of A-Z a-z 0-9 . _ : @ ~ -, and start with a letter or digit");
  }
  return `/v1/accounts/${id}`;
}

export function keyHeader(key: string): string {
  if (typeof key !== "string" || !KEY.test(key)) {
    throw invalid("a key must be 1 to 255 printable ASCII characters, with no space at either end");
  }
  // The service drops one pair of quotes, which must not be the key's own.
  return /^".*"$/.test(key) ? `"${key}"` : key;
}

/** A replacer for JSON.stringify that refuses the numbers which the service would not read exactly. */
function exactNumbers(name: string, value: unknown): unknown {
  if (typeof value === "bigint" || (typeof value === "number" && !Number.isSafeInteger(value))) {
    throw invalid(`${name} must be a whole number within ±(2^53−1), not the ${typeof value} ${value}`);
  }
  return value;
}

export function byteLength(text: string): number {
  return new TextEncoder().encode(text).length;
}

/** The JSON of one operation or account. It holds nothing that would spoil a batch for the other items. */
export function encode(value: object): string {
  const text = JSON.stringify(value, exactNumbers);
  // A UTF-16 unit takes at most three bytes, so a short text need not be measured.
  if (text.length * 3 > MAX_BODY_BYTES && byteLength(text) > MAX_BODY_BYTES) {
    const detail = `a request may have ${MAX_BODY_BYTES} bytes`;
    throw refusal({ title: "Request Entity Too Large", status: 413, code: "too_large", detail });
  }
  return text;
}

export function withQuery(path: string, query: object = {}): string {
  const { metadata, ...others } = query as { metadata?: object };
  const labels = Object.entries(metadata ?? {}).map(([name, value]): [string, unknown] => [`metadata.${name}`, value]);
  const pairs = [...Object.entries(others), ...labels].flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => [name, String(value)]),
  );
  return pairs.length > 0 ? `${path}?${new URLSearchParams(pairs)}` : path;
}
