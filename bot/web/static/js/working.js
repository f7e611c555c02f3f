// An answer that is being made: its stored steps, brought up to date by the events.

import { events } from "./live.js";
import { Prose } from "./parts.js";
import { Steps } from "./steps.js";
import { Cell, html, useCell } from "./ui.js";

/** @typedef {{html?: string, plan?: import("./types.js").Plan, steps: Map<string, import("./types.js").Step>}} Preview */

/** The previews, by run. They are gathered whichever view is open. */
const previews = new Cell(/** @type {Map<number, Preview>} */ (new Map()));
const kept = 20;

events.watch((event) => {
  if (!event.run || event.message) return;
  const preview = previews.value.get(event.run) ?? /** @type {Preview} */ ({ steps: new Map() });
  if (event.kind === "draft") preview.html = event.html;
  if (event.plan) preview.plan = event.plan;
  if (event.step) preview.steps.set(event.step.call, event.step);
  previews.set(new Map([...previews.value.set(event.run, preview)].slice(-kept)));
});

/** @param {{work: import("./types.js").Work}} props */
export function Working({ work }) {
  const preview = useCell(previews).get(work.run);
  const steps = new Map(work.steps?.map((step) => [step.call, step]));
  for (const [call, step] of preview?.steps ?? []) {
    if (!steps.has(call) || step.status !== "in_progress") steps.set(call, step);
  }
  const plan = preview?.plan ?? work.plan;
  return html`<article class="message chief working" aria-busy="true">
    ${plan && html`<div class="card"><h3 dir="auto">Plan: ${plan.goal}</h3><${Steps} steps=${plan.steps} /></div>`}
    ${steps.size > 0 && html`<${Steps} steps=${[...steps.values()]} />`}
    ${preview?.html && html`<${Prose} safe=${preview.html} />`}
    ${work.trouble && html`<p class="faint">${work.trouble} Trying again.</p>`}
    <span class="dots" role="img" aria-label="chief is working"><i /><i /><i /></span>
  </article>`;
}
