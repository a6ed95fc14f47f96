// The floor plan, with the pieces where they stand now.
import { blocksOf, distanceToBox, footprintOf, reachOf } from "../design/box.js";
import { isAtHome } from "../design/design.js";
import { clashesOf } from "../design/placing.js";
import { cameraAxes } from "../graphics/camera.js";
import { cheapest, encloses, meanOf, midpoint, minus, plus } from "../graphics/math.js";
import { distanceToWall, offWall, spansWithout, wallBand } from "../room/building.js";
import { areaText, lengthText } from "../ui/units.js";
import { INKS, Pen, textWidth } from "./pen.js";

/**
 * @typedef {import("../model/modelView.js").ModelView} ModelView
 * @typedef {import("../room/building.js").Building} Building
 * @typedef {import("../room/building.js").Wall} Wall
 * @typedef {import("../design/design.js").Piece} Piece
 */

const FILLS = {
  paper: "#fbfaf8", floor: "#f1ebe0", wall: "#3c3f45", unseen: "#cfccc6", glass: "#cfe4f3",
  scanned: "#ffffff", added: "#dbe7fb", clashing: "#fbd9d5",
};
const PICTURE_SIZE = { width: 1000, height: 760 };

/**
 * @param {Pen} pen
 * @param {ModelView} view
 * @param {number} storey
 * @param {boolean} hasWords
 */
export function drawPlan(pen, { scene, design }, storey, hasWords) {
  const { building } = scene;
  if (!building) return;
  const [walls, rooms] = [building.wallsOn(storey), building.roomsOn(storey)];
  drawWalls(pen, walls.filter((wall) => !wall.isPartition));
  for (const { outline, islands } of rooms) {
    pen.shapes([outline], { fill: FILLS.floor, class: "room" });
    pen.shapes(islands, { fill: FILLS.wall });
  }
  drawWalls(pen, walls.filter((wall) => wall.isPartition));
  for (const wall of walls.filter(({ index }) => design.state.paints[index])) {
    const line = [0, wall.length].map((meters) => offWall(wall, [meters, 0, 0.03]));
    const stroke = design.state.paints[wall.index];
    pen.shapes([line], { stroke, "stroke-width": hasWords ? 4 : 2 });
  }
  const steps = building.steps.filter((step) => [storey, storey - 1].includes(step.storey));
  pen.shapes(steps.map(({ outline }) => outline), { fill: FILLS.paper, stroke: INKS.faint });
  const pieces = planPieces(scene, design, storey);
  for (const piece of pieces) {
    const clashes = !isAtHome(piece) && clashesOf(piece, design.pieces, building).length > 0;
    const isHanging = scene.isHanging(piece);
    const outlines = (isHanging ? [piece] : blocksOf(piece)).map(footprintOf);
    const fill = FILLS[clashes ? "clashing" : piece.home ? "scanned" : "added"];
    pen.shapes(outlines, {
      class: "piece", stroke: clashes ? INKS.alarm : INKS.faint,
      "stroke-width": (hasWords ? 1 : 0.5) * (isHanging ? 1 : 2),
      "stroke-dasharray": isHanging ? "3 3" : "none",
    });
    // The fill hides the lines between the blocks.
    if (!isHanging || clashes) pen.shapes(outlines, { fill });
  }
  if (!hasWords) return;
  for (const room of rooms) nameRoom(pen, room, building, pieces);
  for (const wall of walls) writeLength(pen, wall, building);
  for (const piece of pieces) namePiece(pen, piece);
}

/**
 * A storey's pieces, with the smaller over the larger.
 * @param {ModelView["scene"]} scene
 * @param {ModelView["design"]} design
 * @param {number} storey
 */
export function planPieces(scene, design, storey) {
  return design.pieces.filter(({ place }) => scene.storeyOf(place) === storey)
    .sort((a, b) => b.size[0] * b.size[2] - a.size[0] * a.size[2]);
}

/** @param {Pen} pen @param {Wall[]} walls */
function drawWalls(pen, walls) {
  const bands = (/** @type {(wall: Wall) => number[][]} */ spansOf) =>
    walls.flatMap((wall) => spansOf(wall).map((span) => wallBand(wall, span)));
  const holes = (/** @type {Wall} */ wall, /** @type {string[]} */ ...kinds) =>
    wall.openings.filter(({ kind }) => kinds.includes(kind)).map(({ from, to }) => [from, to]);
  pen.shapes(bands((wall) => wall.unseen), { fill: FILLS.unseen });
  pen.shapes(bands((wall) => spansWithout(wall, wall.unseen)),
    { fill: FILLS.wall, stroke: FILLS.wall, "stroke-width": 0.5 });
  pen.shapes(bands((wall) => holes(wall, "door", "passage")),
    { fill: FILLS.floor, stroke: FILLS.floor, "stroke-width": 1.5 });
  pen.shapes(bands((wall) => holes(wall, "window")), { fill: FILLS.glass, stroke: FILLS.wall });
}

