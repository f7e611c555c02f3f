// A form in a dialog, which shows each problem at the field that it is about.

import { asProblem, newKey } from "./api.js";
import { refresh } from "./live.js";
import { Dialog } from "./parts.js";
import { html, useRef, useState } from "./ui.js";

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {string} label
 * @property {string} [value]
 * @property {string} [hint]
 * @property {string} [placeholder]
 * @property {boolean} [required]
 * @property {boolean} [long]
 * @property {number} [rows]
 * @property {number} [max]
 * @property {[value: string, label: string][]} [choices]
 */

/**
 * @param {object} props
 * @param {string} props.title
 * @param {string} props.verb
 * @param {Field[]} props.fields
 * @param {(changed: Record<string, string>, key: string) => Promise<unknown>} props.save gets the fields that the person changed
 * @param {() => void} props.close
 * @param {unknown} [props.children] further buttons
 */
export function Form({ title, verb, fields, save, close, children }) {
  const [problem, setProblem] = useState(/** @type {import("./api.js").Problem | undefined} */ (undefined));
  const [initial] = useState(fields); // What changes elsewhere meanwhile must not overwrite the typing.
  const [saving, setSaving] = useState(false);
  const key = useRef(newKey());

  /** @param {SubmitEvent} event */
  async function submit(event) {
    event.preventDefault();
    if (saving) return;
    setSaving(true);
    setProblem(undefined);
    const typed = new FormData(/** @type {HTMLFormElement} */ (event.target));
    const entries = initial.map((field) => [field.name, String(typed.get(field.name)).trim(), field.value ?? ""]);
    try {
      await save(Object.fromEntries(entries.filter(([, value, was]) => value !== was)), key.current);
      close();
      refresh();
    } catch (error) {
      setProblem(asProblem(error));
      setSaving(false);
    }
  }

  return html`<${Dialog} title=${title} close=${close}>
    <form class="form" onSubmit=${submit} onInput=${() => (key.current = newKey())}>
      ${initial.map((field) => html`<${Input} field=${field} error=${problem?.field === field.name && problem.message} />`)}
      ${problem && !initial.some((field) => field.name === problem.field) && html`<p class="error" role="alert">${problem.message}</p>`}
      <div class="buttons">
        <button class="primary" aria-disabled=${saving}>${verb}</button>
        <button type="button" onClick=${close}>Cancel</button>
        ${children}
      </div>
    </form>
  <//>`;
}

/** @param {{field: Field, error: string | false}} props */
function Input({ field, error }) {
  const { name, value, required, placeholder, max, choices } = field;
  const common = { name, required, placeholder, maxLength: max, defaultValue: value, autocomplete: "off", dir: "auto", "aria-invalid": !!error };
  const select = () => html`<select name=${name}>
    ${choices?.map(([choice, label]) => html`<option value=${choice} defaultSelected=${choice === value}>${label}</option>`)}
  </select>`;
  return html`<label>
    <span>${field.label}</span>
    ${choices ? select() : field.long ? html`<textarea rows=${field.rows ?? 4} ...${common} />` : html`<input ...${common} />`}
    ${error ? html`<small class="error" role="alert">${error}</small>` : field.hint && html`<small>${field.hint}</small>`}
  </label>`;
}
