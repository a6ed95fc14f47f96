import {
  clamp, clipPolygon, dot, fromAxes, invertPose, minus, multiply, plus, transform, wrapAngle,
} from "./math.js";

/** @typedef {{ left: number, right: number, top: number, bottom: number }} Margins */

/** A camera at one moment, over a picture whose size is in CSS pixels. */
export class Shot {
  /**
   * @param {{ eye: number[], axes: number[][], focal: number, near: number, far: number,
   *   isFlat?: boolean }} lens `focal` is in half heights. `isFlat` leaves out perspective.
   * @param {{ width: number, height: number }} size
   */
  constructor({ eye, axes, focal, near, far, isFlat = false }, { width, height }) {
    this.eye = eye;
    this.axes = axes;
    this.focal = focal;
    this.isFlat = isFlat;
    this.near = near;
    this.width = width;
    this.height = height;
    const depthRows = isFlat
      ? [0, 0, -1 / far, 0, 0, 0, 0, 1]
      : [0, 0, (far + near) / (near - far), -1, 0, 0, (2 * far * near) / (near - far), 0];
    const projection = [(focal * height) / width, 0, 0, 0, 0, focal, 0, 0, ...depthRows];
    this.clipFromWorld = multiply(projection, invertPose(fromAxes(axes, eye)));
  }

  /**
   * Where a point appears, unless it is behind the camera.
   * @param {number[]} point
   */
  project(point) {
    const [x, y, , w] = transform(this.clipFromWorld, point);
    return w > 0 ? [((1 + x / w) * this.width) / 2, ((1 - y / w) * this.height) / 2] : null;
  }

  /**
   * Where a polygon or a line appears, without what is behind the camera.
   * @param {number[][]} corners
   */
  projectShape(corners) {
    const inFront = this.isFlat
      ? corners : clipPolygon(corners, (at) => this.depthOf(at) - this.near);
    return inFront.map((corner) => this.project(corner) ?? [0, 0]);
  }

  /** @param {number[]} point */
  depthOf(point) {
    return dot(minus(this.eye, point), this.axes[2]);
  }

  /**
   * The size of a pixel at a point.
   * @param {number[]} point
   */
  metersPerPixel(point) {
    return (2 * (this.isFlat ? 1 : this.depthOf(point))) / (this.focal * this.height);
  }

  /**
   * The point that a pixel sees on a level plane, if it sees one.
   * @param {number} x
   * @param {number} y
   * @param {number} planeY
   */
  pointOnLevel(x, y, planeY) {
    const [right, up, back] = this.axes;
    const unit = 2 / (this.height * this.focal);
    const across = plus([0, 0, 0], right, (x - this.width / 2) * unit);
    const aside = plus(across, up, (this.height / 2 - y) * unit);
    const start = this.isFlat ? plus(this.eye, aside) : this.eye;
    const ray = minus(this.isFlat ? [0, 0, 0] : aside, back);
    const reach = (planeY - start[1]) / ray[1];
    return Number.isFinite(reach) && (reach > 0 || this.isFlat) ? plus(start, ray, reach) : null;
  }
}

/**
 * A level camera's right, up and back.
 * @param {number} azimuth
 * @param {number} elevation
 */
export function cameraAxes(azimuth, elevation) {
  const [sinA, cosA] = [Math.sin(azimuth), Math.cos(azimuth)];
  const [sinE, cosE] = [Math.sin(elevation), Math.cos(elevation)];
  return [[cosA, 0, -sinA], [-sinA * sinE, cosE, -cosA * sinE], [sinA * cosE, sinE, cosA * cosE]];
}

/** Circles a target. Azimuth zero is on the +z side. */
export class OrbitCamera {
  /** @param {number} span The size of the scene. @param {number} focal In half shorter sides. */
  constructor(span, focal) {
    this.span = span;
    this.focal = focal;
    this.target = [0, 0, 0];
    this.azimuth = 0;
    this.elevation = 0;
    this.distance = span;
    /** Straight down, without perspective. */
    this.isTop = false;
    this.metersPerPixel = 0;
  }

