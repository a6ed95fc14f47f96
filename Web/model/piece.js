import { boundsOf } from "../data/parts.js";
import { cameraAxes } from "../graphics/camera.js";
import { dot, fromAxes, midpoint, minus, multiply } from "../graphics/math.js";
import { Drawable } from "./drawable.js";

/** A model that is longer than this was not made in metres. */
const LONGEST_PIECE_METERS = 6;

/** A piece of furniture that stands on the floor. */
export class Piece {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {string} name
   * @param {import("../data/parts.js").Part[]} parts
   */
  constructor(gl, name, parts) {
    const { min, max } = boundsOf(parts);
    const [x, , z] = midpoint(min, max);
    this.name = name;
    this.parts = parts;
    this.drawables = parts.map((part) => new Drawable(gl, part));
    /** The middle of its underside, in the model's own units. */
    this.base = [x, min[1], z];
    this.size = minus(max, min);
    const longest = Math.max(...this.size);
    this.scale = [1, 0.01, 0.001].find((scale) => longest * scale <= LONGEST_PIECE_METERS)
      ?? 1 / longest;
    this.place = [0, 0, 0];
    this.turnRadians = 0;
  }

  get worldFromFootprint() {
    return fromAxes(cameraAxes(this.turnRadians, 0), this.place);
  }

  get worldFromModel() {
    const { scale } = this;
    const axes = [[scale, 0, 0], [0, scale, 0], [0, 0, scale]];
    return multiply(this.worldFromFootprint, fromAxes(axes, this.base.map((v) => -v * scale)));
  }

  /** Half the footprint's width and depth, in metres. */
  get halfSize() {
    return [(this.size[0] * this.scale) / 2, (this.size[2] * this.scale) / 2];
  }

  get heightMeters() {
    return this.size[1] * this.scale;
  }

  /** @returns {import("./renderer.js").Item} */
  get item() {
    const count = this.parts.reduce((sum, part) => sum + part.positions.length / 3, 0);
    const pointMeters = (2 * Math.hypot(...this.size) * this.scale) / Math.sqrt(count);
    const { drawables, worldFromModel } = this;
    return { drawables, worldFromModel, pointMeters, coloring: "lit" };
  }

  /**
   * The level distance from a point to the footprint.
   * @param {number[]} point
   */
  distanceTo(point) {
    const [right, , back] = cameraAxes(this.turnRadians, 0);
    const [offset, [halfWidth, halfDepth]] = [minus(point, this.place), this.halfSize];
    return Math.hypot(Math.max(Math.abs(dot(offset, right)) - halfWidth, 0),
      Math.max(Math.abs(dot(offset, back)) - halfDepth, 0));
  }
}
