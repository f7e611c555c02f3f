// Passing remarks: what went wrong, what arrived, and a way back.

import { asProblem, call, newKey } from "./api.js";
import { byKeyboard, place } from "./focus.js";
import { Icon } from "./icons.js";
import { refresh } from "./live.js";
import { go, route } from "./route.js";
import { Cell, html, useCell, useEffect, useLayoutEffect, useRef, useState } from "./ui.js";

/** @typedef {{text: string, bad?: boolean, action?: {label: string, run: () => void}}} Toast */

const toasts = new Cell(/** @type {Toast[]} */ ([]));
const life = 9000;

/** @param {Toast} gone */
const dismiss = (gone) => toasts.set(toasts.value.filter((shown) => shown !== gone));

/** What can be opened waits in a chat anyway, so such remarks never pile up. @param {Toast} shown */
const opens = (shown) => shown.action?.label === "Open";
route.watch(() => toasts.value.filter(opens).forEach(dismiss));

/** @param {Toast} next */
export const toast = (next) => toasts.set([...toasts.value.filter((shown) => !opens(shown)).slice(-2), next]);

/**
 * Does something for the person, and says so if it fails.
 * @param {() => unknown} action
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
  const { state, reason, messages } = await call("POST /clicks", button, newKey());
  const answer = messages?.at(-1);
  const card = answer?.cards?.[0];
  const text = answer?.text || card?.title || card?.lines?.[0] || reason;
  if (text) toast({ text, bad: state !== "done", action: card && { label: "Open", run: () => go("/chats/inbox") } });
}

/**
 * Says what was done, with a button that takes it back.
 * @param {string} text
 * @param {import("./types.js").Undoable} done
 */
export function offerUndo(text, { undo }) {
  toast({ text, action: undo && { label: "Undo", run: () => attempt(() => click(undo)) } });
}

export const Toasts = () => html`<div class="toasts" role="status">${useCell(toasts).map((shown) => html`<${ToastView} key=${shown} shown=${shown} />`)}</div>`;

/** A dialog covers the toasts, so it says itself what has failed since it was opened. */
export function Failures() {
  const [earlier] = useState(toasts.value);
  const failed = useCell(toasts).findLast((shown) => shown.bad && !earlier.includes(shown));
  return failed && html`<p class="toast bad" role="alert">${failed.text}</p>`;
}

/** An Undo comes to the keyboard, and gives its place back with Tab or Escape. @param {{shown: Toast}} props */
function ToastView({ shown }) {
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  const back = useRef(/** @type {(() => void) | undefined} */ (undefined));
  useLayoutEffect(() => {
    if (shown.action?.label !== "Undo" || !byKeyboard() || document.activeElement?.matches("input, textarea")) return;
    back.current = place();
    box.current?.querySelector("button")?.focus();
  }, []);
  useEffect(() => {
    const timer = setInterval(() => box.current?.matches(":hover, :focus-within") || dismiss(shown), life);
    return () => clearInterval(timer);
  }, []);
  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (!back.current || !["Tab", "Escape"].includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    back.current();
    back.current = undefined;
  }
  const close = () => (back.current?.(), dismiss(shown));
  return html`<div class="toast ${shown.bad ? "bad" : ""}" ref=${box} onKeyDown=${onKey}>
    <span>${shown.text}</span>
    ${shown.action && html`<button class="link" onClick=${() => (close(), shown.action?.run())}>${shown.action.label}</button>`}
    <button class="quiet square" aria-label="Dismiss" onClick=${close}><${Icon} name="close" /></button>
  </div>`;
}
