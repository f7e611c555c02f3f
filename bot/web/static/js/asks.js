// The person's asks, and the answers to one.

import { Action } from "./action.js";
import { press } from "./buttons.js";
import { suggest } from "./composer.js";
import { useData, useList } from "./data.js";
import { capital, moment } from "./format.js";
import { Icon } from "./icons.js";
import { Empty, Header, More, Unloaded } from "./parts.js";
import { html } from "./ui.js";

/** @typedef {import("./types.js").Ask} Ask */

/** The model finds the people by their names, and the ask then waits for approval. */
const opening = "Ask these people, and gather their answers: ";

/** @param {{me: import("./types.js").Me}} props */
export function Asks({ me }) {
  /** @type {import("./data.js").Listed<Ask>} */
  const { data, error, more } = useList("/asks");
  return html`
    <${Header} title="Asks">${me.model && html`<button onClick=${() => suggest(opening)}><${Icon} name="plus" />New ask</button>`}<//>
    <div class="scroll">
      <div class="column">
        ${!data && html`<${Unloaded} error=${error} />`}
        ${data?.length === 0 &&
        html`<${Empty} icon="people" title="You have asked nobody yet">In a chat, say “Every Thursday, ask my leads for their status by 3pm”. chief nudges the silent, and gathers the answers here.<//>`}
        ${!!data?.length &&
        html`<div class="panel list">
          ${data.map(
            (ask) => html`<a class="row" key=${ask.id} href="#/asks/${ask.id}">
              <span class="mode"><${Icon} name="people" /></span>
              <span class="what"><span dir="auto">${ask.question}</span><small>${ask.details[1] ?? ask.details[0]}</small></span>
              ${ask.state !== "active" && html`<span class="tag">${capital(ask.state)}</span>`}
            </a>`,
          )}
        </div>`}
        <${More} more=${more} />
      </div>
    </div>
  `;
}

/** @param {{id: string}} props */
export function AskView({ id }) {
  /** @type {import("./data.js").Loaded<Ask>} */
  const { data: ask, error } = useData(`/asks/${id}`);
  return html`
    <${Header} title=${ask?.question ?? "Ask"} back="#/asks" />
    <div class="scroll">
      <div class="column">
        ${ask ? html`<${Summary} ask=${ask} />` : html`<${Unloaded} error=${error} />`}
        ${ask?.rounds?.map((round) => html`<${Round} key=${round.asked_at} round=${round} question=${ask.question} />`)}
      </div>
    </div>
  `;
}

/** @type {Record<string, string[]>} */
const controls = { active: ["Pause", "Edit", "Cancel"], paused: ["Resume", "Edit", "Cancel"] };

/** @param {{ask: Ask}} props */
function Summary({ ask }) {
  const verbs = [...(ask.rounds?.some((round) => round.state === "open") ? ["Close"] : []), ...(controls[ask.state] ?? [])];
  return html`<section class="panel">
    <dl>
      <dt>Question</dt>
      <dd class="text" dir="auto">${ask.question}<small>${ask.details[0]}</small></dd>
      ${ask.summary && html`<dt>Summed up as</dt><dd class="text" dir="auto">${ask.summary}</dd>`}
    </dl>
    <div class="buttons">
      ${verbs.map((verb) => html`<${Action} key=${verb} class=${verb === "Cancel" ? "quiet danger apart" : ""} run=${() => press({ verb, target: ask.id })}>${verb}<//>`)}
    </div>
  </section>`;
}

/** @param {{round: import("./types.js").Round, question: string}} props question is the ask's, which may have been edited since */
function Round({ round, question }) {
  const answers = (round.answers ?? []).toSorted((a, b) => Number(!a.text) - Number(!b.text));
  const open = round.state === "open";
  return html`<section>
    <h2>${moment(round.asked_at)}<small>${answers.filter((one) => one.text).length} of ${answers.length} answered · ${open ? `due ${moment(round.due_at)}` : round.state}</small></h2>
    ${round.question !== question && html`<p class="faint text" dir="auto">${round.question}</p>`}
    <ul class="panel list">
      ${answers.map(
        ({ person, name, state, text }) => html`<li class="firing" key=${person}>
          <p><b dir="auto">${name}</b>${!text && html`<span class="tag ${open && state === "silent" ? "pending" : ""}">${capital(state)}</span>`}</p>
          ${text && html`<p class="gist text" dir="auto">${text}</p>`}
        </li>`,
      )}
    </ul>
  </section>`;
}
