// Passing remarks: what went wrong, what arrived, and a way back.

import { asProblem, call } from "./api.js";
import { Icon } from "./icons.js";
import { refresh } from "./live.js";
import { go } from "./route.js";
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
 * Presses a button outside any chat. The answer goes to the inbox, which may not be in view, so it is said here too.
 * @param {import("./types.js").Button} button
 */
export async function click(button) {
  /** @type {import("./types.js").Reply} */
  const { state, reason, messages } = await call("POST /clicks", button);
  const answer = messages?.at(-1);
  const card = answer?.cards?.[0];
  const text = answer?.text || card?.title || card?.lines?.[0] || reason;
  if (text) toast({ text, bad: state !== "done", action: card && { label: "Open", run: () => go("/chats/inbox") } });
}

/**
 * Says what was deleted, with a button that brings it back.
 * @param {string} what
 * @param {import("./types.js").Deleted} deleted
 */
export function offerUndo(what, { undo }) {
  toast({ text: `Deleted “${what}”.`, action: undo && { label: "Undo", run: () => attempt(() => click(undo)) } });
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
