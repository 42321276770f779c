// How a sheet was read, what was assumed, and the rows that were skipped.

import { facts, h } from "../parts/dom.js";
import { counted, number } from "../parts/words.js";

const MARKS = {
  ",": "comma",
  ".": "point",
  ";": "semicolon",
  "\t": "tab",
  " ": "space",
  "\n": "none",
};

export function describeSource(source) {
  if (!source) return [];
  const { skipped_count: count, skipped_rows: rows } = source;
  const pairs = [
    ["Format", source.format],
    ["Sheet", source.sheet],
    ["Heights", source.height_column],
    ["Ids", source.id_column],
    ["Positions", source.position_column],
    ["Unit", source.unit],
    ["Delimiter", MARKS[source.delimiter] ?? source.delimiter],
    ["Decimal mark", MARKS[source.decimal] ?? source.decimal],
    ["Encoding", source.encoding],
  ];
  const lines = rows.map(({ row, reason }) => `Row ${row}: ${reason}`);
  if (count > rows.length) lines.push(`and ${number(count - rows.length)} more`);
  const skipped = h(
    "details.callout.warn",
    { open: count <= 5 },
    h("summary", {}, `${counted(count, "row")} skipped`),
    h(
      "ul",
      {},
      lines.map((line) => h("li", {}, line)),
    ),
  );
  const warnings = source.warnings.map((text) => h("p.callout.warn", {}, text));
  return [...warnings, facts(pairs), count > 0 && skipped];
}
