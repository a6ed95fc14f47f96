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
