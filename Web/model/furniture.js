import { clamp, distanceBetween, minus, plus } from "../graphics/math.js";
import { element, input, isForControl, tell } from "../ui/controls.js";
import { FloorMap } from "./floorMap.js";

/** @typedef {import("./piece.js").Piece} Piece */

/** A piece lower than this, such as a rug, can be walked over. */
const RUG_METERS = 0.1;

/** The pieces in a scene, the controls of the selected one, and the floor that is left free. */
export class Furniture {
  /**
   * @param {import("../data/parts.js").Part[]} sceneParts
   * @param {import("../data/parts.js").Layout} layout
   * @param {() => void} changed
   */
  constructor(sceneParts, layout, changed) {
    this.sceneParts = sceneParts;
    this.layout = layout;
    /** @type {FloorMap | null} */
    this.madeMap = null;
    /** @type {Piece[]} */
    this.pieces = [];
    /** @type {Piece | null} */
    this.selected = null;
    /**
     * The point by which the selected piece is being dragged.
     * @type {number[] | null}
     */
    this.grip = null;
    input("turn").addEventListener("input", () => this.turnTo(input("turn").valueAsNumber));
    input("piece-height").addEventListener("input", () => this.resize());
    element("remove").addEventListener("click", () => this.removeSelected());
    addEventListener("keydown", (event) => {
      if (isForControl(event) || document.body.dataset.tab !== "model") return;
      const step = event.shiftKey ? -15 : 15;
      if (event.code === "KeyR") this.turnTo(input("turn").valueAsNumber + step);
      if (event.code === "Delete" || event.code === "Backspace") this.removeSelected();
      changed();
    });
  }

  /** Made on first use, since it visits every triangle. */
  get floorMap() {
    if (!this.madeMap) this.madeMap = new FloorMap(this.sceneParts, this.layout);
    return this.madeMap;
  }

  /**
   * The distance from a point to the nearest wall or piece.
   * @param {number[]} point
   */
  clearance(point) {
    return this.pieces.reduce((least, piece) =>
      piece.heightMeters < RUG_METERS ? least : Math.min(least, piece.distanceTo(point)),
    this.floorMap.clearance(point));
  }

  /**
   * Stands a piece on the free floor nearest to a point.
   * @param {Piece} piece
   * @param {number[]} at
   */
  add(piece, at) {
    const radius = Math.hypot(...piece.halfSize) + 0.1;
    const score = (/** @type {number[]} */ point) =>
      20 * Math.min(this.clearance(point), radius) - distanceBetween(point, at);
    const { cutaway, max, floorY, wallAzimuth } = this.layout;
    const beside = Math.max(max[0], ...this.pieces.map((old) => old.place[0] + old.halfSize[0]));
    piece.place = cutaway ? this.floorMap.best(score) : [beside + radius, floorY, at[2]];
    piece.turnRadians = wallAzimuth;
    this.pieces.push(piece);
    this.select(piece);
    if (piece.scale === 1) return;
    tell(`${piece.name} is too large to be in metres, so it was scaled to a height of `
      + `${piece.heightMeters.toFixed(2)} m. Its height can be changed.`);
  }

  /** @param {Piece | null} piece */
  select(piece) {
    this.selected = piece;
    element("piece").hidden = !piece;
    if (!piece) return;
    element("piece-name").textContent = piece.name;
    input("piece-height").value = String(Number(piece.heightMeters.toFixed(3)));
    this.turnTo(((piece.turnRadians - this.layout.wallAzimuth) * 180) / Math.PI);
  }

  /**
   * Follows the pointer.
   * @param {number[] | null} point Level with the grip.
   */
  dragTo(point) {
    const { selected, grip, layout: { cutaway, min, max } } = this;
    if (!selected || !grip || !point) return;
    const wanted = plus(selected.place, minus(point, grip));
    const place = wanted.map((value, axis) =>
      cutaway && axis !== 1 ? clamp(value, min[axis], max[axis]) : value);
    this.grip = plus(grip, minus(place, selected.place));
    selected.place = place;
  }

  /** @param {number} degrees From square with the walls. */
  turnTo(degrees) {
    if (!this.selected) return;
    const within = Math.abs(degrees) > 180.5 ? degrees - 360 * Math.sign(degrees) : degrees;
    input("turn").value = String(Math.round(within));
    this.selected.turnRadians = this.layout.wallAzimuth + (within * Math.PI) / 180;
  }

  resize() {
    const { validity, valueAsNumber } = input("piece-height");
    const scale = valueAsNumber / (this.selected?.size[1] ?? 0);
    if (this.selected && validity.valid && Number.isFinite(scale)) this.selected.scale = scale;
  }

  removeSelected() {
    for (const drawable of this.selected?.drawables ?? []) drawable.dispose();
    this.pieces = this.pieces.filter((piece) => piece !== this.selected);
    this.select(null);
  }
}
