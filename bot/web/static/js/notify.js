// Telling the person of what arrives unasked.

import { Icon } from "./icons.js";
import { events } from "./live.js";
import { go, route } from "./route.js";
import { toast } from "./toasts.js";
import { Cell, html, useCell } from "./ui.js";

/** Browsers offer notifications only over HTTPS and on localhost. */
export const permission = new Cell(isSecureContext && "Notification" in window ? Notification.permission : "unavailable");

events.watch(({ message }) => {
  const text = message?.text || message?.markdown || message?.cards?.[0]?.title;
  if (!message?.unread || !text) return;
  const open = () => go(`/chats/${message.chat}`);
  const watching = route.value.view === "chats" && route.value.id === message.chat;
  if (!watching) toast({ text: text.length > 140 ? `${text.slice(0, 140)}…` : text, action: { label: "Open", run: open } });
  if (permission.value !== "granted" || (watching && document.hasFocus())) return;
  try {
    // With a tag, two tabs make one notification.
    const shown = new Notification("chief", { body: text.slice(0, 300), tag: `message-${message.id}`, icon: "/static/icon.svg" });
    shown.onclick = () => (focus(), open(), shown.close());
  } catch {
    permission.set("unavailable"); // Phones take them only from a service worker.
  }
});

export function AskToNotify() {
  const ask = async () => permission.set(await Notification.requestPermission());
  return useCell(permission) === "default" && html`<button class="quiet ask" onClick=${ask}><${Icon} name="remind" />Notify me in this browser</button>`;
}