  get axes() {
    return cameraAxes(this.azimuth, this.isTop ? Math.PI / 2 : this.elevation);
  }

  /** @param {{ width: number, height: number }} size @param {number[]} sway Extra angles. */
  shot(size, [swayAzimuth, swayElevation] = [0, 0]) {
    const { distance, isTop } = this;
    const focal = this.focal * Math.min(size.width / size.height, 1);
    const axes = isTop
      ? this.axes : cameraAxes(this.azimuth + swayAzimuth, this.elevation + swayElevation);
    this.metersPerPixel = (2 * distance) / (focal * size.height);
    return new Shot({
      eye: plus(this.target, axes[2], distance), axes, isFlat: isTop,
      focal: isTop ? focal / distance : focal, near: distance / 50, far: distance + 8 * this.span,
    }, size);
  }

  /**
   * A camera on the way to another, which starts and stops gently.
   * @param {OrbitCamera} other
   * @param {number} share Of the time.
   */
  towards(other, share) {
    const eased = share * share * (3 - 2 * share);
    return Object.assign(new OrbitCamera(this.span, this.focal), {
      isTop: this.isTop, target: plus(this.target, minus(other.target, this.target), eased),
      azimuth: this.azimuth + wrapAngle(other.azimuth - this.azimuth) * eased,
      elevation: this.elevation + (other.elevation - this.elevation) * eased,
      distance: this.distance * (other.distance / this.distance) ** eased,
    });
  }

  /**
   * Comes as near as it can with all the points in the picture.
   * @param {number[][]} points
   * @param {{ width: number, height: number }} size
   * @param {Margins} margins In pixels.
   */
  frame(points, { width, height }, margins) {
    const [right, up, back] = this.axes;
    const slope = (/** @type {number} */ pixels, /** @type {number} */ margin) =>
      Math.max(pixels - 2 * margin, pixels / 10) / (this.focal * Math.min(width, height));
    const offsets = points.map((point) => minus(point, this.target));
    /** The planes through two opposite edges of the picture each rest on a point. */
    const wedge = (/** @type {number[]} */ axis, /** @type {number[]} */ slopes) => {
      const reaches = [1, -1].map((way, edge) => offsets.reduce((most, offset) => Math.max(most,
        way * dot(offset, axis) + (this.isTop ? 0 : slopes[edge] * dot(offset, back))), -Infinity));
      const distance = (reaches[0] + reaches[1]) / (slopes[0] + slopes[1]);
      return { axis, slopes, reaches, distance };
    };
    const wedges = [
      wedge(right, [slope(width, margins.right), slope(width, margins.left)]),
      wedge(up, [slope(height, margins.top), slope(height, margins.bottom)]),
    ];
    this.distance = Math.max(this.span / 4, ...wedges.map(({ distance }) => distance));
    for (const { axis, slopes, reaches } of points.length > 0 ? wedges : []) {
      const shift = (reaches[0] - reaches[1] + (slopes[1] - slopes[0]) * this.distance) / 2;
      this.target = plus(this.target, axis, shift);
    }
  }

  /** @param {number} dx @param {number} dy */
  drag(dx, dy) {
    if (this.isTop) return this.pan(dx, dy);
    this.azimuth -= dx * 0.006;
    this.elevation = clamp(this.elevation + dy * 0.006, -1.55, 1.55);
  }

  /** @param {number} dx @param {number} dy */
  pan(dx, dy) {
    const [right, up] = this.axes;
    const across = plus(this.target, right, -dx * this.metersPerPixel);
    this.target = plus(across, up, dy * this.metersPerPixel);
  }

  /**
   * @param {number} factor
   * @param {number[]} [offCenter] In pixels: the place that stays still in a view from the top.
   */
  zoom(factor, offCenter = [0, 0]) {
    const before = this.distance;
    this.distance = clamp(before * factor, this.span / 500, this.span * 20);
    const growth = this.distance / before;
    if (this.isTop) this.pan(offCenter[0] * (growth - 1), offCenter[1] * (growth - 1));
    this.metersPerPixel *= growth;
  }
}
