import { vectorAt } from "../data/parts.js";
import { areaVector, distanceBetween, unitOf } from "../graphics/math.js";

/** The most that one step climbs or drops. */
const STEP_METERS = 0.3;
/** What lies between these heights above the feet is in the way. Two treads of a stair are not. */
const [KNEE_METERS, HEADROOM_METERS] = [0.42, 1.7];
/** Gaps in a scan up to twice this wide can be crossed. */
const UNSEEN_METERS = 0.6;
const SLICE_METERS = 0.1;
const MOST_CELLS = 24e6;

/** A scan as columns of cells: where there is ground to stand on, and what is in the way. */
export class Terrain {
  /**
   * @param {import("../data/parts.js").Part[]} parts
   * @param {import("../data/parts.js").Layout} layout
   */
  constructor(parts, { min, max, pointSpacing }) {
    this.corner = min.map((value) => value - 0.35);
    const size = max.map((value, axis) => value + 0.35 - this.corner[axis]);
    this.slices = Math.ceil(size[1] / SLICE_METERS);
    this.cellMeters = Math.max(0.05, Math.sqrt((size[0] * size[2] * this.slices) / MOST_CELLS));
    this.width = Math.ceil(size[0] / this.cellMeters);
    this.depth = Math.ceil(size[2] / this.cellMeters);
    this.hits = new Uint8ClampedArray(this.width * this.depth * this.slices);
    /** The height of the ground within each cell, from 1 to 255; zero where there is none. */
    this.grounds = new Uint8Array(this.hits.length);
    // In a dense cloud, a point or two in mid-air are noise.
    this.noise = pointSpacing > 0 && pointSpacing < this.cellMeters / 2 ? 2 : 0;
    for (const part of parts) this.addPart(part);
  }

  /**
   * The level distance to the nearest thing in the way of someone who stands there.
   * @param {number[]} feet
   * @param {number} reachMeters The most that it returns.
   */
  clearance([x, y, z], reachMeters) {
    const { cellMeters, corner } = this;
    const [column, row] = [(x - corner[0]) / cellMeters, (z - corner[2]) / cellMeters];
    const reach = Math.ceil(reachMeters / cellMeters);
    let least = (reachMeters / cellMeters) ** 2;
    for (let j = Math.floor(row) - reach; j <= row + reach; j++) {
      for (let i = Math.floor(column) - reach; i <= column + reach; i++) {
        const squared = (i + 0.5 - column) ** 2 + (j + 0.5 - row) ** 2;
        if (squared >= least) continue;
        const start = this.columnAt(i, j);
        if (start < 0 || this.holds(start, y + KNEE_METERS, y + HEADROOM_METERS)) least = squared;
      }
    }
    return Math.min(Math.sqrt(least) * cellMeters + 1e-9, reachMeters);
  }

  /**
   * Where the feet come down, unless there is a drop there or the scan has ended.
   * @param {number[]} point
   */
  footing(point) {
    const [x, y, z] = point;
    const ground = this.groundAt(point, STEP_METERS);
    if (ground !== null) return [x, ground, z];
    if (this.groundAt(point, 1.5) !== null) return null;
    for (let index = 0; index < 25; index++) {
      const meters = (UNSEEN_METERS * Math.ceil(index / 8)) / 3;
      const angle = (index * Math.PI) / 4;
      const near = [x + meters * Math.cos(angle), y, z + meters * Math.sin(angle)];
      if (this.groundAt(near, STEP_METERS) !== null) return point;
      if (index === 0 && this.holdsAt(point, y + HEADROOM_METERS, y + 4)) return point;
    }
    return null;
  }

  /**
   * The highest ground that is no more than a step above a point.
   * @param {number[]} point
   * @param {number} dropMeters How far below to look.
   */
  groundAt(point, dropMeters) {
    const [start, y] = [this.columnUnder(point), point[1]];
    const lowest = Math.max(this.sliceOf(y - dropMeters), 0);
    const highest = Math.min(this.sliceOf(y + STEP_METERS), this.slices - 1);
    for (let slice = highest; start >= 0 && slice >= lowest; slice--) {
      const level = this.grounds[start + slice];
      const ground = this.corner[1] + (slice + (level - 0.5) / 255) * SLICE_METERS;
      if (level > 0 && ground <= y + STEP_METERS) return ground;
    }
    return null;
  }

  /** @param {number[]} point @param {number} fromY @param {number} toY */
  holdsAt(point, fromY, toY) {
    const start = this.columnUnder(point);
    return start >= 0 && this.holds(start, fromY, toY);
  }

  /** @param {number} start A column's. @param {number} fromY @param {number} toY */
  holds(start, fromY, toY) {
    const end = Math.min(this.sliceOf(toY), this.slices);
    let count = 0;
    for (let slice = Math.max(this.sliceOf(fromY) + 1, 0); slice < end; slice++) {
      count += this.hits[start + slice];
    }
    return count > this.noise;
  }

  /** @param {number} y */
  sliceOf(y) {
    return Math.floor((y - this.corner[1]) / SLICE_METERS);
  }

  /** @param {number[]} point */
  columnUnder(point) {
    const { corner, cellMeters } = this;
    return this.columnAt(Math.floor((point[0] - corner[0]) / cellMeters),
      Math.floor((point[2] - corner[2]) / cellMeters));
  }

  /**
   * The index of a column's lowest cell; negative off the map.
   * @param {number} i
   * @param {number} j
   */
  columnAt(i, j) {
    const { width, depth } = this;
    return i >= 0 && i < width && j >= 0 && j < depth ? (j * width + i) * this.slices : -1;
  }

  /** @param {import("../data/parts.js").Part} part */
  addPart({ positions, normals, indices }) {
    for (let row = 0; !indices && row < positions.length / 3; row++) {
      this.addPoint(vectorAt(positions, row), Math.abs(normals?.[3 * row + 1] ?? 1) > 0.8);
    }
    for (let at = 0; indices && at < indices.length; at += 3) {
      const corners = [0, 1, 2].map((corner) => vectorAt(positions, indices[at + corner]));
      this.addTriangle(corners, unitOf(areaVector(corners))[1] > 0.7);
    }
  }

  /** @param {number[][]} outline A convex one. */
  addGround(outline) {
    outline.slice(2).forEach((corner, at) =>
      this.addTriangle([outline[0], outline[at + 1], corner], true));
  }

  /**
   * Samples a triangle more than once a cell.
   * @param {number[][]} corners
   * @param {boolean} isGround
   */
  addTriangle([a, b, c], isGround) {
    const [toB, toC] = [b, c].map((corner) =>
      Math.min(Math.ceil((1.6 * distanceBetween(a, corner)) / this.cellMeters) || 1, 4000));
    const point = [0, 0, 0];
    for (let i = 0; i <= toB; i++) {
      for (let j = 0; j <= toC && (j - 1) / toC + i / toB < 1; j++) {
        const [u, v] = [i / toB, Math.min(j / toC, 1 - i / toB)];
        for (let k = 0; k < 3; k++) point[k] = a[k] + (b[k] - a[k]) * u + (c[k] - a[k]) * v;
        this.addPoint(point, isGround);
      }
    }
  }

  /** @param {number[]} point @param {boolean} isGround */
  addPoint(point, isGround) {
    const start = this.columnUnder(point);
    const slices = (point[1] - this.corner[1]) / SLICE_METERS;
    if (start < 0 || !(slices >= 0 && slices < this.slices)) return;
    const cell = start + Math.floor(slices);
    this.hits[cell]++;
    if (isGround) this.grounds[cell] = Math.max(this.grounds[cell], 1 + 255 * (slices % 1));
  }
}
