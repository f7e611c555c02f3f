// The stream of events. It comes back by itself, and goes on after the last message that it saw.

import { call, prefix, signedOut } from "./api.js";
import { Cell } from "./ui.js";

/** @typedef {import("./types.js").LiveEvent} LiveEvent */

/** The latest event. */
export const events = new Cell(/** @type {LiveEvent} */ ({ kind: "" }));
export const offline = new Cell(false);

const kinds = ["changed", "message", "draft", "tool_call", "tool_result", "plan", "ping"];
const longestSilence = 50_000; // The server pings every 20 seconds.
const longestWait = 5000;

/** @type {EventSource | undefined} */
let source;
let lastId = "";
let failures = 0;
let timer = 0;

// A browser keeps only six connections to a host, so a hidden tab gives its stream up while another tab has one.
const tabs = new BroadcastChannel("chief");

/** Has everything that is shown read again. */
export const refresh = () => events.set({ kind: "changed" });

function close() {
  clearTimeout(timer);
  source?.close();
  source = undefined;
}

function open() {
  close();
  if (signedOut.value) return;
  source = new EventSource(`${prefix}/events?after=${lastId}`);
  source.onerror = retry;
  for (const kind of kinds) source.addEventListener(kind, receive);
  timer = setTimeout(retry, longestSilence);
  tabs.postMessage("watching");
}

/** @param {MessageEvent<string>} event */
function receive(event) {
  clearTimeout(timer);
  timer = setTimeout(retry, longestSilence);
  lastId = event.lastEventId || lastId;
  failures = 0;
  if (offline.value) offline.set(false);
  events.set(JSON.parse(event.data));
}

function retry() {
  close();
  if (failures > 0) offline.set(true);
  timer = setTimeout(open, Math.min(250 * 2 ** failures++, longestWait));
  call("GET /me").catch(() => {}); // EventSource does not tell a refusal from an outage, and this does.
}

export function connect() {
  tabs.onmessage = ({ data }) => {
    if (!document.hidden) return;
    if (data === "watching") {
      close();
      lastId = ""; // That tab announces what arrives meanwhile.
    } else if (!source) timer = setTimeout(open, Math.random() * 1000);
  };
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden) source ? tabs.postMessage("watching") : open();
  });
  addEventListener("pagehide", () => {
    close();
    tabs.postMessage("leaving");
  });
  addEventListener("pageshow", (event) => event.persisted && open());
  addEventListener("online", open);
  signedOut.watch(close);
  open();
}
