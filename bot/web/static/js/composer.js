// Where a message is written, with its files.

import { call, newKey } from "./api.js";
import { size } from "./format.js";
import { Icon } from "./icons.js";
import { Action, Hint } from "./parts.js";
import { go } from "./route.js";
import { attempt, toast } from "./toasts.js";
import { Cell, html, useCell, useLayoutEffect, useRef, useState } from "./ui.js";

const megabyte = 2 ** 20;
const limits = { characters: 40_000, files: 10, each: 25, together: 35 };

/** @typedef {{text: string, files: File[], key: string}} Draft The key makes it safe to send a draft again after a failure. */

/** What has been written and not sent, by chat. A new chat's is under "". */
const drafts = new Cell(/** @type {Record<string, Draft>} */ ({}));

/** @param {string} chat */
const draftOf = (chat) => drafts.value[chat] ?? { text: "", files: [], key: "" };

/**
 * @param {string} chat
 * @param {Partial<Draft>} change
 */
export const revise = (chat, change) => drafts.set({ ...drafts.value, [chat]: { ...draftOf(chat), ...change, key: newKey() } });

/**
 * @param {string} chat
 * @param {FileList | null | undefined} added
 */
function attach(chat, added) {
  const files = [...draftOf(chat).files, ...(added ?? [])];
  const total = files.reduce((sum, file) => sum + file.size, 0);
  if (files.length > limits.files || total > limits.together * megabyte || files.some((file) => file.size > limits.each * megabyte)) {
    toast({ text: `A message takes up to ${limits.files} files: ${limits.each} MB each, and ${limits.together} MB together.`, bad: true });
  } else revise(chat, { files });
}

/**
 * @param {File} file
 * @returns {Promise<{name: string, type: string, data: string}>}
 */
function upload(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, type: file.type, data: String(reader.result).split(";base64,")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsDataURL(file);
  });
}

/** @param {string} chat */
async function send(chat) {
  const { text, files, key } = draftOf(chat);
  if (text.length > limits.characters) throw new Error("A message can have at most 40,000 characters. Attach the rest as a file.");
  /** @type {import("./types.js").Reply} */
  const reply = await call("POST /messages?async=true", { text, chat, files: await Promise.all(files.map(upload)) }, key);
  const since = draftOf(chat); // They may have gone on writing.
  revise(chat, { text: "", files: [] });
  revise(reply.chat, {
    text: since.text.startsWith(text) ? since.text.slice(text.length).trimStart() : since.text,
    files: since.files.filter((file) => !files.includes(file)),
  });
  if (!chat) go(`/chats/${reply.chat}`);
}

const hasKeyboard = () => !matchMedia("(pointer: coarse)").matches;

/** @param {{chat: string, me: import("./types.js").Me, working?: boolean, onSend?: () => void}} props */
export function Composer({ chat, me, working, onSend }) {
  useCell(drafts);
  const { text, files } = draftOf(chat);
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
  /** @param {DragEvent} event */
  function onDrag(event) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    if (event.type === "drop") attach(chat, event.dataTransfer.files);
  }
  function onPick() {
    attach(chat, picker.current?.files);
    if (picker.current) picker.current.value = "";
  }

  return html`<div class="compose">
    <form class="composer" onSubmit=${submit} onDragOver=${onDrag} onDrop=${onDrag}>
      <${Attached} files=${files} keep=${(/** @type {File[]} */ kept) => revise(chat, { files: kept })} />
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

/** @param {{files: File[], keep: (files: File[]) => void}} props */
function Attached({ files, keep }) {
  if (files.length === 0) return null;
  return html`<ul class="attached">
    ${files.map(
      (file) => html`<li>
        <span>${file.name}</span><small>${size(file.size)}</small>
        <button type="button" class="quiet square" aria-label="Remove ${file.name}" onClick=${() => keep(files.filter((other) => other !== file))}><${Icon} name="close" /></button>
      </li>`,
    )}
  </ul>`;
}
