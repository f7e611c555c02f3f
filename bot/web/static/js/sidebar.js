// The sidebar: what waits for the person, what is coming, their todos, and what other features show.

import { call } from "./api.js";
import { CardView } from "./card.js";
import { useList } from "./data.js";
import { FileChip } from "./files.js";
import { count, moment } from "./format.js";
import { Icon } from "./icons.js";
import { AskToNotify } from "./notify.js";
import { Dialog, drawer, More } from "./parts.js";
import { route } from "./route.js";
import { Sections } from "./sections.js";
import { Todos } from "./todos.js";
import { html, useEffect, useState } from "./ui.js";

const upcomingShown = 5;

export function Sidebar() {
  return html`<aside class="sidebar" tabindex="-1" aria-label="Overview">
    <button class="quiet square dismiss" aria-label="Close" onClick=${() => drawer.set("")}><${Icon} name="close" /></button>
    <${Approvals} />
    <${Upcoming} />
    <${Todos} />
    <${Sections} />
    <${AskToNotify} />
  </aside>`;
}

function Approvals() {
  /** @type {import("./data.js").Listed<import("./types.js").Approval>} */
  const { data = [], more } = useList("/approvals");
  const [openId, setOpenId] = useState("");
  const open = data.find((approval) => approval.id === openId);
  useEffect(() => route.watch(() => setOpenId("")), []);
  useEffect(() => void document.body.classList.toggle("has-approvals", data.length > 0), [data.length]);
  if (data.length === 0) return null;
  /** @param {import("./types.js").Button} button */
  const decide = (button) => call(`POST /approvals/${button.target}/${button.verb.toLowerCase()}`);
  return html`<section id="approvals">
    <h2 class="label">Waiting for you</h2>
    ${data.map(
      (approval) => html`<button class="waiting" key=${approval.id} onClick=${() => setOpenId(approval.id)}>
        <${Icon} name="shield" /><span>Review ${approval.title}</span>
      </button>`,
    )}
    <${More} more=${more} />
    ${open &&
    html`<${Dialog} title="Your approval" close=${() => setOpenId("")}>
      <${CardView} card=${open.card} press=${decide} edited=${setOpenId} />
      ${open.files?.map((file) => html`<${FileChip} file=${file} />`)}
      <p class="faint">If you do nothing, it is dropped: ${moment(open.expires_at)}.</p>
    <//>`}
  </section>`;
}

function Upcoming() {
  /** @type {import("./data.js").Listed<import("./types.js").Task>} */
  const { data, error, more } = useList("/tasks");
  const shown = data?.filter((task) => task.next_at).slice(0, upcomingShown) ?? [];
  const others = (data?.length ?? 0) - shown.length;
  return html`<section id="upcoming">
    <h2 class="label">Upcoming</h2>
    ${!data && error && html`<p class="error">${error.message}</p>`}
    ${data?.length === 0 && html`<p class="faint">Nothing is scheduled. Try “remind me tomorrow at 9am to plan the week”.</p>`}
    ${shown.map(
      (task) => html`<a class="row" key=${task.id} href="#/tasks/${task.id}">
        <span class="mode ${task.mode}"><${Icon} name=${task.mode} /></span>
        <span class="what"><span dir="auto">${task.title}</span><small>${moment(task.next_at ?? "")}</small></span>
      </a>`,
    )}
    ${others > 0 && html`<a class="button quiet more" href="#/tasks">${more ? "All tasks" : count(others, "other task")}</a>`}
  </section>`;
}
