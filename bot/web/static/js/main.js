// The page: the navigation, one view and the sidebar.

import { signedOut } from "./api.js";
import { holdFor } from "./attachments.js";
import { Asks, AskView } from "./asks.js";
import { ChatView } from "./chat.js";
import { useData } from "./data.js";
import { Documents, DocumentView } from "./documents.js";
import { confine, place } from "./focus.js";
import { OpenedForm } from "./form.js";
import { setClock } from "./format.js";
import { keepFor } from "./kept.js";
import { connect, offline, refresh } from "./live.js";
import { Nav } from "./nav.js";
import { drawer, Unloaded } from "./parts.js";
import { route } from "./route.js";
import { Settings } from "./settings.js";
import { Sidebar } from "./sidebar.js";
import { TaskView } from "./task.js";
import { Tasks } from "./tasks.js";
import { Toasts } from "./toasts.js";
import { Today } from "./today.js";
import { html, render, useCell, useEffect } from "./ui.js";
import { Welcome } from "./welcome.js";

/** @typedef {import("./types.js").Me} Me */

function App() {
  return useCell(signedOut) ? html`<${SignIn} />` : html`<${Shell} />`;
}

function SignIn() {
  return html`<main class="gate">
    <img src="/static/icon.svg" alt="" width="48" height="48" />
    <h1>${route.value.view === "expired" ? "That link has been used, or has expired" : "Sign in to chief"}</h1>
    <p>chief has no passwords. You sign in with a link that works once.</p>
    <dl>
      <dt>In Slack</dt>
      <dd><code>/chief web</code></dd>
      <dt>Where chief runs</dt>
      <dd><code>chief token --link</code></dd>
    </dl>
  </main>`;
}

function Shell() {
  /** @type {import("./data.js").Loaded<Me>} */
  const { data: me, error } = useData("/me");
  const open = useCell(drawer);
  const lost = useCell(offline);
  useEffect(() => {
    if (!open) return;
    const back = place();
    /** @type {HTMLElement | null} */ (document.querySelector(`.${open}`))?.focus();
    return back;
  }, [open]);
  if (!me) return html`<main class="gate"><${Unloaded} error=${error} /></main>`;
  if (me !== clockedBy) setClock((clockedBy = me));
  keepFor(me.id);
  holdFor(me.id);
  return html`<div class="shell" data-drawer=${open}>
    <button class="skip" onClick=${() => document.querySelector("main")?.focus()}>Skip to the content</button>
    <${Nav} me=${me} />
    <main tabindex="-1">
      ${lost && html`<p class="offline" role="status">The connection to chief is lost. Trying again; nothing will be missed.</p>`}
      <${View} me=${me} />
    </main>
    <${Sidebar} me=${me} />
    <div class="scrim" onClick=${() => drawer.set("")} />
    <${OpenedForm} />
    <${Toasts} />
  </div>`;
}

/** @type {Me | undefined} */
let clockedBy;

/** @param {{me: Me}} props */
function View({ me }) {
  const { view, id, revision } = useCell(route);
  if (view === "chats" && id) return html`<${ChatView} key=${id} id=${id} me=${me} />`;
  if (view === "today") return html`<${Today} me=${me} />`;
  if (view === "asks") return id ? html`<${AskView} key=${id} id=${id} />` : html`<${Asks} me=${me} />`;
  if (view === "tasks") return id ? html`<${TaskView} key=${id} id=${id} />` : html`<${Tasks} me=${me} />`;
  if (view === "documents") return id ? html`<${DocumentView} key=${id} id=${id} revision=${revision} />` : html`<${Documents} />`;
  if (view === "settings") return html`<${Settings} me=${me} />`;
  return html`<${Welcome} me=${me} />`;
}

route.watch(() => drawer.set(""));
addEventListener("keydown", (event) => {
  const open = drawer.value && !document.querySelector("dialog") && document.querySelector(`.${drawer.value}`);
  if (open) event.key === "Escape" ? drawer.set("") : confine(event, open);
});
setInterval(() => document.hidden || refresh(), 5 * 60_000); // "Tomorrow" becomes "Today".
connect();
render(html`<${App} />`, /** @type {Element} */ (document.getElementById("app")));
