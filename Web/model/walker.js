import { cameraAxes, Shot } from "../graphics/camera.js";
import { clamp, plus } from "../graphics/math.js";
import { elements, isForControl } from "../ui/controls.js";

const EYE_METERS = 1.55;
const BODY_RADIUS_METERS = 0.2;
const STRIDE_METERS = 0.02;
const METERS_PER_SECOND = 1.4;
/** The turns, in radians, by which a blocked step tries to slide along the obstacle. */
const SLIDES = [0, 0.4, -0.4, 0.8, -0.8, 1.2, -1.2];
const WALKING_KEYS = /^(Key[WASD]|Arrow)/;

/** A person at eye height, who cannot pass through walls or furniture. */
export class Walker {
  /** @param {(point: number[]) => number} clearance @param {() => void} changed */
  constructor(clearance, changed) {
    this.clearance = clearance;
    this.feet = [0, 0, 0];
    this.azimuth = 0;
    this.elevation = 0;
    /** @type {Set<string | undefined>} */
    this.held = new Set();
    addEventListener("keydown", (event) => {
      const { tab, view } = document.body.dataset;
      if (tab !== "model" || view !== "walk") return;
      if (isForControl(event) || !WALKING_KEYS.test(event.code)) return;
      event.preventDefault();
      this.held.add(event.code);
      changed();
    });
    addEventListener("keyup", (event) => this.held.delete(event.code));
    addEventListener("blur", () => this.held.clear());
    for (const button of elements("#pad button")) {
      button.addEventListener("pointerdown", (event) => {
        button.setPointerCapture(event.pointerId);
        this.held.add(button.dataset.key);
        changed();
      });
      button.addEventListener("lostpointercapture", () => this.held.delete(button.dataset.key));
      button.addEventListener("contextmenu", (event) => event.preventDefault());
    }
  }

  /**
   * Stands at a place, facing the longest clear way.
   * @param {number[]} feet
   */
  standAt(feet) {
    const reaches = Array.from({ length: 72 }, (_, index) => {
      const azimuth = (index * Math.PI) / 36;
      let meters = 0;
      while (this.clearance(ahead(feet, azimuth, meters)) > 0.05) meters += 0.05;
      return { azimuth, meters };
    });
    this.feet = feet;
    this.azimuth = reaches.sort((a, b) => b.meters - a.meters)[0].azimuth;
    this.elevation = 0.15;
  }

  /**
   * Follows the held keys, and returns whether there are any.
   * @param {number} seconds
   */
  advance(seconds) {
    const held = (/** @type {string[]} */ ...keys) => Number(keys.some((k) => this.held.has(k)));
    const forward = held("KeyW", "ArrowUp") - held("KeyS", "ArrowDown");
    const left = held("KeyA") - held("KeyD");
    this.azimuth += (held("ArrowLeft") - held("ArrowRight")) * 1.6 * seconds;
    if (forward || left) this.walk(Math.atan2(left, forward), METERS_PER_SECOND * seconds);
    return this.held.size > 0;
  }

  /** @param {number} bearing Radians to the left of straight ahead. @param {number} meters */
  walk(bearing, meters) {
    for (let left = Math.min(meters, 50); left > 0; left -= STRIDE_METERS) {
      const stride = Math.min(left, STRIDE_METERS);
      // Someone who stands too near a thing may still step away from it.
      const needed = Math.min(BODY_RADIUS_METERS, Math.max(this.clearance(this.feet), 0.01));
      const heading = this.azimuth + bearing;
      this.feet = SLIDES
        .map((turn) => ahead(this.feet, heading + turn, stride * Math.cos(turn) ** 2))
        .find((place) => this.clearance(place) >= needed) ?? this.feet;
    }
  }

  /** @param {{ width: number, height: number }} size */
  shot(size) {
    return new Shot({
      eye: plus(this.feet, [0, EYE_METERS, 0]), axes: cameraAxes(this.azimuth, this.elevation),
      focal: Math.min(1.5, (1.8 * size.width) / size.height), near: 0.05, far: 500,
    }, size);
  }

  /** @param {number} dx @param {number} dy */
  drag(dx, dy) {
    this.azimuth += dx * 0.004;
    this.elevation = clamp(this.elevation - dy * 0.004, -1.4, 1.4);
  }

  /** @param {number} dx @param {number} dy */
  pan(dx, dy) {
    this.walk(Math.atan2(dx, dy), Math.hypot(dx, dy) * 0.005);
  }

  /** @param {number} factor */
  zoom(factor) {
    this.walk(factor > 1 ? Math.PI : 0, 2 * Math.abs(Math.log(factor)));
  }
}

/** @param {number[]} place @param {number} azimuth @param {number} meters */
function ahead(place, azimuth, meters) {
  return plus(place, [Math.sin(azimuth), 0, Math.cos(azimuth)], -meters);
}
