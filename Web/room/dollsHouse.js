// Sorts a mesh by the plan's walls and storeys, so that whole walls can be taken away.
import { fanTriangles, vectorAt } from "../data/parts.js";
import {
  areaVector, atHeight, cheapest, dot, encloses, meanOf, plus, unitOf,
} from "../graphics/math.js";
import { distanceToWall, onWall, spansWithout, wallBand } from "./building.js";

/**
 * @typedef {import("../data/parts.js").Part} Part
 * @typedef {import("./building.js").Building} Building
 * @typedef {import("./building.js").Wall} Wall
 *
 * A wall has a `face`, and `fittings` on or behind it. Its `cap` shows its thickness, and its
 * `stub` takes its place when it is away.
 * @typedef {"base" | "ceiling" | "face" | "fittings" | "cap" | "stub"} Role
 * @typedef {{ role: Role, storey: number, wall?: Wall }} Belonging
 * @typedef {Belonging & { start: number, count: number }} Section A run of a part's indices.
 */

const FACE_SLACK_METERS = 0.025;
const FLOOR_SLACK_METERS = 0.06;
const FITTING_METERS = 0.3;
/** Beams and lamps' roses lie within this of the ceiling. */
const CEILING_METERS = 0.45;
const STUB_METERS = 0.05;
const [CUT_COLOR, END_COLOR] = [[66, 68, 74], [112, 113, 117]];

/**
 * Gives the parts their sections, and returns the walls that have a face in them. Those take its
 * height, and their rooms the level of its foot, which the plan may lack.
 * @param {Part[]} parts
 * @param {Building} building
 */
export function sortByWalls(parts, building) {
  for (const part of parts) sortIntoSections(part, building);
  const feet = new Map();
  const faced = building.walls.filter((wall) => {
    const heights = faceTriangles(parts, wall).flatMap(({ corners }) => corners.map(([, up]) => up))
      .sort((a, b) => a - b);
    if (heights.length === 0) return false;
    wall.height = heights[heights.length - 1];
    if (wall.room) feet.set(wall.room, Math.min(heights[0], feet.get(wall.room) ?? Infinity));
    return true;
  });
  for (const [room, up] of feet) room.riseMeters = Math.abs(up) > FLOOR_SLACK_METERS ? up : 0;
  return faced;
}

/**
 * Reorders a part's triangles into its `sections`.
 * @param {Part} part
 * @param {Building} building
 */
function sortIntoSections(part, building) {
  const { positions, indices } = part;
  if (!indices) return;
  const walls = building.storeys.map((_, storey) => building.wallsOn(storey));
  /** @type {Map<string, { belonging: Belonging, corners: number[] }>} */
  const groups = new Map();
  for (let at = 0; at < indices.length; at += 3) {
    const corners = [indices[at], indices[at + 1], indices[at + 2]];
    const belonging = belongingOf(corners.map((row) => vectorAt(positions, row)), building, walls);
    const key = `${belonging.role} ${belonging.storey} ${belonging.wall?.index}`;
    if (!groups.has(key)) groups.set(key, { belonging, corners: [] });
    groups.get(key)?.corners.push(...corners);
  }
  let start = 0;
  part.sections = [...groups.values()].map(({ belonging, corners }) => {
    indices.set(corners, start);
    start += corners.length;
    return { ...belonging, start: start - corners.length, count: corners.length };
  });
}

/**
 * @param {number[][]} triangle
 * @param {Building} building
 * @param {Wall[][]} walls Of each storey.
 * @returns {Belonging}
 */
function belongingOf(triangle, building, walls) {
  const [middle, normal] = [meanOf(triangle), unitOf(areaVector(triangle))];
  const storey = building.storeyAt(middle[1] + (normal[1] < -0.5 ? -FLOOR_SLACK_METERS : 0));
  const { floorY, topY } = building.storeys[storey];
  const face = walls[storey].find((wall) =>
    dot(normal, wall.normal) > 0.9 && distanceToWall(wall, middle) < FACE_SLACK_METERS);
  if (face) return { role: "face", storey, wall: face };
  const isStair = building.steps.some((step) =>
    step.storey === storey && encloses(step.outline, middle)) && normal[1] > -0.5;
  if (isStair || middle[1] < floorY + FLOOR_SLACK_METERS) return { role: "base", storey };
  const wall = cheapest(walls[storey], (other) => distanceToWall(other, middle));
  const gap = wall ? distanceToWall(wall, middle) : Infinity;
  const isInside = Boolean(building.roomAt(atHeight(middle, floorY)));
  const ceilingY = floorY + (wall?.height ?? topY - floorY);
  const isHigh = middle[1] > ceilingY - CEILING_METERS
    && (normal[1] < -0.5 || gap > FITTING_METERS);
  if (isHigh || middle[1] > ceilingY) return { role: "ceiling", storey };
  const isBase = isInside ? gap > FITTING_METERS : wall?.isShared && gap < wall.thickness;
  return isBase ? { role: "base", storey } : { role: "fittings", storey, wall };
}

