// Calls to the API.

import { Cell } from "./ui.js";

export const prefix = "/api/v1";

/** Set once the API has said that it does not know this browser. */
export const signedOut = new Cell(false);

/** What went wrong with a call. The status is 0 if chief was not reached. */
export class Problem extends Error {
  /**
   * @param {number} status
   * @param {{detail?: string, errors?: {location?: string, message: string}[]}} details
   */
  constructor(status, { detail, errors }) {
    super(errors?.[0]?.message ?? detail ?? `chief answered with the status ${status}.`);
    this.status = status;
    this.field = errors?.[0]?.location?.replace(/^body\./, "");
  }
}

/** @param {unknown} error */
export const asProblem = (error) => (error instanceof Problem ? error : new Problem(0, { detail: /** @type {Error} */ (error).message }));

export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/**
 * @template T
 * @param {string} route a method and a path, such as "GET /tasks"
 * @param {object} [body]
 * @param {string} [key] makes it safe to send a POST again
 * @returns {Promise<T>}
 */
export async function call(route, body, key) {
  const [method, path] = route.split(" ");
  const headers = { "Content-Type": "application/json", ...(key && { "Idempotency-Key": key }) };
  const response = await fetch(prefix + path, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new Problem(0, { detail: "chief cannot be reached. Is it running?" });
  });
  if (response.status === 401) signedOut.set(true);
  if (!response.ok) throw new Problem(response.status, await response.json().catch(() => ({})));
  return response.status === 204 ? /** @type {T} */ (undefined) : response.json();
}

/**
 * Reads the first pages of a list.
 * @template T
 * @param {string} path
 * @param {number} pages
 * @returns {Promise<import("./types.js").Page<T>>}
 */
export async function list(path, pages) {
  /** @type {import("./types.js").Page<T>} */
  const all = { items: [], next: 0 };
  for (let n = 0; n < pages && all.next !== undefined; n++) {
    /** @type {import("./types.js").Page<T>} */
    const page = await call(`GET ${path}${path.includes("?") ? "&" : "?"}cursor=${all.next}`);
    all.items.push(...page.items);
    all.next = page.next;
  }
  return all;
}
