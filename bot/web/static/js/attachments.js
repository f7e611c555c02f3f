// The files of a message that is not sent yet. A draft only names them: their content is too large for it, and waits in IndexedDB.

import { newKey, signedOut } from "./api.js";

/** @typedef {{id: string, name: string, type: string, size: number}} Attachment */

/** A closed tab cannot clear up after itself, so the next to be opened drops what is older than this. */
const life = 24 * 60 * 60_000;

/** Those that were attached since the page was loaded, which need no storage. @type {Map<string, File>} */
const atHand = new Map();

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
const outcome = (request) => new Promise((resolve, reject) => Object.assign(request, { onsuccess: () => resolve(request.result), onerror: () => reject(request.error) }));

/** @type {Promise<IDBDatabase> | undefined} */
let database;

function open() {
  const request = indexedDB.open("chief");
  request.onupgradeneeded = () => request.result.createObjectStore("files");
  return outcome(request);
}

/**
 * Storage may be full or switched off. A file that it has not kept is asked for again, by upload.
 * @template T
 * @param {(store: IDBObjectStore) => IDBRequest<T>} use
 */
async function stored(use) {
  try {
    database ??= open();
    return await outcome(use((await database).transaction("files", "readwrite").objectStore("files")));
  } catch {
    return undefined;
  }
}

let owner = "";

/** Drops the files that are too old, or someone else's: a sign-in link can hand the browser on without a sign-out. @param {string} person */
export async function holdFor(person) {
  if (owner === person) return;
  owner = person;
  for (const id of (await stored((files) => files.getAllKeys())) ?? []) {
    if (!String(id).endsWith(`/${person}`) || parseInt(String(id)) < Date.now() - life) stored((files) => files.delete(id));
  }
}

/**
 * @param {File} file
 * @returns {Attachment}
 */
export function hold(file) {
  const id = `${Date.now()}-${newKey()}/${owner}`;
  atHand.set(id, file);
  stored((files) => files.put(file, id));
  return { id, name: file.name, type: file.type, size: file.size };
}

/** @param {Attachment} attachment */
export function drop({ id }) {
  atHand.delete(id);
  stored((files) => files.delete(id));
}

/**
 * Returns a file as the API takes it.
 * @param {Attachment} attachment
 * @returns {Promise<{name: string, type: string, data: string}>}
 */
export async function upload({ id, name, type }) {
  const file = atHand.get(id) ?? (await stored((files) => files.get(id)));
  return new Promise((resolve, reject) => {
    const lost = () => reject(new Error(`Nothing was sent: ${name} can no longer be read. Remove it, and attach it again.`));
    const reader = new FileReader();
    reader.onload = () => resolve({ name, type, data: String(reader.result).split(";base64,")[1] ?? "" });
    reader.onerror = lost;
    file ? reader.readAsDataURL(file) : lost();
  });
}

signedOut.watch(() => stored((files) => files.clear()));
