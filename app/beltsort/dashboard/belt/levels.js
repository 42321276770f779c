// How tall each bar is. Heights come as text, since a number could lose digits.

import { breathe } from "../parts/dom.js";

// From 0 for the shortest sample to 1 for the tallest. An empty slot has no height, and gets NaN.
export async function levelsOf(heights) {
  let values = new Float64Array(heights.length);
  let [low, high] = [Infinity, 0];
  for (let index = 0; index < heights.length; index++) {
    values[index] = heights[index] || NaN;
    if (values[index] < low) low = values[index];
    if (values[index] > high) high = values[index];
    if (index % 8192 === 0) await breathe();
  }
  if (high > Number.MAX_SAFE_INTEGER) {
    // Floats can't tell these apart, so the bars go by rank.
    const exact = heights.map((height) => (/^\d+$/.test(height) ? BigInt(height) : Number(height)));
    const distinct = [...new Set(exact)].sort((x, y) => (x < y ? -1 : x > y ? 1 : 0));
    const ranks = new Map(distinct.map((height, rank) => [height, rank]));
    values = Float64Array.from(exact, (height) => ranks.get(height));
    [low, high] = [0, distinct.length - 1];
  }
  const levelOf = (value) => (high > low ? (value - low) / (high - low) : 0.5);
  return values.map((value, index) => (heights[index] ? levelOf(value) : NaN));
}
