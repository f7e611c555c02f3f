// The numbers in a result's table. chief has rounded what needs it, so they only get commas and line up.

// With a zero at either end it is a code or a version, since chief writes no number so.
const figure = /^-?(0|[1-9]\d*)(\.\d*[1-9])?$/;

/**
 * Returns a column as it should be read, if it holds numbers.
 * @param {string[]} cells
 */
export function asFigures(cells) {
  if (!cells.some(Boolean) || !cells.every((cell) => !cell || figure.test(cell))) return undefined;
  const places = Math.max(...cells.map((cell) => cell.split(".")[1]?.length ?? 0));
  if (places === 0) return cells; // Years and ids take no commas.
  return cells.map((cell) => {
    const [whole, fraction = ""] = cell.split(".");
    return cell && `${whole.replace(/\B(?=(\d{3})+$)/g, ",")}.${fraction.padEnd(places, "0")}`;
  });
}

/** Does the same to a table that the server has drawn. @param {HTMLTableElement} table */
export function tidyFigures(table) {
  const rows = [...(table.tBodies[0]?.rows ?? [])];
  for (const { cellIndex: i } of rows[0]?.cells ?? []) {
    const cells = rows.map((row) => row.cells[i]);
    asFigures(cells.map((cell) => cell.textContent ?? ""))?.forEach((text, n) => (cells[n].textContent = text));
  }
}
