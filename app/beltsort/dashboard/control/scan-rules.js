// What a scan is compared with. A rule covers the positions from `first` to `last`. Its `hint`
// says what should lie at a position, and `faults` gives null or a few words for each scan.
// With `anyOrder`, nothing shows that a scan belongs to the position for which it is counted.

import { sampleName } from "../belt/order-list.js";

// The service drops the same characters, since a scanner can't type them as part of a code.
// eslint-disable-next-line no-control-regex
export const asScanned = (id) => id?.replace(/[\r\n\t\x1d]+$/, "") || null;

export const hasIds = ({ ids }) => ids.some(Boolean);

const idAt = ({ ids }, order, position) => asScanned(ids[order[position - 1]]);
const PAST_THE_END = "nothing should be here";
export const REPEATED = "scanned before";

function mismatch(scan, ids) {
  if (ids.includes(scan)) return null;
  const alike = ids.some((id) => id?.toLowerCase() === scan?.toLowerCase());
  const expected = [...new Set(ids)].map((id) => id ?? "no barcode").join(" or ");
  return `should be ${expected}${alike ? " (check Caps Lock)" : ""}`;
}

// Each position must hold what one of the `orders` has there.
export function inOrder(samples, orders, first = 1, last = orders[0].length) {
  const names = (position) => orders.map((order) => sampleName(samples, order[position - 1]));
  const ids = (position) => orders.map((order) => idAt(samples, order, position));
  return {
    first,
    last,
    blanks: !samples.ids.every(Boolean),
    hint: (position) => [...new Set(names(position))].join(" or "),
    faults: (scans) =>
      scans.map((scan, index) =>
        first + index > last ? PAST_THE_END : mismatch(scan, ids(first + index)),
      ),
  };
}

// Each sample may lie anywhere, but only once. Those in `removed` may have been put back.
export function inAnyOrder(samples, removed = []) {
  const stock = countsOf([...samples.ids, ...removed.map(({ id }) => id)].map(asScanned));
  return {
    first: 1,
    last: samples.ids.length,
    blanks: stock.has(null),
    anyOrder: true,
    hint: () => "",
    faults(scans) {
      const seen = new Map();
      return scans.map((scan) => {
        seen.set(scan, (seen.get(scan) ?? 0) + 1);
        if (!stock.has(scan)) return "not in this batch";
        return seen.get(scan) > stock.get(scan) ? REPEATED : null;
      });
    },
  };
}

// The indexes of the samples that no scan accounts for.
export function unscanned({ ids }, scans) {
  const left = countsOf(scans);
  return [...ids.keys()].filter((index) => {
    const id = asScanned(ids[index]);
    left.set(id, (left.get(id) ?? 0) - 1);
    return left.get(id) < 0;
  });
}

function countsOf(ids) {
  const counts = new Map();
  for (const id of ids) counts.set(id, (counts.get(id) ?? 0) + 1);
  return counts;
}
