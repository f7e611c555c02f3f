// Where a message is written, with its files.

import { Action } from "./action.js";
import { asProblem, call, newKey } from "./api.js";
import { drop, hold, upload } from "./attachments.js";
import { size } from "./format.js";
import { Icon } from "./icons.js";
import { kept } from "./kept.js";
import { events } from "./live.js";
import { Hint } from "./parts.js";
import { go, route } from "./route.js";
import { attempt, toast } from "./toasts.js";
import { html, useCell, useLayoutEffect, useRef, useState } from "./ui.js";

const megabyte = 2 ** 20;
const limits = { characters: 40_000, files: 10, each: 25, together: 35 };

/** @typedef {import("./attachments.js").Attachment} Attachment */
/** @typedef {{text: string, files: Attachment[], key: string}} Draft The key makes it safe to send a draft again after a failure. */

/** What has been written and not sent in a chat. A new chat's is under "". @param {string} chat */
const written = (chat) => kept(`chat/${chat}`, /** @type {Draft} */ ({ text: "", files: [], key: "" }));

/** @param {string} chat */
const draftOf = (chat) => written(chat).value;

/**
 * @param {string} chat
 * @param {Partial<Draft>} change
 */
const revise = (chat, change) => written(chat).set({ ...draftOf(chat), ...change, key: newKey() });

let suggested = "";

/** Begins a new chat's message. It takes the place of the last suggestion, but never of what the person wrote. @param {string} text */
export function suggest(text) {
  const before = draftOf("").text;
  const own = suggested && before.endsWith(suggested) ? before.slice(0, -suggested.length) : before;
  revise("", { text: `${own.trimEnd()}\n${(suggested = text)}`.trimStart() });
  route.value.view ? go("/") : document.querySelector("textarea")?.focus();
}

/**
 * @param {string} chat
 * @param {FileList | null | undefined} added
 */
function attach(chat, added) {
  const [before, picked] = [draftOf(chat).files, [...(added ?? [])]];
  const files = [...before, ...picked];
  const total = files.reduce((sum, file) => sum + file.size, 0);
  if (files.length > limits.files || total > limits.together * megabyte || files.some((file) => file.size > limits.each * megabyte)) {
    toast({ text: `A message takes up to ${limits.files} files: ${limits.each} MB each, and ${limits.together} MB together.`, bad: true });
  } else revise(chat, { files: [...before, ...picked.map(hold)] });
}

/** @param {string} chat */
async function send(chat) {
  const draft = draftOf(chat);
  const { text, files, key } = draft;
  if (text.length > limits.characters) throw new Error("A message can have at most 40,000 characters. Attach the rest as a file.");
  const body = { text, chat, files: await Promise.all(files.map(upload)) };
  try {
    /** @type {import("./types.js").Reply} */
    const reply = await call("POST /messages?async=true", body, key);
    sent(chat, draft, reply.chat);
  } catch (error) {
    if (!asProblem(error).unanswered) throw error;
    const stop = events.watch(({ message }) => {
      if (draftOf(chat).key !== key) stop();
      else if (message?.from === "you" && (message.text ?? "") === text) sent(chat, draft, message.chat);
    });
    throw new Error("chief has not answered, so this may not have arrived. Sending it again makes no second one.");
  }
}

/**
 * Takes what chief has stored out of the box. The person may have gone on writing.
 * @param {string} chat
 * @param {Draft} draft
 * @param {string} arrivedIn
 */
function sent(chat, { text, files }, arrivedIn) {
  const since = draftOf(chat);
  files.forEach(drop);
  revise(chat, { text: "", files: [] });
  revise(arrivedIn, {
    text: since.text.startsWith(text) ? since.text.slice(text.length).trimStart() : since.text,
    files: since.files.filter((file) => !files.includes(file)),
  });
  if (arrivedIn !== chat && !route.value.view) go(`/chats/${arrivedIn}`);
}

