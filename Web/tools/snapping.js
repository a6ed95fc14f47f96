import { axesOf, distanceToBox, reachOf } from "../design/box.js";
import { cheapest, distanceBetween, dot, minus, plus, unitOf } from "../graphics/math.js";
import { distanceToWall, offWall } from "../room/building.js";

/**
 * @typedef {{ point: number[], normal: number[] }} Plane
 * @typedef {{ point: number[], planes: Plane[], isCorner: boolean }} Snap
 */

/** A scanned surface lies this near to the plane that stands for it. */
const ON_PLANE_METERS = 0.03;
const UPWARD = [0, 1, 0];

/**
 * A point drawn to an earlier one, a corner, an edge or a plane.
 * @param {number[]} point On a surface.
 * @param {object} near
 * @param {number} near.reachMeters
 * @param {Plane[]} near.planes
 * @param {number[][]} near.points
 * @param {Snap} [near.from] The other end of a length, to which it may come square.
 * @returns {Snap}
 */
export function snapped(point, { reachMeters, planes, points, from }) {
  const gap = (/** @type {Plane} */ plane) =>
    Math.abs(dot(minus(point, plane.point), plane.normal));
  const inReach = planes.filter((plane) => gap(plane) < Math.max(reachMeters, ON_PLANE_METERS))
    .sort((a, b) => gap(a) - gap(b));
  /** @type {Plane[]} */
  const taken = [];
  for (const plane of inReach.length > 0 && gap(inReach[0]) < ON_PLANE_METERS ? inReach : []) {
    const isAcross = taken.every(({ normal }) => Math.abs(dot(normal, plane.normal)) < 0.8);
    if (isAcross && taken.length < 3) taken.push(plane);
  }
  const known = cheapest(points, (other) => distanceBetween(other, point));
  if (known && distanceBetween(known, point) < reachMeters) {
    return { point: known, planes: taken, isCorner: true };
  }
  // Between two facing planes, the shortest way is wanted.
  const facing = from && taken.find(({ normal }) =>
    from.planes.some((plane) => Math.abs(dot(normal, plane.normal)) > 0.99)
    && Math.abs(dot(minus(point, from.point), normal)) > reachMeters);
  const square = from && facing && ontoPlanes(from.point, [facing]);
  const isSquare = square && taken.length < 3 && distanceBetween(square, point) < 2 * reachMeters;
  const place = square && isSquare ? square : ontoPlanes(point, taken);
  return { point: place, planes: taken, isCorner: taken.length === 3 };
}

/**
 * The nearest point that lies on all the planes.
 * @param {number[]} start
 * @param {Plane[]} planes
 */
function ontoPlanes(start, planes) {
  /** @type {number[][]} */
  const held = [];
  return planes.reduce((point, { point: onPlane, normal }) => {
    const way = unitOf(held.reduce((rest, axis) => plus(rest, axis, -dot(rest, axis)), normal));
    held.push(way);
    return plus(point, way, dot(minus(onPlane, point), normal) / dot(way, normal) || 0);
  }, start);
}

/**
 * The floor, ceiling, walls, openings' edges and pieces' sides around a point.
 * @param {number[]} point
 * @param {number} reachMeters
 * @param {import("../room/building.js").Building | null} building
 * @param {import("../design/design.js").Piece[]} pieces
 * @returns {Plane[]}
 */
export function planesNear(point, reachMeters, building, pieces) {
  const reach = reachMeters + ON_PLANE_METERS;
  const sides = pieces.filter((piece) => distanceToBox(piece, point) < reach
    && point[1] < piece.place[1] + piece.size[1] + reach && point[1] > piece.place[1] - reach)
    .flatMap((piece) => {
      const [right, , front] = axesOf(piece);
      const upright = [right, front].flatMap((normal) => [1, -1].map((way) =>
        ({ normal, point: plus(piece.place, normal, way * reachOf(piece, normal)) })));
      return [...upright, { normal: UPWARD, point: plus(piece.place, UPWARD, piece.size[1]) }];
    });
  if (!building) return sides;
  const storey = building.storeyAt(point[1]);
  const { floorY, topY } = building.storeys[storey];
  const walls = building.wallsOn(storey).filter((wall) => distanceToWall(wall, point) < reach);
  const ceilingY = floorY + (building.wallNear(point, Infinity)?.height ?? topY - floorY);
  const edges = walls.flatMap((wall) => wall.openings.flatMap(({ from, to, bottom, top }) => {
    const along = dot(minus(point, wall.start), wall.along);
    const up = point[1] - floorY;
    if (along < from - reach || along > to + reach || up > top + reach) return [];
    if (up < bottom - reach && Math.abs(up) > 1e-6) return [];
    return [[from, bottom, 0], [to, top, 0]].flatMap((corner) =>
      [wall.along, UPWARD].map((normal) => ({ normal, point: offWall(wall, corner) })));
  }));
  return [
    ...[floorY, ceilingY].map((y) => ({ normal: UPWARD, point: [0, y, 0] })),
    ...walls.map(({ normal, start }) => ({ normal, point: start })), ...edges, ...sides,
  ];
}
