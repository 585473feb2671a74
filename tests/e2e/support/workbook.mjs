// Writes .xlsx files, sound and otherwise.
import { gzipSync } from "node:zlib";

function fields(...pairs) {
  const bytes = Buffer.alloc(pairs.reduce((sum, [size]) => sum + size, 0));
  pairs.reduce((at, [size, value]) => bytes.writeUIntLE(value, at, size), 0);
  return bytes;
}

/** Each part is its content, or `{ content, size }` to state another size. */
export function zip(parts) {
  const [entries, directory] = [[], []];
  let offset = 0;
  for (const [path, part] of Object.entries(parts)) {
    const [name, content] = [path, part.content ?? part].map((text) => Buffer.from(text));
    const packed = gzipSync(content, { level: 1 });
    const [body, crc] = [packed.subarray(10, -8), packed.readUInt32LE(packed.length - 8)];
    const sizes = [crc, body.length, part.size ?? content.length].map((value) => [4, value]);
    const facts = fields([2, 20], [2, 0], [2, 8], [4, 0], ...sizes, [2, name.length], [2, 0]);
    const entry = Buffer.concat([fields([4, 0x04034b50]), facts, name, body]);
    const place = fields([6, 0], [4, 0], [4, offset]);
    directory.push(Buffer.concat([fields([4, 0x02014b50], [2, 20]), facts, place, name]));
    entries.push(entry);
    offset += entry.length;
  }
  const [list, count] = [Buffer.concat(directory), [2, entries.length]];
  const end = fields([4, 0x06054b50], [4, 0], count, count, [4, list.length], [4, offset], [2, 0]);
  return Buffer.concat([...entries, list, end]);
}

const escaped = (text) => text.replace(/[<&"]/g, (mark) => `&#${mark.charCodeAt(0)};`);

function letters(position) {
  const last = String.fromCharCode(65 + (position % 26));
  return position < 26 ? last : letters(Math.floor(position / 26) - 1) + last;
}

/** A cell as it is stored: its attributes and its XML. */
export const raw = (attributes, xml) => ({ attributes, xml });

/** A number in a format, which is a code or the number of a built-in one. */
export const shown = (value, format) => ({ format, xml: `<v>${value}</v>` });

/** A shared text, from its XML. */
export const rich = (xml) => ({ shared: xml });

function stylesOf(formats) {
  const idOf = (format, i) => (Number.isInteger(format) ? format : 164 + i);
  const codes = formats.map((format, i) =>
    Number.isInteger(format)
      ? ""
      : `<numFmt numFmtId="${idOf(format, i)}" formatCode="${escaped(format)}"/>`,
  );
  const styles = formats.map((format, i) => `<xf numFmtId="${idOf(format, i)}"/>`);
  return `<styleSheet><numFmts>${codes.join("")}</numFmts>
    <cellStyleXfs><xf numFmtId="9"/></cellStyleXfs><cellXfs>${styles.join("")}</cellXfs></styleSheet>`;
}

const TYPES = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

function relationships(targets) {
  const each = ([type, target], i) =>
    `<Relationship Id="rId${i}" Type="${TYPES}/${type}" Target="${target}"/>`;
  return `<Relationships>${targets.map(each).join("")}</Relationships>`;
}

/**
 * Each sheet is its rows, or `{ rows, merged, state }`. A cell is a text, a number, a truth, or what
 * one of the functions above gives. `settings` is XML for the workbook's own part.
 */
export function partsOf(sheets, settings = "") {
  const [texts, formats] = [[], [0]];
  function stored(cell) {
    if (typeof cell === "number") return raw("", `<v>${cell}</v>`);
    if (typeof cell === "boolean") return raw('t="b"', `<v>${Number(cell)}</v>`);
    if (typeof cell === "string") return stored(rich(`<t>${escaped(cell)}</t>`));
    if (cell.shared) return raw('t="s"', `<v>${texts.push(`<si>${cell.shared}</si>`) - 1}</v>`);
    return cell.format ? raw(`s="${formats.push(cell.format) - 1}"`, cell.xml) : cell;
  }
  function rowOf(cells, index) {
    const all = cells.map((cell, position) => {
      if (cell === "") return "";
      const { attributes, xml } = stored(cell);
      return `<c r="${letters(position)}${index + 1}" ${attributes}>${xml}</c>`;
    });
    return `<row r="${index + 1}">${all.join("")}</row>`;
  }
  const parts = {};
  const listed = Object.entries(sheets).map(([name, sheet], i) => {
    const { rows = sheet, merged = [], state = "visible" } = sheet;
    const areas = merged.map((area) => `<mergeCell ref="${area}"/>`).join("");
    parts[`xl/worksheets/sheet${i}.xml`] =
      `<worksheet><sheetData>${rows.map(rowOf).join("")}</sheetData><mergeCells>${areas}</mergeCells></worksheet>`;
    return `<sheet name="${escaped(name)}" state="${state}" r:id="rId${i}"/>`;
  });
  return {
    "_rels/.rels": relationships([["officeDocument", "xl/workbook.xml"]]),
    "xl/workbook.xml": `<workbook xmlns:r="${TYPES}">${settings}<sheets>${listed.join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": relationships([
      ...listed.map((_, i) => ["worksheet", `worksheets/sheet${i}.xml`]),
      ["sharedStrings", "sharedStrings.xml"],
      ["styles", "styles.xml"],
    ]),
    "xl/sharedStrings.xml": `<sst>${texts.join("")}</sst>`,
    "xl/styles.xml": stylesOf(formats),
    ...parts,
  };
}

export const workbook = (sheets, settings) => zip(partsOf(sheets, settings));

export function csv(rows, delimiter = ",") {
  const quoted = (cell) => `"${String(cell).replaceAll('"', '""')}"`;
  return rows.map((row) => `${row.map(quoted).join(delimiter)}\n`).join("");
}
