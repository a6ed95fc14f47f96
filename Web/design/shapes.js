import { boundsOf } from "../data/parts.js";
import {
  fromAxes, IDENTITY, invertPose, midpoint, minus, multiply,
} from "../graphics/math.js";
import { Drawable } from "../model/drawable.js";
import { worldFromBox } from "./box.js";
import { CATALOGUE, cataloguePart } from "./catalogue.js";

/**
 * @typedef {import("../data/parts.js").Part} Part
 * @typedef {import("./design.js").Box} Box
 * @typedef {import("./design.js").Piece} Piece
 *
 * @typedef {object} Shape
 * @property {Part[]} parts
 * @property {Drawable[]} drawables
 * @property {number[]} boxFromModel
 * @property {number[]} size In the model's own units.
 * @property {boolean} isScanned Whether its colours already hold the room's light.
 */

/** What the pieces look like. A shape outlives its pieces, since undoing may bring them back. */
export class Shapes {
  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    /** @type {Map<string, Shape>} */
    this.byKey = new Map();
  }

  /**
   * @param {string} key
   * @param {Part[]} parts
   * @param {Box} [home] The box in which the scan found it.
   */
  add(key, parts, home) {
    const { min, max } = boundsOf(parts);
    const [x, , z] = midpoint(min, max);
    const box = home ?? { place: [x, min[1], z], turn: 0, size: minus(max, min) };
    /** @type {Shape} */
    const shape = {
      parts, drawables: parts.map((part) => new Drawable(this.gl, part)), size: box.size,
      boxFromModel: invertPose(worldFromBox(box)), isScanned: Boolean(home),
    };
    this.byKey.set(key, shape);
    return shape;
  }

  /** @param {Piece} piece */
  of({ shape, size, color = "" }) {
    const key = shape in CATALOGUE ? [shape, size, color].join() : shape;
    const known = this.byKey.get(key);
    if (known) return known;
    const made = this.add(key, [cataloguePart(shape, size, color)]);
    return Object.assign(made, { size, boxFromModel: IDENTITY });
  }

  /** @param {Piece} piece */
  worldFromModel(piece) {
    const { size, boxFromModel } = this.of(piece);
    const [x, y, z] = size.map((length, axis) => piece.size[axis] / length || 1);
    const stretch = fromAxes([[x, 0, 0], [0, y, 0], [0, 0, z]], [0, 0, 0]);
    return multiply(worldFromBox(piece), multiply(stretch, boxFromModel));
  }
}
