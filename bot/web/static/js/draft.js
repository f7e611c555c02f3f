// The dialog that edits a mail or a post while it waits for approval.

import { call } from "./api.js";
import { Form } from "./form.js";
import { html } from "./ui.js";

/** @param {{draft: import("./types.js").Draft, edited?: (id: string) => void, close: () => void}} props */
export function DraftEditor({ draft, edited, close }) {
  /** @type {import("./form.js").Field[]} */
  const fields = [{ name: "markdown", label: "Text", value: draft.markdown, long: true, rows: 14, hint: "Nothing is sent until you approve it." }];
  if (draft.subject) fields.unshift({ name: "subject", label: "Subject", value: draft.subject, required: true, max: 200 });
  /**
   * @param {Record<string, string>} changed
   * @param {string} key
   */
  async function save(changed, key) {
    /** @type {import("./types.js").Draft} */
    const next = await call(`POST /approvals/${draft.id}/edit`, changed, key);
    edited?.(next.id);
  }
  return html`<${Form} title="Edit draft" verb="Save" fields=${fields} save=${save} close=${close} />`;
}
