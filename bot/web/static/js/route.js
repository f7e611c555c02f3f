// Where in the page the person is: #/VIEW/ID.

import { Cell } from "./ui.js";

function current() {
  const [view = "", id = "", revision = ""] = location.hash.split("/").slice(1);
  /** @param {string} part */
  const safe = (part) => encodeURIComponent(part).replaceAll(".", "-"); // It becomes part of a path of the API.
  return { view, id: safe(id), revision: safe(revision) };
}

export const route = new Cell(current());

addEventListener("hashchange", () => route.set(current()));

/** @param {string} path */
export function go(path) {
  location.hash = path;
}
