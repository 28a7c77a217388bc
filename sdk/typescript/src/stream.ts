import { createParser, type EventSourceMessage } from "eventsource-parser";
import { Failure, lost, pause } from "./retry.js";
import { type Request, type Transport, Watchdog } from "./transport.js";

/** Gives a stream's events over as many connections as it takes. It throws a refusal, or the last failure of a run. */
export async function* events(
  transport: Transport,
  path: string,
  signal?: AbortSignal,
): AsyncGenerator<EventSourceMessage> {
  const request: Request = { method: "GET", path };
  for (let tries = 1; ; tries++) {
    signal?.throwIfAborted();
    const watchdog = new Watchdog(transport.timeout, signal);
    let failure: Failure;
    try {
      const reply = await watchdog.watch(transport.open(request, watchdog.signal));
      if (!(reply instanceof Failure)) {
        for await (const event of read(reply, watchdog)) {
          tries = 1;
          yield event;
        }
      }
      failure = reply instanceof Failure ? reply : lost("the stream ended");
    } catch (error) {
      failure = watchdog.failure(request, error);
    } finally {
      watchdog.hangUp();
    }
    if (!failure.transient || !(await pause(transport, tries, failure.wait, signal))) throw failure.error;
  }
}

async function* read(reply: Response, watchdog: Watchdog): AsyncGenerator<EventSourceMessage> {
  const parsed: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (event) => parsed.push(event) });
  const decoder = new TextDecoder();
  const reader = reply.body?.getReader();
  while (reader) {
    // Only the read is watched: the time that the caller spends on an event is not the server's silence.
    const { done, value } = await watchdog.watch(reader.read());
    if (done) return;
    parser.feed(decoder.decode(value, { stream: true }));
    yield* parsed.splice(0);
  }
}
