// A card: a receipt, a request for approval or a reminder's buttons. All of it is plain text.

import { call } from "./api.js";
import { DraftEditor } from "./draft.js";
import { Icon } from "./icons.js";
import { Action } from "./parts.js";
import { html, useState } from "./ui.js";

/** @param {string} verb */
const kindOf = (verb) => (verb === "Approve" || verb === "Approve all" ? "primary" : "small");

/**
 * A message that was approved and has not arrived must not look settled.
 * @param {string} outcome
 */
function toneOf(outcome) {
  if (/^(Approved\. )?(Not sent|I do not know)/.test(outcome)) return "bad";
  return /^(Approved\. )?Still trying/.test(outcome) ? "pending" : "";
}

/**
 * @param {object} props
 * @param {import("./types.js").Card} props.card
 * @param {(button: import("./types.js").Button) => Promise<unknown>} props.press
 * @param {(id: string) => void} [props.edited] gets the approval that has taken this one's place
 */
export function CardView({ card, press, edited }) {
  const [draft, setDraft] = useState(/** @type {import("./types.js").Draft | undefined} */ (undefined));
  /** @param {import("./types.js").Button} button */
  const run = async (button) => (button.verb === "Edit" ? setDraft(await call(`GET /approvals/${button.target}/draft`)) : press(button));
  const asks = card.buttons?.[0]?.verb === "Approve";
  const bare = !card.title && !card.lines && !card.quote && !card.table && !card.remarks;
  const status = card.outcome || card.status;
  return html`<div class="card ${asks ? "asks" : ""} ${bare ? "bare" : ""}">
    ${card.title && html`<h3 dir="auto">${asks && html`<${Icon} name="shield" />`}${card.title}</h3>`}
    ${card.lines?.map((line) => html`<p dir="auto">${line}</p>`)}
    ${card.quote && html`<blockquote dir="auto">${card.quote}</blockquote>`}
    ${card.table && html`<${Table} rows=${card.table} />`}
    ${card.remarks?.map((remark) => html`<p dir="auto">${remark}</p>`)}
    ${(status || !!card.buttons?.length) &&
    html`<div class="buttons">
      ${card.buttons?.map((button) => html`<${Action} class=${kindOf(button.verb)} run=${() => run(button)}>${button.verb}<//>`)}
      ${status && html`<span class="status ${toneOf(card.outcome ?? "")}">${status}</span>`}
    </div>`}
    ${draft && html`<${DraftEditor} draft=${draft} edited=${edited} close=${() => setDraft(undefined)} />`}
  </div>`;
}

/** @param {{rows: string[][]}} props */
function Table({ rows: [head = [], ...body] }) {
  return html`<div class="prose"><div tabindex="0"><table>
    <thead><tr>${head.map((cell) => html`<th>${cell}</th>`)}</tr></thead>
    <tbody>${body.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
  </table></div></div>`;
}
