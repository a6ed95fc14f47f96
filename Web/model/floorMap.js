import { vectorAt } from "../data/parts.js";
import { distanceBetween, minus, plus } from "../graphics/math.js";

/** What lies between these heights above the floor is in a person's way. */
const [STEP_METERS, HEADROOM_METERS] = [0.3, 1.7];
/** Gaps in a scan up to twice this wide can be crossed. */
const UNSEEN_METERS = 0.6;

/** A room from above: how far each place is from an obstacle, or from the scan's end. */
export class FloorMap {
  /**
   * @param {import("../data/parts.js").Part[]} parts
   * @param {import("../data/parts.js").Layout} layout
   */
  constructor(parts, { min, max, floorY, pointSpacing }) {
    this.floorY = floorY;
    this.cellMeters = Math.max(0.04, (max[0] - min[0]) / 1500, (max[2] - min[2]) / 1500);
    this.corner = plus(min, [1, 0, 1], -2 * this.cellMeters);
    this.width = Math.ceil((max[0] - min[0]) / this.cellMeters) + 4;
    this.height = Math.ceil((max[2] - min[2]) / this.cellMeters) + 4;
    this.obstacleHits = new Uint32Array(this.width * this.height);
    this.floorHits = new Uint32Array(this.width * this.height);
    this.ceilingHits = new Uint32Array(this.width * this.height);
    for (const part of parts) this.addPart(part);
    // In a dense cloud, a point or two in mid-air are noise.
    const noise = pointSpacing > 0 && pointSpacing < this.cellMeters / 2 ? 2 : 0;
    const toSeen = this.distances((cell) => this.floorHits[cell] + this.ceilingHits[cell] > 0);
    this.clearances = this.distances((cell) =>
      this.obstacleHits[cell] > noise || toSeen[cell] > UNSEEN_METERS || this.isAtBorder(cell));
  }

  /**
   * The distance to the nearest obstacle; zero off the map.
   * @param {number[]} point
   */
  clearance(point) {
    return this.clearances[this.cellOf(point)] ?? 0;
  }

  /**
   * The point on the floor with the highest score.
   * @param {(point: number[]) => number} score
   */
  best(score) {
    let [best, bestScore] = [this.corner, -Infinity];
    for (let cell = 0; cell < this.clearances.length; cell++) {
      const steps = [(cell % this.width) + 0.5, 0, Math.floor(cell / this.width) + 0.5];
      const point = plus([this.corner[0], this.floorY, this.corner[2]], steps, this.cellMeters);
      // Where the floor was not seen, there may be none.
      const value = score(point) - (this.floorHits[cell] > 0 ? 0 : 0.5);
      if (value > bestScore) [best, bestScore] = [point, value];
    }
    return best;
  }

  /** @param {number[]} point */
  cellOf(point) {
    const x = Math.floor((point[0] - this.corner[0]) / this.cellMeters);
    const z = Math.floor((point[2] - this.corner[2]) / this.cellMeters);
    return x >= 0 && x < this.width && z >= 0 && z < this.height ? z * this.width + x : -1;
  }

  /** @param {number} cell */
  isAtBorder(cell) {
    const [x, z] = [cell % this.width, Math.floor(cell / this.width)];
    return x === 0 || z === 0 || x === this.width - 1 || z === this.height - 1;
  }

  /** @param {import("../data/parts.js").Part} part */
  addPart({ positions, indices }) {
    for (let row = 0; row < positions.length / 3; row++) this.addPoint(vectorAt(positions, row));
    for (let at = 0; indices && at < indices.length; at += 3) {
      this.addTriangle(vectorAt(positions, indices[at]), vectorAt(positions, indices[at + 1]),
        vectorAt(positions, indices[at + 2]));
    }
  }

  /**
   * Samples a large triangle at least once a cell.
   * @param {number[]} a
   * @param {number[]} b
   * @param {number[]} c
   */
  addTriangle(a, b, c) {
    const [toB, toC] = [b, c].map((corner) =>
      Math.min(Math.ceil(distanceBetween(a, corner) / this.cellMeters), 2000));
    if (toB + toC <= 2) return;
    for (let i = 0; i <= toB; i++) {
      const start = plus(a, minus(b, a), i / toB);
      for (let j = 0; j / toC + i / toB <= 1; j++) this.addPoint(plus(start, minus(c, a), j / toC));
    }
  }

  /** @param {number[]} point */
  addPoint(point) {
    const [cell, height] = [this.cellOf(point), point[1] - this.floorY];
    if (cell < 0) return;
    if (height < STEP_METERS) this.floorHits[cell]++;
    else if (height < HEADROOM_METERS) this.obstacleHits[cell]++;
    else this.ceilingHits[cell]++;
  }

  /**
   * Metres to the nearest marked cell, in two sweeps.
   * @param {(cell: number) => boolean} isMark
   */
  distances(isMark) {
    const { width, cellMeters } = this;
    const meters = new Float32Array(width * this.height).map((_, cell) => (isMark(cell) ? 0 : 1e6));
    const diagonal = Math.SQRT2 * cellMeters;
    for (const way of [1, -1]) {
      for (let step = width + 1; step < meters.length; step++) {
        const cell = way > 0 ? step : meters.length - 1 - step;
        const passed = cell - way * width;
        meters[cell] = Math.min(meters[cell], meters[cell - way] + cellMeters,
          meters[passed] + cellMeters, Math.min(meters[passed - 1], meters[passed + 1]) + diagonal);
      }
    }
    return meters;
  }
}
