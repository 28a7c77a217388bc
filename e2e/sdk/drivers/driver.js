// Carries out the commands of the conformance suite with the TypeScript client. driver_test.go describes them.
import { deepStrictEqual } from "node:assert";
import { createInterface } from "node:readline";
import { Hotledger, UnpaidError, verifyWebhook } from "hotledger";

let client, iterator, started, canceller, holding;

function shown(value) {
  if (Array.isArray(value)) return value.map(shown);
  if (!(value instanceof Error)) return value ?? null;
  const error = value.name.replace(/Error$/, "").replace(/\B[A-Z]/g, "_$&");
  return {
    account: value.account,
    key: value.key,
    charged: value.charged,
    unpaid: value.unpaid,
    request_id: value.requestId,
    cause: value instanceof UnpaidError ? shown(value.cause) : undefined,
    charge_error: shown(value.chargeError),
    ...value.problem,
    error: error.toLowerCase(),
    message: value.message,
  };
}

function invoke({ method, args, fields }, ...more) {
  const name = method.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  return client[name](...(method === "stream" ? [args] : args), ...(fields ? [fields] : []), ...more);
}

const commands = {
  connect({ url, attempts, timeout_ms, merge, api_key, ack }) {
    client = new Hotledger(url, { attempts, timeout: timeout_ms, merge, apiKey: api_key, ack, backoff: 2 });
  },
  call: (call) => invoke(call),
  start(calls) {
    canceller = new AbortController();
    const { signal } = canceller;
    started = Promise.all(calls.map((call) => invoke(call, { signal }).catch((error) => error)));
  },
  cancel: () => canceller.abort(),
  finish: () => started,
  async open(call) {
    await iterator?.return();
    iterator = call && invoke(call);
  },
  next: async () => (await iterator.next()).value,
  begin(call) {
    return new Promise((begun, refused) => {
      const work = (hold) =>
        new Promise((end, fail) => {
          holding = { hold, end, fail, worked };
          begun({ key: hold.key, amount: hold.amount });
        });
      const worked = invoke(call, work);
      worked.catch(refused);
    });
  },
  cost(cost) {
    holding.hold.cost = cost;
  },
  async raise_to(amount) {
    await holding.hold.raiseTo(amount);
    return holding.hold.amount;
  },
  async stopped() {
    const { signal } = holding.hold;
    if (!signal.aborted) await new Promise((resolve) => signal.addEventListener("abort", resolve));
    return signal.reason;
  },
  async end(cost) {
    if (cost !== null) holding.hold.cost = cost;
    holding.end("the work's value");
    const { value, result } = await holding.worked;
    return value === "the work's value" ? result : new Error(`withHold gave the value ${value}`);
  },
  fail() {
    holding.fail(Object.assign(new Error(), { name: "WorkError" }));
    return holding.worked;
  },
  verify({ body, headers, secret }) {
    // These are the forms of fetch, and of Node's `headers` and `headersDistinct`.
    const distinct = Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), [value]]));
    const outcomes = [new Headers(headers), headers, Object.assign(Object.create(null), distinct)].map((form) => {
      try {
        return shown(verifyWebhook(Buffer.from(body), form, secret));
      } catch (error) {
        return shown(error);
      }
    });
    for (const outcome of outcomes) deepStrictEqual(outcome, outcomes[0]);
    return outcomes[0];
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [name, argument] = JSON.parse(line);
  const answer = await (async () => commands[name](argument))().catch((error) => error);
  console.log(JSON.stringify(shown(answer)));
}
