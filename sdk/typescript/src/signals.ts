/** Timers fire at once when they are given more. */
export const MAX_TIMER = 2 ** 31 - 1;

const listeners = new WeakMap<AbortSignal, Set<() => void>>();

/**
 * Listens until the returned function is called. A signal gets one listener however many calls share it, because Node
 * warns of a leak at the eleventh.
 */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (!signal) return () => {};
  const all = listeners.get(signal) ?? new Set();
  if (!listeners.has(signal)) {
    listeners.set(signal, all);
    signal.addEventListener("abort", () => {
      for (const each of all) each();
    });
  }
  all.add(listener);
  return () => all.delete(listener);
}

/** Resolves after a time, or as soon as the signal aborts. */
export function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = (): void => {
      clearTimeout(timer);
      unlisten();
      resolve();
    };
    const timer = setTimeout(wake, signal?.aborted ? 0 : milliseconds);
    const unlisten = onAbort(signal, wake);
  });
}
