// Passing remarks: what went wrong, what arrived, and a way back.

import { asProblem, call } from "./api.js";
import { Icon } from "./icons.js";
import { refresh } from "./live.js";
import { Cell, html, useCell } from "./ui.js";

/** @typedef {{text: string, bad?: boolean, action?: {label: string, run: () => void}}} Toast */

const toasts = new Cell(/** @type {Toast[]} */ ([]));
const life = 9000;

/** @param {Toast} gone */
const dismiss = (gone) => toasts.set(toasts.value.filter((shown) => shown !== gone));

/** @param {Toast} next */
export function toast(next) {
  toasts.set([...toasts.value.slice(-2), next]);
  setTimeout(() => dismiss(next), life);
}

/**
 * Does something for the person, and says so if it fails.
 * @param {() => Promise<unknown>} action
 * @returns {Promise<boolean>} whether it worked
 */
export async function attempt(action) {
  try {
    await action();
    return true;
  } catch (error) {
    toast({ text: asProblem(error).message, bad: true });
    return false;
  } finally {
    refresh();
  }
}

/**
 * Says what was deleted, with a button that brings it back.
 * @param {string} what
 * @param {import("./types.js").Deleted} deleted
 */
export function offerUndo(what, { undo }) {
  async function run() {
    /** @type {import("./types.js").Reply} */
    const reply = await call("POST /clicks", undo);
    if (reply.reason) toast({ text: reply.reason, bad: true });
  }
  toast({ text: `Deleted “${what}”.`, action: undo && { label: "Undo", run: () => attempt(run) } });
}

export function Toasts() {
  return html`<div class="toasts" role="status">
    ${useCell(toasts).map(
      (shown) => html`<div class="toast ${shown.bad ? "bad" : ""}" key=${shown}>
        <span>${shown.text}</span>
        ${shown.action && html`<button class="link" onClick=${() => (dismiss(shown), shown.action?.run())}>${shown.action.label}</button>`}
        <button class="quiet square" aria-label="Dismiss" onClick=${() => dismiss(shown)}><${Icon} name="close" /></button>
      </div>`,
    )}
  </div>`;
}
