// The beginning of a new chat.

import { Composer, suggest } from "./composer.js";
import { formatted, now } from "./format.js";
import { Icon } from "./icons.js";
import { Header } from "./parts.js";
import { html } from "./ui.js";

const withModel = [
  ["file", "Research how four-day weeks have worked out, and write me a one-page brief"],
  ["run", "Every weekday at 8am, send me three headlines about our industry"],
  ["watch", "Tell me when a new version of Go is released"],
  ["remind", "Remind me tomorrow at 9am to plan the week"],
];

const withoutModel = [
  ["remind", "Remind me in 1 minute to look at chief"],
  ["calendar", "Remind me every weekday at 4:30pm to write up the day"],
  ["todos", "!todo Book the venue"],
  ["settings", "!help"],
];

/** @param {import("./types.js").Me} me */
function greeting(me) {
  const hour = Number(formatted(now(), { hour: "numeric", hourCycle: "h23" }));
  const part = hour >= 18 || hour < 4 ? "evening" : hour >= 12 ? "afternoon" : "morning";
  return me.name === "Owner" ? `Good ${part}` : `Good ${part}, ${me.name.split(" ")[0]}`;
}

/** @param {{me: import("./types.js").Me}} props */
export function Welcome({ me }) {
  return html`
    <${Header} title="New chat" />
    <div class="scroll">
      <div class="welcome">
        <h2>${greeting(me)}</h2>
        <p>What can I take off your hands?</p>
        <${Composer} chat="" me=${me} />
        <div class="suggestions">
          ${(me.model ? withModel : withoutModel).map(([icon, text]) => html`<button onClick=${() => suggest(text)}><${Icon} name=${icon} /><span>${text}</span></button>`)}
        </div>
      </div>
    </div>
  `;
}
