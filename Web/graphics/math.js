// Vectors are arrays of three numbers, and matrices of sixteen, column after column.

export const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/** @param {number[]} a @param {number[]} b @param {number} times */
export function plus(a, b, times = 1) {
  return [a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times];
}

/** @param {number[]} a @param {number[]} b */
export function minus(a, b) {
  return plus(a, b, -1);
}

/** @param {number[]} a @param {number[]} b */
export function midpoint(a, b) {
  return plus(a, minus(b, a), 0.5);
}

/** @param {number[]} a @param {number[]} b */
export function dot(a, b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/** @param {number[]} a @param {number[]} b */
export function cross(a, b) {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

/** @param {number[]} a @param {number[]} b */
export function distanceBetween(a, b) {
  const difference = minus(a, b);
  return Math.sqrt(dot(difference, difference));
}

/**
 * Gives four numbers.
 * @param {number[]} matrix
 * @param {number[]} point
 */
export function transform(matrix, [x, y, z, w = 1]) {
  return [0, 1, 2, 3].map((row) =>
    matrix[row] * x + matrix[4 + row] * y + matrix[8 + row] * z + matrix[12 + row] * w);
}

/** @param {number[]} outer @param {number[]} inner */
export function multiply(outer, inner) {
  return [0, 4, 8, 12].flatMap((start) => transform(outer, inner.slice(start, start + 4)));
}

/** @param {number[][]} axes @param {number[]} place */
export function fromAxes(axes, place) {
  return [...axes.flatMap((axis) => [...axis, 0]), ...place, 1];
}

/**
 * The three axes, and then the place.
 * @param {number[]} matrix
 */
export function columnsOf(matrix) {
  return [0, 4, 8, 12].map((start) => matrix.slice(start, start + 3));
}

/**
 * The inverse of a rigid motion.
 * @param {number[]} pose
 */
export function invertPose(pose) {
  const [x, y, z, place] = columnsOf(pose);
  const rows = [0, 1, 2].map((row) => [x[row], y[row], z[row]]);
  return fromAxes(rows, [-dot(x, place), -dot(y, place), -dot(z, place)]);
}

/** @param {number[]} vector */
export function unitOf(vector) {
  return plus([0, 0, 0], vector, 1 / (Math.hypot(...vector) || 1));
}

/** @param {number[]} point @param {number} y */
export function atHeight([x, , z], y) {
  return [x, y, z];
}

/** @param {number[][]} points */
export function meanOf(points) {
  return points.reduce((sum, point) => plus(sum, point, 1 / points.length), [0, 0, 0]);
}

/**
 * The same direction, from -π to π.
 * @param {number} radians
 */
export function wrapAngle(radians) {
  return radians - 2 * Math.PI * Math.round(radians / (2 * Math.PI));
}

/**
 * The direction nearest to `radians` that is square with another.
 * @param {number} other
 * @param {number} radians
 */
export function squaredTo(other, radians) {
  return radians + wrapAngle(4 * (other - radians)) / 4;
}

/**
 * A polygon's normal, as long as its area.
 * @param {number[][]} corners
 */
export function areaVector(corners) {
  const spokes = corners.map((corner) => minus(corner, corners[0]));
  return spokes.slice(1).reduce((sum, spoke, at) => plus(sum, cross(spokes[at], spoke), 0.5),
    [0, 0, 0]);
}

/**
 * The part of a polygon on which a linear function is not negative.
 * @param {number[][]} corners
 * @param {(corner: number[]) => number} height
 */
export function clipPolygon(corners, height) {
  return corners.flatMap((corner, index) => {
    const next = corners[(index + 1) % corners.length];
    const [here, there] = [height(corner), height(next)];
    const kept = here >= 0 ? [corner] : [];
    if (here * there >= 0) return kept;
    return [...kept, plus(corner, minus(next, corner), here / (here - there))];
  });
}

/**
 * Whether an outline, seen from above, goes round a point.
 * @param {number[][]} outline
 * @param {number[]} point
 */
export function encloses(outline, [x, , z]) {
  let isInside = false;
  for (let at = 0, before = outline.length - 1; at < outline.length; before = at++) {
    const a = outline[at];
    const b = outline[before];
    if (a[2] > z === b[2] > z) continue;
    if (x < a[0] + ((z - a[2]) / (b[2] - a[2])) * (b[0] - a[0])) isInside = !isInside;
  }
  return isInside;
}

/**
 * The first of the items with the lowest cost, unless every cost is infinite.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} cost
 */
export function cheapest(items, cost) {
  let [best, least] = [-1, Infinity];
  items.forEach((item, index) => {
    const value = cost(item);
    if (value < least) [best, least] = [index, value];
  });
  return best < 0 ? undefined : items[best];
}
