// Times, in the person's zone and by chief's clock, and numbers.

const dayLength = 86_400_000;

let zone = "UTC";
let skew = 0;

/** @param {import("./types.js").Me} me */
export function setClock(me) {
  zone = me.zone;
  skew = Date.parse(me.now) - Date.now();
}

export const now = () => Date.now() + skew;

/** @type {Map<string, Intl.DateTimeFormat>} */
const formats = new Map();

/**
 * @param {string | number} time
 * @param {Intl.DateTimeFormatOptions} options
 */
export function formatted(time, options, locale = "en-GB") {
  const key = locale + zone + JSON.stringify(options);
  const format = formats.get(key) ?? new Intl.DateTimeFormat(locale, { timeZone: zone, ...options });
  formats.set(key, format);
  return format.format(new Date(time));
}

/** The day of a time, as 2027-01-05. @param {string | number} time */
export const dayOf = (time) => formatted(time, { year: "numeric", month: "2-digit", day: "2-digit" }, "sv-SE");

/** @param {string | number} time */
export const clock = (time) => formatted(time, { hour: "2-digit", minute: "2-digit" });

/** @param {string} day as 2027-01-05 */
export function dayName(day) {
  const today = dayOf(now());
  const near = ["Yesterday", "Today", "Tomorrow"][(Date.parse(day) - Date.parse(today)) / dayLength + 1];
  const year = day.slice(0, 4) === today.slice(0, 4) ? undefined : "numeric";
  return near ?? formatted(day, { weekday: "short", day: "numeric", month: "short", year, timeZone: "UTC" }).replace(",", "");
}

/** @param {string} time */
export const moment = (time) => `${dayName(dayOf(time))}, ${clock(time)}`;

/** @param {number} n */
export const number = (n) => n.toLocaleString("en");

/** @param {number} n */
export const compact = (n) => n.toLocaleString("en", { notation: "compact" });

/**
 * @param {number} n
 * @param {string} noun
 */
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @param {number} bytes */
export const size = (bytes) => (bytes < 2 ** 20 ? `${Math.ceil(bytes / 1024)} KB` : `${(bytes / 2 ** 20).toFixed(1)} MB`);

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