/**
 * Writes its name and area on its freest floor.
 * @param {Pen} pen
 * @param {import("../room/building.js").Room} room
 * @param {Building} building
 * @param {Piece[]} pieces
 */
function nameRoom(pen, room, building, pieces) {
  const walls = building.walls.filter((wall) => wall.room === room);
  const middle = meanOf(room.outline);
  const places = walls.flatMap(({ start, end }) => [start, midpoint(start, end)])
    .flatMap((rim) => [0, 0.2, 0.4, 0.6, 0.8].map((at) => plus(middle, minus(rim, middle), at)))
    .filter((place) => encloses(room.outline, place));
  const roomAround = (/** @type {number[]} */ place) => Math.min(1.2,
    ...walls.map((wall) => distanceToWall(wall, place)),
    ...pieces.map((piece) => distanceToBox(piece, place) + 0.2));
  const best = cheapest(places, (place) =>
    0.05 * Math.hypot(...minus(place, middle)) - roomAround(place)) ?? middle;
  const [x, y] = pen.shot.project(best) ?? [0, 0];
  pen.write(room.name, [x, y - 8], 14, { fill: INKS.text, "font-weight": 600 });
  pen.write(areaText(room.area), [x, y + 9], 12, { fill: INKS.faint });
}

/**
 * Outside the wall, or else inside where another room lies behind it.
 * @param {Pen} pen
 * @param {Wall} wall
 * @param {Building} building
 */
function writeLength(pen, wall, building) {
  const [text, pixelMeters] = [lengthText(wall.length), pen.shot.metersPerPixel(wall.start)];
  const isSeen = spansWithout(wall, wall.unseen).length > 0;
  if (wall.isPartition || !isSeen || wall.length / pixelMeters < textWidth(text, 11.5) + 8) return;
  const [outside, inside] = [-wall.thickness - 11 * pixelMeters, 11 * pixelMeters]
    .map((meters) => offWall(wall, [wall.length / 2, 0, meters]));
  const pixel = pen.shot.project(building.roomAt(outside) ? inside : outside) ?? [0, 0];
  pen.write(text, pixel, 11.5, { fill: INKS.faint }, readingAngle(pen, wall.along));
}

/** @param {Pen} pen @param {Piece} piece */
function namePiece(pen, piece) {
  const [right, , front] = cameraAxes(piece.turn, 0);
  const along = piece.size[0] >= piece.size[2] ? right : front;
  const pixelMeters = pen.shot.metersPerPixel(piece.place);
  const [length, breadth] = [2 * reachOf(piece, along), Math.min(piece.size[0], piece.size[2])];
  if (distanceToBox(piece, piece.place) > 0) return;
  if (length / pixelMeters < textWidth(piece.name, 11) + 4 || breadth / pixelMeters < 14) return;
  const pixel = pen.shot.project(piece.place) ?? [0, 0];
  pen.write(piece.name, pixel, 11, { fill: INKS.text }, readingAngle(pen, along));
}

/**
 * The turn in degrees of words that run along a direction, and read from below or from the right.
 * @param {Pen} pen
 * @param {number[]} direction
 */
function readingAngle({ shot }, direction) {
  const [from, to] = [[0, 0, 0], direction].map((point) => shot.project(point) ?? [0, 0]);
  const degrees = (Math.atan2(to[1] - from[1], to[0] - from[0]) * 180) / Math.PI;
  return ((degrees + 460) % 180) - 100;
}

/**
 * The walker on a small plan.
 * @param {Pen} pen
 * @param {ModelView} view
 */
export function drawMinimap(pen, view) {
  const { storey, walker: { feet, azimuth } } = view.cameras;
  drawPlan(pen, view, storey, false);
  const reach = 26 * pen.shot.metersPerPixel(feet);
  const rim = [-0.6, -0.3, 0, 0.3, 0.6].map((turn) =>
    plus(feet, cameraAxes(azimuth + turn, 0)[2], -reach));
  pen.shapes([[feet, ...rim]], { fill: INKS.accent, "fill-opacity": 0.3 });
  pen.dot(feet, 4.5, { fill: INKS.accent, stroke: "#fff", "stroke-width": 1.5, class: "walker" });
}

/**
 * An SVG file of the shown storey's plan, with its measurements.
 * @param {ModelView} view
 */
export function planPicture(view) {
  if (!view.scene.building) return null;
  const { width, height } = PICTURE_SIZE;
  const picture = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  const viewBox = `0 0 ${width} ${height}`;
  const attributes = { width, height, viewBox, "font-family": "Helvetica, Arial, sans-serif" };
  for (const [name, value] of Object.entries(attributes)) picture.setAttribute(name, String(value));
  const pen = new Pen(picture, view.cameras.mapShot(PICTURE_SIZE, 76));
  pen.add("rect", { width, height, fill: FILLS.paper });
  pen.write(view.design.state.title, [width / 2, 28], 18, { fill: INKS.text, "font-weight": 600 });
  drawPlan(pen, view, view.cameras.storey, true);
  view.ruler.drawKept(pen);
  return new XMLSerializer().serializeToString(picture);
}
