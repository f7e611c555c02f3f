// A card: a receipt, a request for approval or a reminder's buttons.

import { Action } from "./action.js";
import { editDraft } from "./draft.js";
import { asFigures } from "./figures.js";
import { FileChip, pageOf } from "./files.js";
import { Icon } from "./icons.js";
import { Prose } from "./parts.js";
import { html } from "./ui.js";

/** @param {string} verb */
const kindOf = (verb) => (verb === "Approve" || verb === "Approve all" ? "primary" : ["Accept", "Answer"].includes(verb) ? "primary small" : "small");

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
 * @param {unknown} [props.children] goes beside the buttons
 */
export function CardView({ card, press, edited, children }) {
  const asks = card.buttons?.[0]?.verb === "Approve";
  /** @param {import("./types.js").Button} button */
  const run = (button) => (asks && button.verb === "Edit" ? editDraft(button.target, edited) : press(button));
  const bare = !card.title && !card.lines && !card.quote && !card.table && !card.remarks;
  const status = card.outcome || card.status;
  return html`<div class="card ${asks ? "asks" : ""} ${bare ? "bare" : ""}">
    ${card.title && html`<h3 dir="auto">${asks && html`<${Icon} name="shield" />`}${card.title}</h3>`}
    ${card.lines?.map((line) => html`<p dir="auto">${line}</p>`)}
    ${card.html ? html`<blockquote class="drawn"><${Prose} safe=${card.html} /></blockquote>` : card.quote && html`<blockquote dir="auto">${card.quote}</blockquote>`}
    ${card.table && html`<${Table} rows=${card.table} />`}
    ${card.files &&
    (card.table
      ? html`<p><a href=${pageOf(card.files[0])}>Open the whole result</a></p>`
      : html`<div class="files">${card.files.map((file) => html`<${FileChip} file=${file} />`)}</div>`)}
    ${card.remarks?.map((remark) => html`<p dir="auto">${remark}</p>`)}
    ${(status || children || !!card.buttons?.length) &&
    html`<div class="buttons">
      ${card.buttons?.map((button) => html`<${Action} key=${button.verb + button.target} class=${kindOf(button.verb)} run=${() => run(button)}>${button.verb}<//>`)}
      ${children}
      ${status && html`<span class="status ${toneOf(card.outcome ?? "")}">${status}</span>`}
    </div>`}
  </div>`;
}

/** @param {{rows: string[][]}} props */
function Table({ rows: [head = [], ...body] }) {
  const figures = head.map((_, i) => asFigures(body.map((row) => row[i] ?? "")));
  /** @param {number} i */
  const align = (i) => figures[i] && "right";
  return html`<div class="prose"><div tabindex="0"><table>
    <thead><tr>${head.map((cell, i) => html`<th align=${align(i)}>${cell}</th>`)}</tr></thead>
    <tbody>${body.map((row, n) => html`<tr>${row.map((cell, i) => html`<td align=${align(i)}>${figures[i]?.[n] ?? cell}</td>`)}</tr>`)}</tbody>
  </table></div></div>`;
}
