// The geometry of upright boxes.
import { cameraAxes } from "../graphics/camera.js";
import { dot, fromAxes, minus, plus } from "../graphics/math.js";

/** @typedef {import("./design.js").Box} Box */

/** A box lower than this, such as a rug's, is in nothing's way. */
const RUG_METERS = 0.1;
/** Boxes may share this much, since a scanned size is no more exact. */
const TOUCH_METERS = 0.02;

/**
 * Its right, up and front.
 * @param {Box} box
 */
export function axesOf({ turn }) {
  return cameraAxes(turn, 0);
}

/** @param {Box} box */
export function worldFromBox(box) {
  return fromAxes(axesOf(box), box.place);
}

/**
 * The corners of its underside, from the back left round to the front left.
 * @param {Box} box
 */
export function footprintOf(box) {
  const [[right, , front], [width, , depth]] = [axesOf(box), box.size];
  return [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([x, z]) =>
    plus(plus(box.place, right, (x * width) / 2), front, (z * depth) / 2));
}

/**
 * How far it reaches from its middle in a level direction.
 * @param {Box} box
 * @param {number[]} direction
 */
export function reachOf(box, direction) {
  const [[right, , front], [width, , depth]] = [axesOf(box), box.size];
  return (Math.abs(dot(right, direction)) * width + Math.abs(dot(front, direction)) * depth) / 2;
}

/**
 * The level distance from a point to the floor that it takes.
 * @param {Box} box
 * @param {number[]} point
 */
export function distanceToBox(box, point) {
  const [[right, , front], offset] = [axesOf(box), minus(point, box.place)];
  const [x, z, [width, , depth]] = [dot(offset, right), dot(offset, front), box.size];
  const rectangles = box.cover ?? [[-width / 2, -depth / 2, width / 2, depth / 2]];
  return Math.sqrt(rectangles.reduce((least, [x0, z0, x1, z1]) => Math.min(least,
    Math.max(x0 - x, x - x1, 0) ** 2 + Math.max(z0 - z, z - z1, 0) ** 2), Infinity));
}

/**
 * Plain boxes that together take the same floor.
 * @param {Box} box
 * @returns {Box[]}
 */
export function blocksOf(box) {
  const [right, , front] = axesOf(box);
  return box.cover?.map(([x0, z0, x1, z1]) => ({
    place: plus(plus(box.place, right, (x0 + x1) / 2), front, (z0 + z1) / 2), turn: box.turn,
    size: [x1 - x0, box.size[1], z1 - z0],
  })) ?? [box];
}

/** @param {Box} box */
export function isRug({ size: [width, height, depth] }) {
  return height < RUG_METERS && Math.min(width, depth) > 3 * height;
}

/** @param {Box} a @param {Box} b */
export function boxesOverlap(a, b) {
  const shared = Math.min(a.place[1] + a.size[1], b.place[1] + b.size[1])
    - Math.max(a.place[1], b.place[1]);
  if (shared < TOUCH_METERS || isRug(a) || isRug(b) || !footprintsOverlap(a, b)) return false;
  const others = blocksOf(b);
  return blocksOf(a).some((block) => others.some((other) => footprintsOverlap(block, other)));
}

/** @param {Box} a @param {Box} b */
function footprintsOverlap(a, b) {
  const offset = minus(a.place, b.place);
  return [a, b].map(axesOf).flatMap(([right, , front]) => [right, front]).every((axis) =>
    Math.abs(dot(offset, axis)) < reachOf(a, axis) + reachOf(b, axis) - TOUCH_METERS);
}
