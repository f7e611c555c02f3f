// What the team has spent in a month. Only admins see it.

import { asProblem, call } from "./api.js";
import { dayName, formatted, number } from "./format.js";
import { html, useEffect, useState } from "./ui.js";

/**
 * @typedef {{model_calls: number, tokens: number, dollars: number, unpriced?: string[]}} Cost
 * @typedef {Cost & {id: string, name: string}} Subtotal
 * @typedef {{month: string, zone: string, total: Cost, forecast: number, cap?: number, people: Subtotal[], days: Subtotal[], models: Subtotal[]}} TeamUsage
 */

/** @param {number} amount */
const dollars = (amount) =>
  (amount && Math.max(amount, 0.0001)).toLocaleString("en", { style: "currency", currency: "USD", maximumFractionDigits: amount < 1 ? 4 : 2 });

/** @param {Cost} cost */
export const money = (cost) => (!cost.unpriced ? dollars(cost.dollars) : cost.dollars ? `over ${dollars(cost.dollars)}` : "no price");

/** @param {string} month as 2027-01 */
const before = (month) => new Date(Date.parse(month) - 1).toISOString().slice(0, 7);

export function TeamCost() {
  const [month, setMonth] = useState("");
  const [usage, setUsage] = useState(/** @type {TeamUsage | string} */ (""));
  // It is not read again after every change, since each reading asks Slack who is an admin.
  useEffect(() => {
    let wanted = true;
    call(`GET /usage/team${month && `?month=${month}`}`)
      .catch((cause) => (asProblem(cause).status === 403 ? "" : asProblem(cause).message))
      .then((got) => wanted && setUsage(got));
    return () => (wanted = false);
  }, [month]);
  if (typeof usage === "string") return usage && html`<p class="faint">The team's costs could not be read. ${usage}</p>`;
  const { total, forecast, cap } = usage;
  return html`<section>
    <h2>
      The team's costs in ${formatted(usage.month, { month: "long", year: "numeric", timeZone: "UTC" })}
      <button class="link" onClick=${() => setMonth(month ? "" : before(usage.month))}>${month ? "Show this month" : "Show last month"}</button>
    </h2>
    <div class="panel prose">
      <p>
        <b>${money(total)}</b> for ${number(total.tokens)} tokens.
        ${forecast > total.dollars && ` Forecast for the month: ${dollars(forecast)}.`}
        ${cap && ` The monthly cap of ${dollars(cap)} is ${Math.floor((100 * total.dollars) / cap)}% used.`}
      </p>
      ${total.unpriced && html`<p class="faint">No price is known for ${total.unpriced.join(" or ")}, so those calls count as tokens only. CHIEF_PRICES gives a model one.</p>`}
      <${Subtotals} by="Person" rows=${usage.people} />
      <${Subtotals} by="Model" rows=${usage.models} />
      <${Subtotals} by="Day" rows=${usage.days.map((day) => ({ ...day, name: dayName(day.id) }))} />
    </div>
  </section>`;
}

/** @param {{by: string, rows: Subtotal[]}} props */
function Subtotals({ by, rows }) {
  if (rows.length === 0) return null;
  return html`<div>
    <table style=${{ width: "100%", tableLayout: "fixed", overflowWrap: "anywhere" }}>
      <thead><tr><th>${by}</th><th align="right">Tokens</th><th align="right">Cost</th></tr></thead>
      <tbody>${rows.map((row) => html`<tr><td>${row.name}</td><td align="right">${number(row.tokens)}</td><td align="right">${money(row)}</td></tr>`)}</tbody>
    </table>
  </div>`;
}
