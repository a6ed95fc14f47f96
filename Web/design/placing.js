// How pieces meet walls and one another.
import {
  cheapest, distanceBetween, dot, midpoint, minus, plus, squaredTo, wrapAngle,
} from "../graphics/math.js";
import { onWall } from "../room/building.js";
import { axesOf, boxesOverlap, reachOf } from "./box.js";
import { isAtHome } from "./design.js";

/**
 * @typedef {import("./design.js").Box} Box
 * @typedef {import("./design.js").Piece} Piece
 * @typedef {import("../room/building.js").Building} Building
 * @typedef {import("../room/building.js").Wall} Wall
 */

const SLIDE_METERS = 0.04;
const CONTACT_METERS = 1e-4;
const SNAP_METERS = 0.12;
const SNAP_RADIANS = 0.2;

/**
 * The least move that takes a box out of a wall; none if it is clear of it.
 * @param {Box} box
 * @param {Wall} wall
 */
function escapeFrom(box, wall) {
  const [right, , front] = axesOf(box);
  const offset = minus(box.place, midpoint(wall.start, wall.end));
  const escapes = [wall.normal, right, front].map((axis) => {
    const apart = dot(offset, axis);
    const reach = reachOf(box, axis) + (Math.abs(dot(wall.along, axis)) * wall.length) / 2;
    return { axis, way: apart < 0 ? -1 : 1, meters: reach - Math.abs(apart) };
  });
  const least = cheapest(escapes, ({ meters }) => meters);
  if (!least || least.meters < CONTACT_METERS) return null;
  return plus([0, 0, 0], least.axis, least.way * least.meters);
}

/**
 * The walls that bound a box: those of the room that its middle is in.
 * @param {Box} box
 * @param {Building} building
 */
function wallsAround(box, building) {
  const room = building.roomAt(box.place);
  return room ? building.walls.filter((wall) => wall.room === room) : [];
}

/**
 * The box pushed clear of walls, unless there is no space for it.
 * @param {Box} box
 * @param {Wall[]} walls
 * @returns {Box | null}
 */
function clearOf(box, walls) {
  let { place } = box;
  for (let round = 0; round < 12; round++) {
    const before = place;
    for (const wall of walls) place = plus(place, escapeFrom({ ...box, place }, wall) ?? [0, 0, 0]);
    if (distanceBetween(place, before) === 0) {
      const cleared = { ...box, place };
      return walls.some((wall) => escapeFrom(cleared, wall)) ? null : cleared;
    }
  }
  return null;
}

/**
 * Where a box comes to stand after it has been turned or resized.
 * @param {Box} box
 * @param {Building | null} building
 */
export function settledPlace(box, building) {
  const cleared = building && clearOf(box, wallsAround(box, building));
  return cleared && building.roomAt(cleared.place) ? cleared.place : box.place;
}

/**
 * Where a box ends when it is pulled to a place. It slides along walls, and crosses one only when
 * it is pulled to where it fits beyond.
 * @param {Box} box
 * @param {number[]} wanted
 * @param {Building} building
 */
export function slidPlace(box, wanted, building) {
  if (fitsInRoom({ ...box, place: wanted }, building)) return wanted;
  const walls = wallsAround(box, building);
  let slid = walls.length > 0 && clearOf(box, walls);
  if (!slid) return settledPlace({ ...box, place: wanted }, building);
  // A longer stride than half its thickness could carry its middle through a wall.
  const stride = Math.max(Math.min(SLIDE_METERS, box.size[0] / 3, box.size[2] / 3), 0.002);
  for (let step = 0; step < 2000; step++) {
    const left = distanceBetween(wanted, slid.place);
    const place = plus(slid.place, minus(wanted, slid.place), Math.min(stride / left, 1));
    /** @type {Box | null} */
    const next = clearOf({ ...box, place }, walls);
    if (!next || distanceBetween(wanted, next.place) > left - CONTACT_METERS / 10) break;
    slid = next;
  }
  return slid.place;
}

/**
 * The same box, with its back to the nearest wall.
 * @param {Box} box
 * @param {Building} building
 */
export function facingIntoRoom(box, building) {
  const wall = building.wallNear(box.place, Infinity);
  const facesWall = wall && dot(axesOf(box)[2], wall.normal) < -0.5;
  return facesWall ? { ...box, turn: wrapAngle(box.turn + Math.PI) } : box;
}

/** @param {Box} box @param {Building} building */
export function fitsInRoom(box, building) {
  const walls = wallsAround(box, building);
  return walls.length > 0 && !walls.some((wall) => escapeFrom(box, wall));
}

/**
 * The box squared to a wall that it nearly touches, and drawn against it, or into a corner.
 * @param {Box} box
 * @param {Building} building
 * @returns {{ box: Box, walls: Wall[] }}
 */
export function snappedToWalls(box, building) {
  const around = wallsAround(box, building);
  const gapTo = (/** @type {Wall} */ wall, /** @type {Box} */ moved) =>
    onWall(wall, moved.place)[2] - reachOf(moved, wall.normal);
  const skewTo = (/** @type {Wall} */ { along }) =>
    squaredTo(Math.atan2(-along[2], along[0]), box.turn) - box.turn;
  const near = around.filter((wall) => {
    const [gap, [along]] = [gapTo(wall, box), onWall(wall, box.place)];
    return gap > -0.01 && gap < SNAP_METERS && along > 0 && along < wall.length
      && Math.abs(skewTo(wall)) < SNAP_RADIANS;
  }).sort((a, b) => gapTo(a, box) - gapTo(b, box));
  if (near.length === 0) return { box, walls: [] };
  const side = near.find((wall) => Math.abs(dot(wall.normal, near[0].normal)) < 0.5);
  const walls = side ? [near[0], side] : [near[0]];
  const drawn = walls.reduce(
    (moved, wall) => ({ ...moved, place: plus(moved.place, wall.normal, -gapTo(wall, moved)) }),
    { ...box, turn: box.turn + skewTo(near[0]) });
  const cleared = clearOf(drawn, around);
  return cleared ? { box: cleared, walls } : { box, walls: [] };
}

/**
 * What a piece runs into, by name. Two that stand as they were scanned do not, however their boxes
 * lie: a chair may be under its table.
 * @param {Piece} piece
 * @param {Piece[]} pieces
 * @param {Building | null} building
 */
export function clashesOf(piece, pieces, building) {
  const isHome = isAtHome(piece);
  const names = pieces.filter((other) =>
    other !== piece && !(isHome && isAtHome(other)) && boxesOverlap(piece, other))
    .map(({ name }) => name);
  const walls = building && !isHome ? wallsAround(piece, building) : [];
  const isInWall = walls.some((wall) => Math.hypot(...(escapeFrom(piece, wall) ?? [])) > 0.01);
  return isInWall ? ["a wall", ...names] : names;
}
