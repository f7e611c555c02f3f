// Hooks that keep what is shown equal to what is stored, by reading it again after every change.

import { asProblem, call, list } from "./api.js";
import { events } from "./live.js";
import { useLayoutEffect, useState } from "./ui.js";

/**
 * @template T
 * @typedef {{data?: T, error?: import("./api.js").Problem}} Loaded
 */

/**
 * @template T
 * @param {() => Promise<T>} load
 * @param {unknown[]} inputs
 * @returns {Loaded<T>}
 */
export function useLoaded(load, inputs) {
  const [state, setState] = useState(/** @type {Loaded<T>} */ ({}));
  useLayoutEffect(() => {
    let wanted = true;
    let stale = false;
    let busy = false;
    // One read at a time, so that an old answer never overtakes a new one.
    async function read() {
      stale = true;
      if (busy) return;
      for (busy = true; stale && wanted; ) {
        stale = false;
        try {
          const data = await load();
          if (wanted) setState({ data });
        } catch (cause) {
          const error = asProblem(cause);
          if (wanted) setState((was) => ({ data: error.status === 404 ? undefined : was.data, error }));
        }
      }
      busy = false;
    }
    const stop = events.watch((event) => event.kind === "changed" && read());
    read();
    return () => {
      wanted = false;
      stop();
    };
  }, inputs);
  return state;
}

/**
 * @template T
 * @param {string} path
 * @returns {Loaded<T>}
 */
export const useData = (path) => useLoaded(() => call(`GET ${path}`), [path]);

/**
 * @template T
 * @typedef {Loaded<T[]> & {more?: () => void}} Listed
 */

/**
 * @template T
 * @param {string} path
 * @returns {Listed<T>}
 */
export function useList(path) {
  const [pages, setPages] = useState(1);
  /** @type {Loaded<import("./types.js").Page<T>>} */
  const { data, error } = useLoaded(() => list(path, pages), [path, pages]);
  return { data: data?.items, error, more: data?.next ? () => setPages(pages + 1) : undefined };
}
