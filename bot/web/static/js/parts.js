// Small parts that many views share.

import { tidyFigures } from "./figures.js";
import { place } from "./focus.js";
import { Icon } from "./icons.js";
import { refresh } from "./live.js";
import { Failures } from "./toasts.js";
import { Cell, html, useLayoutEffect, useRef } from "./ui.js";

/** Which side panel is open, on a screen too narrow to show it beside the view. */
export const drawer = new Cell(/** @type {"" | "nav" | "sidebar"} */ (""));

/** @param {{title: string, back?: string, children?: unknown}} props */
export function Header({ title, back, children }) {
  return html`<header class="header">
    <button class="quiet square opens-nav" aria-label="Menu" onClick=${() => drawer.set("nav")}><${Icon} name="menu" /></button>
    ${back && html`<a class="button quiet square" href=${back} aria-label="Back"><${Icon} name="back" /></a>`}
    <h1 dir="auto">${title}</h1>
    ${children}
    <button class="quiet square opens-sidebar" aria-label="Overview" onClick=${() => drawer.set("sidebar")}><${Icon} name="todos" /></button>
  </header>`;
}

/** @param {{icon: string, title: string, children?: unknown}} props */
export const Empty = ({ icon, title, children }) => html`<div class="empty"><${Icon} name=${icon} /><h2>${title}</h2><p>${children}</p></div>`;

/**
 * Stands in for what has not been loaded.
 * @param {{error?: import("./api.js").Problem}} props
 */
export function Unloaded({ error }) {
  if (!error) return html`<p class="loading">Loading…</p>`;
  if (error.status === 404 || error.status === 422) {
    return html`<${Empty} icon="failed" title="Nothing here">It may have been deleted, or it belongs to someone else.<//>`;
  }
  return html`<${Empty} icon="failed" title="That did not load">${error.message} <button class="link" onClick=${refresh}>Try again</button><//>`;
}

/** @param {{more?: () => void, children?: unknown}} props */
export const More = ({ more, children }) => more && html`<button class="quiet more" onClick=${more}>${children ?? "Show more"}</button>`;

/** @param {{title: string, close: () => void, children?: unknown}} props */
export function Dialog({ title, close, children }) {
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  useLayoutEffect(() => {
    const back = place();
    dialog.current?.showModal(); // It focuses Close, so that a second Enter approves or deletes nothing.
    /** @type {HTMLElement | null | undefined} */ (dialog.current?.querySelector("a.button[target], input, textarea"))?.focus();
    return () => void setTimeout(() => document.activeElement === document.body && back());
  }, []);
  return html`<dialog ref=${dialog} aria-label=${title} onClose=${close}>
    <h2>${title}</h2>
    <button class="quiet square dismiss" aria-label="Close" onClick=${close}><${Icon} name="close" /></button>
    ${children}
    <${Failures} />
  </dialog>`;
}

/**
 * Shows HTML that the server made safe. Nothing else in the page is ever set as HTML.
 * @param {{safe: string, figures?: boolean}} props figures has the numbers in its tables set for reading
 */
export function Prose({ safe, figures }) {
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => box.current?.querySelectorAll("a").forEach((link) => Object.assign(link, { target: "_blank", rel: "noreferrer" })), [safe]);
  useLayoutEffect(() => void (figures && box.current?.querySelectorAll("table").forEach(tidyFigures)), [safe]);
  return html`<div class="prose" dir="auto" ref=${box} dangerouslySetInnerHTML=${{ __html: safe }} />`;
}

/**
 * Plain text in which `backticks` and the names of SETTINGS are set as code.
 * @param {{text: string}} props
 */
export const Hint = ({ text }) =>
  text.split(/(`[^`]+`|\b[A-Z]+(?:_[A-Z]+)+\b)/).map((part, i) => (i % 2 ? html`<code>${part.replaceAll("`", "")}</code>` : part));