/**
 * The triangles of a wall's face, and the part that each is in.
 * @param {Part[]} parts
 * @param {Wall} wall
 */
export function faceTriangles(parts, wall) {
  return parts.flatMap((part) => (part.sections ?? [])
    .filter((section) => section.role === "face" && section.wall === wall)
    .flatMap(({ start, count }) => Array.from({ length: count / 3 }, (_, index) => {
      const rows = [...(part.indices?.subarray(start + 3 * index, start + 3 * index + 3) ?? [])];
      const corners = rows.map((row) => onWall(wall, vectorAt(part.positions, row)));
      return { part, rows, corners };
    })));
}

/**
 * The cut edges that give the walls their thickness.
 * @param {Wall[]} walls
 * @returns {Part}
 */
export function cutEdges(walls) {
  /** @type {number[][]} */
  const [positions, colors, indices] = [[], [], []];
  /** @type {Section[]} */
  const sections = [];
  /** @param {number[][]} corners @param {number[]} color */
  const addFace = (corners, color) => {
    indices.push(...fanTriangles(corners.map((_, index) => positions.length / 3 + index)));
    positions.push(...corners.flat());
    colors.push(...corners.flatMap(() => color));
  };
  /** @param {Wall} wall @param {Role} role @param {number[][]} spans @param {number} meters */
  const addBlocks = (wall, role, spans, meters) => {
    const start = indices.length;
    for (const span of spans) {
      // Set back a little, so that no edge shows through the corner between two faces.
      const band = wallBand(wall, span).map((corner) => plus(corner, wall.normal, -0.006));
      const top = band.map((corner) => plus(corner, [0, meters, 0]));
      addFace(top, CUT_COLOR);
      // A whole wall's two faces are the scan's own.
      for (const side of role === "cap" ? [1, 3] : wall.isShared ? [] : [0, 1, 2, 3]) {
        const next = (side + 1) % 4;
        addFace([band[side], band[next], top[next], top[side]], END_COLOR);
      }
    }
    sections.push({ role, wall, storey: wall.storey, start, count: indices.length - start });
  };
  for (const wall of walls) {
    const doorways = wall.openings.filter(({ bottom }) => bottom < STUB_METERS);
    const gaps = doorways.map(({ from, to }) => [from, to]);
    addBlocks(wall, "cap", [[0, wall.length]], wall.height);
    addBlocks(wall, "stub", spansWithout(wall, gaps), STUB_METERS + (wall.room?.riseMeters ?? 0));
  }
  return {
    positions: new Float32Array(positions), colors: new Uint8Array(colors),
    indices: new Uint32Array(indices), sections,
  };
}

/**
 * Whether a wall turns its back on the camera.
 * @param {Wall} wall
 * @param {import("../graphics/camera.js").Shot} shot
 */
export function isSeenFromBehind(wall, shot) {
  return !shot.isFlat && onWall(wall, shot.eye)[2] < 0;
}

/**
 * Whether a storey's doll's house has a section.
 * @param {Belonging} section
 * @param {number} shownStorey
 * @param {import("../graphics/camera.js").Shot} shot
 */
export function isInDollsHouse({ role, storey, wall }, shownStorey, shot) {
  if (storey > shownStorey || role === "ceiling") return false;
  if (!wall) return true;
  // From above, doorways show as gaps between the stubs.
  if (shot.isFlat) return role !== "cap" && storey === shownStorey;
  if (role === "cap" && storey < shownStorey) return false;
  return isSeenFromBehind(wall, shot) === (role === "stub");
}
