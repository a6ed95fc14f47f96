import { vectorAt } from "../data/parts.js";
import { clamp, distanceBetween, invertPose, minus, plus, transform } from "../graphics/math.js";
import { worldFromBox } from "./box.js";

const COVER_CELL_METERS = 0.1;
/** A piece that is smaller than this, or fills more of its box, is taken to be that box. */
const [LEAST_COVER_SQUARE_METERS, MOST_COVER_SHARE] = [1, 0.7];

/**
 * The floor that a scanned piece really takes, such as the L of a fitted kitchen, as rectangles in
 * its box: left, back, right and front. None if the box will do.
 * @param {import("../data/parts.js").Part[]} parts
 * @param {import("./design.js").Box} box
 */
export function coverOf(parts, box) {
  const [width, , depth] = box.size;
  if (width * depth < LEAST_COVER_SQUARE_METERS) return undefined;
  const [columns, rows] = [width, depth].map((meters) => Math.ceil(meters / COVER_CELL_METERS));
  const isTaken = Array.from({ length: rows }, () => Array(columns).fill(false));
  const boxFromWorld = invertPose(worldFromBox(box));
  const cell = (/** @type {number} */ share, /** @type {number} */ count) =>
    clamp(Math.floor((share + 0.5) * count), 0, count - 1);
  for (const { positions, indices } of parts) {
    for (let at = 0; indices && at < indices.length; at += 3) {
      const corners = [0, 1, 2].map((corner) =>
        transform(boxFromWorld, vectorAt(positions, indices[at + corner])));
      for (const [x, , z] of pointsOver(corners)) {
        isTaken[cell(z / depth, rows)][cell(x / width, columns)] = true;
      }
    }
  }
  const count = isTaken.flat().filter(Boolean).length;
  if (count === 0 || count > MOST_COVER_SHARE * columns * rows) return undefined;
  return rectanglesOf(isTaken).map((edges) => edges.map((edge, side) =>
    Number((side % 2 ? (edge / rows - 0.5) * depth : (edge / columns - 0.5) * width).toFixed(3))));
}

/**
 * Points of a triangle, less than a cell apart.
 * @param {number[][]} corners
 */
function pointsOver([a, b, c]) {
  const longest = Math.max(distanceBetween(a, b), distanceBetween(a, c));
  const steps = Math.ceil((1.5 * longest) / COVER_CELL_METERS) || 1;
  const points = [];
  for (let i = 0; i <= steps; i++) {
    for (let j = 0; i + j <= steps; j++) {
      points.push(plus(plus(a, minus(b, a), i / steps), minus(c, a), j / steps));
    }
  }
  return points;
}

/**
 * Runs of taken cells, joined with the same runs of the row before.
 * @param {boolean[][]} isTaken
 */
function rectanglesOf(isTaken) {
  /** @type {number[][]} */
  const rectangles = [];
  isTaken.forEach((cells, row) => {
    for (let left = cells.indexOf(true), right; left >= 0; left = cells.indexOf(true, right)) {
      right = [...cells, false].indexOf(false, left);
      const run = [left, right, row].join();
      const above = rectangles.find((other) => [other[0], other[2], other[3]].join() === run);
      if (above) above[3]++;
      else rectangles.push([left, row, right, row + 1]);
    }
  });
  return rectangles;
}