/** Attaches files that are dropped anywhere on the page. @param {string} chat */
function takeDrops(chat) {
  /** @param {DragEvent} event */
  function onDrag(event) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    if (event.type === "drop") attach(chat, event.dataTransfer.files);
  }
  const listening = new AbortController();
  addEventListener("dragover", onDrag, listening);
  addEventListener("drop", onDrag, listening);
  return () => listening.abort();
}

const hasKeyboard = () => !matchMedia("(pointer: coarse)").matches;

/** @param {{chat: string, me: import("./types.js").Me, working?: boolean, onSend?: () => void}} props */
export function Composer({ chat, me, working, onSend }) {
  useLayoutEffect(() => takeDrops(chat), [chat]);
  const { text, files } = useCell(written(chat));
  const [sending, setSending] = useState(false);
  const box = useRef(/** @type {HTMLTextAreaElement | null} */ (null));
  const picker = useRef(/** @type {HTMLInputElement | null} */ (null));
  useLayoutEffect(() => void (hasKeyboard() && box.current?.focus()), []);
  useLayoutEffect(() => {
    box.current?.style.setProperty("height", "auto");
    box.current?.style.setProperty("height", `${box.current.scrollHeight}px`);
  }, [text]);

  /** @param {Event} event */
  async function submit(event) {
    event.preventDefault();
    if (sending || (!draftOf(chat).text.trim() && files.length === 0)) return;
    setSending(true);
    onSend?.();
    await attempt(() => send(chat));
    setSending(false);
  }
  /** @param {KeyboardEvent} event */
  const onKey = (event) => event.key === "Enter" && !event.shiftKey && !event.isComposing && hasKeyboard() && submit(event);
  /** Cells copied from a spreadsheet come as text and as a picture, and are meant as text. @param {ClipboardEvent} event */
  const onPaste = ({ clipboardData }) => clipboardData?.getData("text/plain") || attach(chat, clipboardData?.files);
  /** @param {Attachment} file */
  function remove(file) {
    drop(file);
    revise(chat, { files: files.filter((other) => other !== file) });
  }
  function onPick() {
    attach(chat, picker.current?.files);
    if (picker.current) picker.current.value = "";
  }

  return html`<div class="compose">
    <form class="composer" onSubmit=${submit}>
      <${Attached} files=${files} remove=${remove} />
      <button type="button" class="quiet square" aria-label="Attach files" title="Attach files" onClick=${() => picker.current?.click()}><${Icon} name="attach" /></button>
      <input type="file" multiple hidden ref=${picker} onChange=${onPick} />
      <textarea ref=${box} rows="1" dir="auto" aria-label="Message" value=${text} placeholder=${me.model ? "Ask, or hand something over" : "Remind me…, or !help"}
        onInput=${() => revise(chat, { text: box.current?.value })} onKeyDown=${onKey} onPaste=${onPaste} />
      ${working && html`<${Action} class="stop" run=${() => call(`POST /chats/${chat}/stop`)}><${Icon} name="stop" />Stop<//>`}
      <button class="primary square" aria-label="Send" disabled=${sending || (!text.trim() && files.length === 0)}><${Icon} name="send" /></button>
    </form>
    ${!me.model && html`<p class="no-model"><${Hint} text="Reminders, todos and commands work now. Set GEMINI_API_KEY and restart chief to turn on research, documents and the rest." /></p>`}
  </div>`;
}

/** @param {{files: Attachment[], remove: (file: Attachment) => void}} props */
function Attached({ files, remove }) {
  if (files.length === 0) return null;
  return html`<ul class="attached">
    ${files.map(
      (file) => html`<li>
        <span title=${file.name}>${file.name}</span><small>${size(file.size)}</small>
        <button type="button" class="quiet square" aria-label="Remove ${file.name}" onClick=${() => remove(file)}><${Icon} name="close" /></button>
      </li>`,
    )}
  </ul>`;
}
