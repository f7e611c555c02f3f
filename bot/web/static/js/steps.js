// Tool calls and plans.

import { count } from "./format.js";
import { Icon } from "./icons.js";
import { html } from "./ui.js";

const statusWords = { pending: "To do", in_progress: "Under way", done: "Done", failed: "Failed" };

/** @param {{steps: {title: string, status: import("./types.js").Status, result?: string}[]}} props */
export function Steps({ steps }) {
  return html`<ol class="steps">
    ${steps.map(
      (step) => html`<li class=${step.status}>
        <span role="img" aria-label=${statusWords[step.status]}><${Icon} name=${step.status} /></span>
        <span dir="auto">${step.title}${step.status === "failed" && step.result && html`<small>${step.result}</small>`}</span>
      </li>`,
    )}
  </ol>`;
}

/** @param {{steps?: import("./types.js").Step[]}} props */
export function FoldedSteps({ steps }) {
  if (!steps) return null;
  const failed = steps.filter((step) => step.status === "failed").length;
  return html`<details class="folded">
    <summary><${Icon} name="next" />${count(steps.length, "step")}${failed > 0 && `, ${failed} failed`}</summary>
    <${Steps} steps=${steps} />
  </details>`;
}
