// The day: the agenda, what is open between the person and others, and the briefing.

import { call } from "./api.js";
import { Approvals, useApprovals } from "./approvals.js";
import { press } from "./buttons.js";
import { CardView } from "./card.js";
import { useData } from "./data.js";
import { openForm } from "./form.js";
import { clock, dayOf, formatted, now } from "./format.js";
import { Header, Unloaded } from "./parts.js";
import { toast } from "./toasts.js";
import { html } from "./ui.js";
import { whenField } from "./when.js";

/** @typedef {import("./types.js").Me} Me */
/** @typedef {import("./types.js").Loop} Loop */

// The agenda asks the person's calendar servers, so it follows changes less closely.
const agendaRest = 60_000;

/** @param {{me: Me}} props */
export function Today({ me }) {
  return html`
    <${Header} title="Today, ${formatted(now(), { weekday: "long", day: "numeric", month: "long" })}" />
    <div class="scroll">
      <div class="column"><${Agenda} /><${Waiting} /><${Briefing} me=${me} /></div>
    </div>
  `;
}

function Agenda() {
  /** @type {import("./data.js").Loaded<import("./types.js").AgendaDay>} */
  const { data, error } = useData("/calendar", agendaRest);
  return html`<section id="agenda">
    <h2>Agenda</h2>
    ${error ? html`<p class="error">Your calendars could not be read. ${error.message}</p>` : !data && html`<${Unloaded} />`}
    ${data?.connected === false && html`<p class="faint">No calendar is connected. <a href="#/settings">Connect one</a></p>`}
    ${data?.unread.map((trouble) => html`<p class="error">${trouble}</p>`)}
    ${data?.connected && data.events.length + data.unread.length === 0 && html`<p class="faint">Nothing is in your calendar today.</p>`}
    ${!!data?.events.length && html`<ol class="panel list">${data.events.map((event) => html`<${Event} event=${event} day=${data.day} />`)}</ol>`}
  </section>`;
}

/** @param {{event: import("./types.js").AgendaEvent, day: string}} props */
function Event({ event, day }) {
  /** @param {string} time */
  const at = (time) => (dayOf(time) === day ? clock(time) : `${formatted(time, { weekday: "short" })} ${clock(time)}`);
  const remarks = event.line.slice(event.line.indexOf(event.title) + event.title.length).replace(/^[\s·,]+/, "");
  return html`<li class="row event ${!event.all_day && Date.parse(event.end) < now() ? "over" : ""}">
    <small>${event.all_day ? "All day" : `${at(event.start)}–${at(event.end)}`}</small>
    <span class="what"><span dir="auto">${event.title}</span><small dir="auto">${event.line.includes(event.title) ? remarks : event.location}</small></span>
  </li>`;
}

function Waiting() {
  /** @type {import("./data.js").Loaded<import("./types.js").Waiting>} */
  const { data, error } = useData("/waiting");
  const approvals = useApprovals();
  if (!data) return html`<${Unloaded} error=${error} />`;
  return html`
    <section id="on-me">
      <h2>Waiting for you</h2>
      ${data.on_me.length === 0 && html`<p class="faint">Nothing waits for you.</p>`}
      <${Approvals} ...${approvals} />
      ${data.on_me.filter(({ face }) => face.buttons?.[0]?.verb !== "Approve").map((loop) => html`<${LoopView} key=${loop.id} loop=${loop} />`)}
    </section>
    <section id="on-others">
      <h2>You are waiting for</h2>
      ${data.on_others.length === 0 && html`<p class="faint">Nobody owes you anything.</p>`}
      ${data.on_others.map((loop) => html`<${LoopView} key=${loop.id} loop=${loop} />`)}
    </section>
  `;
}

/** Where there is more to see, by the letter that begins an id. @type {Record<string, [path: string, label: string]>} */
const pages = { q: ["asks", "See the answers"], t: ["tasks", "Open the task"] };

/** @param {{loop: Loop}} props */
function LoopView({ loop: { id = "", face } }) {
  const page = pages[id[0]];
  const [first, ...facts] = face.lines?.[0].split(" · ") ?? [];
  // Only commands need its id. Without a title, its words come next.
  const card = first === id ? { ...face, title: face.title ?? facts.shift(), lines: [facts.join(" · "), ...(face.lines?.slice(1) ?? [])] } : face;
  return html`<${CardView} card=${card} press=${press}>${page && html`<a class="apart" href="#/${page[0]}/${id}">${page[1]}</a>`}<//>`;
}

/** The rest of the briefing, which the lists above it do not show. @param {{me: Me}} props */
function Briefing({ me }) {
  /** @type {import("./data.js").Loaded<{text: string}>} */
  const { data, error } = useData("/briefing?without=calendar,waiting");
  return html`<section id="briefing">
    <h2>Also today<button class="link" onClick=${() => scheduleBriefing(me)}>Have this briefing sent…</button></h2>
    ${data ? html`<div class="panel briefing">${data.text.split("\n\n").slice(1).map(Part)}</div>` : html`<${Unloaded} error=${error} />`}
  </section>`;
}

/** @param {string} text a title, and the lines under it */
function Part(text) {
  const [first, ...lines] = text.split("\n");
  if (lines.length === 0) return html`<p class="faint">${first}</p>`;
  return html`<div><h3 class="label">${first}</h3><ul>${lines.map((line) => html`<li dir="auto">${line.replace(/^• ([a-z][2-9][2-9a-z]{3,} · )?/, "")}</li>`)}</ul></div>`;
}

/** @param {Me} me */
function scheduleBriefing(me) {
  /** @type {import("./form.js").Save} */
  async function save({ when }, key) {
    /** @type {import("./types.js").Task} */
    const task = await call("POST /tasks", { instructions: "Briefing", mode: "brief", when, deliver_to: me.local ? "inbox" : "slack" }, key);
    toast({ text: `Your briefing goes to ${task.destinations[0]}. ${task.standing}` });
  }
  openForm({ title: "Have your briefing sent", verb: "Schedule", about: "briefing", fields: [whenField()], save });
}
