// Lays a belt out as bars. Where samples outnumber pixels, a bar stands for a run of them.

const MIN_PITCH = 5;

// A bar is the middle `sample` of its run. `high` is the run's top level, so no outlier is hidden.
// No bar straddles an end of the move, so the marked stretch is exact however short it is.
export function layOut({ samples: { levels }, order, move, settled = 0 }, width) {
  const count = order.length;
  const slot = width / count;
  const run = Math.ceil(MIN_PITCH / slot);
  const [start, end] = move ? [move[0] - 1, move[1]] : [count, count];
  const parts = [
    ["settled", 0, settled],
    ["plain", settled, start],
    ["marked", start, end],
    ["plain", end, count],
  ];
  const bars = [];
  for (const [kind, from, to] of parts) {
    const pieces = Math.ceil((to - from) / run);
    for (let piece = 0; piece < pieces; piece++) {
      const first = from + Math.floor((piece * (to - from)) / pieces);
      const next = from + Math.floor(((piece + 1) * (to - from)) / pieces);
      let high = 0;
      for (let index = first; index < next; index++) {
        high = Math.max(high, levels[order[index]] || 0);
      }
      const [x, pitch] = [((first + next) / 2) * slot, (next - first) * slot];
      const sample = order[(first + next - 1) >> 1];
      bars.push({ kind, x, pitch, sample, level: levels[sample], high });
    }
  }
  return { bars, slot, run };
}

// Round positions for the axis, at least `gap` pixels apart.
export function ticks(count, slot, gap) {
  let step = 1;
  for (let turn = 0; step * slot < gap; turn++) step *= [2, 2.5, 2][turn % 3];
  const positions = [1];
  for (let position = step; position <= count; position += step) {
    if (position > 1 && (position - 1) * slot >= gap * 0.75) positions.push(position);
  }
  return positions;
}
