// One chat.

import { call, list } from "./api.js";
import { Composer } from "./composer.js";
import { useLoaded } from "./data.js";
import { Form } from "./form.js";
import { Icon } from "./icons.js";
import { Messages } from "./message.js";
import { Empty, Header, More, Unloaded } from "./parts.js";
import { go } from "./route.js";
import { html, useEffect, useLayoutEffect, useRef, useState } from "./ui.js";
import { Working } from "./working.js";

/** @typedef {import("./types.js").Message} Message */

/**
 * Reads the work before the messages, so that an answer which arrives between the two is in one of them.
 * @param {string} id
 * @param {number} pages
 */
async function load(id, pages) {
  /** @type {import("./types.js").Chat} */
  const chat = await call(`GET /chats/${id}`);
  /** @type {import("./types.js").Page<Message>} */
  const { items, next } = await list(`/chats/${id}/messages`, pages);
  const answered = new Set(items.filter((m) => m.from === "chief" && !m.files).map((m) => m.run));
  return { chat, messages: items.reverse(), earlier: !!next, work: chat.working?.find((work) => !answered.has(work.run)) };
}

/** @param {{id: string, me: import("./types.js").Me}} props */
export function ChatView({ id, me }) {
  const [pages, setPages] = useState(1);
  const [deleting, setDeleting] = useState(false);
  const { data, error } = useLoaded(() => load(id, pages), [id, pages]);
  const fresh = useReading(id, data?.messages ?? []);
  const { scroller, pin, hold } = usePinnedScroll(data?.messages[0]?.id);
  const verb = id === "inbox" ? "Empty the inbox" : "Delete the chat";
  return html`
    <${Header} title=${data?.chat.title ?? ""}>
      ${!!data?.messages.length && html`<button class="quiet square" aria-label=${verb} title=${verb} onClick=${() => setDeleting(true)}><${Icon} name="trash" /></button>`}
    <//>
    <div class="scroll" ref=${scroller} tabindex="-1">
      <div class="column thread" role="log">
        ${!data && html`<${Unloaded} error=${error} />`}
        ${data?.messages.length === 0 && html`<${Empty} icon="inbox" title="Your inbox is empty">Recurring results, reminders and notices land here, and wait until you have read them.<//>`}
        <${More} more=${data?.earlier && (() => (hold(), setPages(pages + 1)))}>Show earlier messages<//>
        ${data && html`<${Messages} messages=${data.messages} fresh=${fresh} />`}
        ${data?.work && html`<${Working} work=${data.work} />`}
      </div>
    </div>
    ${(data || !error) && html`<${Composer} chat=${id} me=${me} working=${!!data?.work} onSend=${pin} />`}
    ${deleting &&
    html`<${Form} title="${verb}? Its messages cannot be brought back. Tasks, todos and documents stay." verb=${verb} fields=${[]}
      save=${() => call(`DELETE /chats/${id}`).then(() => go("/"))} close=${() => setDeleting(false)} />`}
  `;
}

/**
 * Marks messages as read while the page is in view, and returns those that were unread when they came.
 * @param {string} id
 * @param {Message[]} messages
 */
function useReading(id, messages) {
  const fresh = useRef(/** @type {Set<number>} */ (new Set())).current;
  const unread = messages.filter((message) => message.unread);
  for (const message of unread) fresh.add(message.id);
  const through = unread.at(-1)?.id;
  useEffect(() => {
    if (!through) return;
    const mark = () => document.hidden || call(`POST /chats/${id}/read`, { through }).catch(() => {}); // They then stay unread.
    mark();
    document.addEventListener("visibilitychange", mark);
    return () => document.removeEventListener("visibilitychange", mark);
  }, [through]);
  return fresh;
}

/**
 * Keeps the end of the thread in view as it grows, unless the person has scrolled up.
 * @param {number | undefined} first the id of the earliest message shown
 */
function usePinnedScroll(first) {
  const scroller = useRef(/** @type {HTMLElement | null} */ (null));
  const state = useRef({ pinned: true, top: 0, held: 0 }).current;
  useLayoutEffect(() => {
    const box = /** @type {HTMLElement} */ (scroller.current);
    box.onscroll = () => {
      const atEnd = box.scrollHeight - box.scrollTop - box.clientHeight < 40;
      state.pinned = atEnd || (state.pinned && box.scrollTop >= state.top);
      state.top = box.scrollTop;
    };
    const sizes = new ResizeObserver(() => state.pinned && box.scrollTo(0, box.scrollHeight));
    for (const element of [box, ...box.children]) sizes.observe(element);
    return () => sizes.disconnect();
  }, []);
  useLayoutEffect(() => {
    if (state.held) scroller.current?.scrollTo(0, scroller.current.scrollHeight - state.held);
    state.held = 0;
  }, [first]);
  return {
    scroller,
    pin: () => (state.pinned = true),
    /** Keeps the place when earlier messages are put above it. */
    hold: () => (state.held = (scroller.current?.scrollHeight ?? 0) - (scroller.current?.scrollTop ?? 0)),
  };
}
