import { axesOf, distanceToBox, footprintOf } from "../design/box.js";
import { settledPlace, slidPlace, snappedToWalls } from "../design/placing.js";
import { INKS } from "../drawing/pen.js";
import { planPieces } from "../drawing/plan.js";
import { cheapest, clamp, dot, minus, plus, squaredTo, wrapAngle } from "../graphics/math.js";
import { choice, element, isTouchScreen } from "../ui/controls.js";
import { openSheet, sheetName, usesKeys } from "../ui/sheets.js";
import { lengthText } from "../ui/units.js";

/**
 * @typedef {import("../design/design.js").Piece} Piece
 * @typedef {import("../graphics/camera.js").Shot} Shot
 *
 * A piece in the hand: the point by which it was taken, and how it stood then.
 * @typedef {{ piece: Piece, point: number[], place: number[], turn: number, turns: boolean }} Grip
 */

const NUDGE_METERS = { usual: 0.05, fine: 0.01 };
const TURN_STEP_RADIANS = Math.PI / 12;
const KNOB = { gapPixels: 34, radius: 11, reachPixels: isTouchScreen ? 26 : 16 };
const SNAPPED_WALL = { stroke: "#22b573", "stroke-width": 4 };
/** A piece that is held near eye height would race off to the horizon. */
const LONGEST_PULL_METERS = 30;

/** Selects pieces, and moves and turns them by pointer or keys. */
export class Mover {
  /** @param {import("../model/modelView.js").ModelView} view */
  constructor(view) {
    this.view = view;
    this.selectedId = 0;
    /** @type {Grip | null} */
    this.grip = null;
    /**
     * The walls to which the held piece has snapped.
     * @type {import("../room/building.js").Wall[]}
     */
    this.touched = [];
  }

  get selected() {
    if (this.grip) return this.grip.piece;
    const { pieces } = this.view.design;
    return sheetName() === "piece" ? pieces.find(({ id }) => id === this.selectedId) : undefined;
  }

  /** @param {Piece | undefined} piece */
  select(piece) {
    if (piece || sheetName() === "piece") openSheet(piece ? "piece" : "");
    this.selectedId = piece?.id ?? 0;
  }

  get hint() {
    if (!this.selected) return "";
    if (usesKeys()) return "Arrows move it · R turns it · Delete removes it";
    return "Drag it to move it, or the knob to turn it";
  }

  /** @param {number} x @param {number} y */
  pieceAt(x, y) {
    const { scene, design, cameras: { look } } = this.view;
    if (choice("view") !== "plan") {
      const hit = this.view.pick(x, y);
      return hit?.item.piece ? { piece: hit.item.piece, point: hit.point } : null;
    }
    const point = look.shot.pointOnLevel(x, y, scene.floorY(look.storey));
    const under = planPieces(scene, design, look.storey).filter((piece) =>
      point && distanceToBox(piece, point) < 4 * look.shot.metersPerPixel(point));
    const piece = under.find((other) => other === this.selected) ?? under.pop();
    return piece && point ? { piece, point } : null;
  }

  /**
   * Takes hold of the selected piece or of one that was added. The scanned ones fill the picture,
   * so a drag on them turns the view until they have been tapped.
   * @param {number} x
   * @param {number} y
   */
  press(x, y) {
    const { selected, view: { design, cameras: { look: { shot } } } } = this;
    const knob = selected && knobOf(selected, shot);
    const pixel = knob && shot.project(knob);
    const turns = Boolean(pixel && Math.hypot(pixel[0] - x, pixel[1] - y) < KNOB.reachPixels);
    if (!selected && design.pieces.every(({ home }) => home)) return;
    const hit = selected && knob && turns ? { piece: selected, point: knob } : this.pieceAt(x, y);
    // Thin legs are hard to hit, so the floor under the selected piece holds it too.
    const floor = selected && shot.pointOnLevel(x, y, selected.place[1]);
    const under = selected && floor && distanceToBox(selected, floor) === 0;
    const held = hit ?? (selected && floor && under ? { piece: selected, point: floor } : null);
    if (!held || (held.piece.home && held.piece !== selected)) return;
    this.grip = { ...held, place: held.piece.place, turn: held.piece.turn, turns };
  }

  /**
   * Returns whether a piece is held.
   * @param {number} x
   * @param {number} y
   */
  drag(x, y) {
    const { grip, view: { scene, cameras } } = this;
    if (!grip) return false;
    const { piece } = grip;
    const point = cameras.look.shot.pointOnLevel(x, y, grip.point[1]);
    if (!point || Math.hypot(...minus(point, grip.point)) > LONGEST_PULL_METERS) return true;
    if (grip.turns) {
      const [dx, , dz] = minus(point, grip.place);
      const steps = Math.round((Math.atan2(dx, dz) - scene.wallAzimuth) / TURN_STEP_RADIANS);
      piece.place = grip.place;
      this.turnTo(piece, scene.wallAzimuth + steps * TURN_STEP_RADIANS);
      return true;
    }
    piece.turn = grip.turn;
    this.moveTo(piece, plus(grip.place, minus(point, grip.point)));
    const snap = scene.building && snappedToWalls(piece, scene.building);
    if (snap) Object.assign(piece, { place: snap.box.place, turn: snap.box.turn });
    this.touched = snap?.walls ?? [];
    return true;
  }

  release() {
    const { grip } = this;
    if (!grip) return;
    [this.grip, this.touched] = [null, []];
    this.select(grip.piece);
    this.view.design.commit();
  }

