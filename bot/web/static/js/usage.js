// The tokens that were used, by day.

import { money } from "./cost.js";
import { useData } from "./data.js";
import { compact, count, dayName, number } from "./format.js";
import { html } from "./ui.js";

/** @param {import("./types.js").DayUsage} day */
const total = (day) => day.conversations + day.tasks;

export function UsageChart() {
  /** @type {import("./data.js").Loaded<import("./types.js").Usage>} */
  const { data } = useData("/usage?days=14");
  if (!data) return null;
  const highest = Math.max(...data.days.map(total));
  /** @param {number} tokens */
  const height = (tokens) => ({ height: `${(85 * tokens) / (highest || 1)}%` });
  return html`<section>
    <h2>Usage<small>${count(total(data.days[data.days.length - 1]), "token")} today, of ${compact(data.daily_budget)}${data.total.dollars > 0 && ` · ${money(data.total)} in two weeks`}</small></h2>
    <div class="panel usage">
      ${highest === 0
        ? html`<p class="faint">No tokens were used in the last two weeks. Plain reminders and commands cost none.</p>`
        : html`<ol class="bars">
            ${data.days.map((day) => {
              const label = `${dayName(day.day)}: ${number(day.conversations)} tokens in conversations, ${number(day.tasks)} in tasks`;
              return html`<li title=${label} aria-label=${label}>
                <div aria-hidden="true">
                  ${total(day) > 0 && html`<small>${compact(total(day))}</small>`}
                  <i class="talk" style=${height(day.conversations)} /><i class="work" style=${height(day.tasks)} />
                </div>
                <small aria-hidden="true">${Number(day.day.slice(8))}</small>
              </li>`;
            })}
          </ol>
          <p class="legend"><span><i class="talk" />Conversations</span><span><i class="work" />Tasks</span></p>`}
    </div>
  </section>`;
}