  /**
   * Returns whether the tap was on a piece, or let go of one.
   * @param {number} x
   * @param {number} y
   */
  tap(x, y) {
    const before = this.selected;
    if (!this.grip) this.select(this.pieceAt(x, y)?.piece);
    return Boolean(before || this.selected);
  }

  /** @param {Piece} piece @param {number[]} wanted */
  moveTo(piece, wanted) {
    const { scene, scene: { building, isRoom, layout: { min, max } } } = this.view;
    const place = wanted.map((value, axis) => {
      if (axis === 1) return piece.place[1];
      return isRoom ? clamp(value, min[axis] - 1, max[axis] + 1) : value;
    });
    const slid = building ? slidPlace(piece, place, building) : place;
    piece.place = scene.overFloor(slid, scene.aboveFloor(piece.place));
  }

  /** @param {Piece} piece @param {number} radians */
  turnTo(piece, radians) {
    piece.turn = wrapAngle(radians);
    piece.place = settledPlace(piece, this.view.scene.building);
  }

  /** @param {Piece} piece */
  remove(piece) {
    const { state } = this.view.design;
    if (piece.home) piece.isRemoved = true;
    else state.pieces = state.pieces.filter((other) => other !== piece);
    this.view.design.commit();
  }

  /** @param {KeyboardEvent} event */
  key({ key, shiftKey }) {
    const { selected, view: { design, scene, cameras } } = this;
    if (key.toLowerCase() === "n") {
      const pieces = design.pieces.filter(({ place }) => scene.storeyOf(place) === cameras.storey);
      const at = selected ? pieces.indexOf(selected) : shiftKey ? 0 : -1;
      this.select(pieces[(at + (shiftKey ? -1 : 1) + pieces.length) % pieces.length]);
      element("stage").focus();
      return true;
    }
    if (!selected) return false;
    const meters = NUDGE_METERS[shiftKey ? "fine" : "usual"];
    if (key.startsWith("Arrow")) this.nudge(selected, key, meters);
    else if (["Delete", "Backspace"].includes(key)) this.remove(selected);
    else if (key.toLowerCase() !== "r") return false;
    else this.turnTo(selected, selected.turn + (shiftKey ? -1 : 1) * TURN_STEP_RADIANS);
    return true;
  }

  /**
   * Moves it along the walls' direction that is nearest to the arrow's.
   * @param {Piece} piece
   * @param {string} key
   * @param {number} meters
   */
  nudge(piece, key, meters) {
    const { scene: { wallAzimuth }, cameras: { current } } = this.view;
    const arrow = ["ArrowDown", "ArrowRight", "ArrowUp", "ArrowLeft"].indexOf(key);
    const angle = squaredTo(wallAzimuth, current.azimuth) + (arrow * Math.PI) / 2;
    this.moveTo(piece, plus(piece.place, [Math.sin(angle), 0, Math.cos(angle)], meters));
  }

  /**
   * The selected piece's box, with its size and its knob.
   * @param {import("../drawing/pen.js").Pen} pen
   */
  draw(pen) {
    const { selected: piece, touched } = this;
    if (!piece) return;
    const { shot } = pen;
    const low = footprintOf(piece);
    const high = low.map((corner) => plus(corner, [0, piece.size[1], 0]));
    const knob = knobOf(piece, shot);
    const stalk = [plus(piece.place, axesOf(piece)[2], piece.size[2] / 2), knob];
    const edges = shot.isFlat ? [] : [high, ...low.map((corner, at) => [corner, high[at]])];
    pen.shapes(touched.map(({ start, end }) => [start, end]), SNAPPED_WALL);
    pen.shapes(edges, { stroke: "#fff", "stroke-opacity": 0.75 });
    pen.shapes([low, stalk], { stroke: "#fff", "stroke-width": 4.5, "stroke-opacity": 0.8 });
    pen.shapes([low, stalk], { stroke: INKS.accent, "stroke-width": 2.5, class: "selected" });
    pen.dot(knob, KNOB.radius,
      { fill: INKS.accent, stroke: "#fff", "stroke-width": 2, class: "knob" });
    const pixel = shot.project(knob);
    const arrow = `M${pixel}m4.8 1.4a5 5 0 1 1-1.3-4.9l1.5 1.5m0-3.4v3.4h-3.4`;
    if (pixel) pen.add("path", { d: arrow, fill: "none", stroke: "#fff", "stroke-width": 1.5 });
    if (this.grip) return;
    // The sizes stand on the far top edges, clear of the piece and of the knob.
    const far = shot.isFlat ? 0 : cheapest([0, 1, 2, 3], (at) => -dot(high[at], shot.axes[1])) ?? 0;
    const side = cheapest([0, 1, 2, 3], (at) => -dot(low[at], shot.axes[0])) ?? 0;
    const lines = [[high[far], high[(far + 1) % 4]], [high[far], high[(far + 3) % 4]]];
    for (const line of shot.isFlat ? lines : [...lines, [low[side], high[side]]]) {
      pen.tagLine(lengthText(Math.hypot(...minus(line[0], line[1]))), line, INKS.accent, "#fff");
    }
  }
}

/**
 * The point before a piece by which it is turned.
 * @param {Piece} piece
 * @param {Shot} shot
 */
function knobOf(piece, shot) {
  const gap = KNOB.gapPixels * Math.abs(shot.metersPerPixel(piece.place));
  return plus(piece.place, axesOf(piece)[2], piece.size[2] / 2 + gap);
}
