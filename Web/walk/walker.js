import { cameraAxes, Shot } from "../graphics/camera.js";
import { clamp, distanceBetween, minus, plus } from "../graphics/math.js";
import { mayMove } from "../ui/controls.js";
import { EYE_METERS } from "./ground.js";

const STRIDE_METERS = 0.02;
const METERS_PER_SECOND = 1.4;
/** A way that was tapped for takes no longer than this. */
const ROUTE_SECONDS = 1.8;
/** The turns, in radians, by which a blocked step tries to slide along the obstacle. */
const SLIDES = [0, 0.4, -0.4, 0.8, -0.8, 1.2, -1.2];

/** A person at eye height, who climbs stairs and cannot pass through walls or furniture. */
export class Walker {
  /** @param {import("./ground.js").Ground} ground */
  constructor(ground) {
    this.ground = ground;
    this.feet = [0, 0, 0];
    this.azimuth = 0;
    this.elevation = 0;
    /** How far the eyes still trail the feet, so that stairs do not jolt them. */
    this.lagMeters = 0;
    /** @type {Set<string>} */
    this.held = new Set();
    /** @type {number[][]} */
    this.route = [];
    this.routeSpeed = 0;
    addEventListener("keyup", (event) => this.held.delete(event.code));
    addEventListener("blur", () => this.held.clear());
  }

  /** @param {{ feet: number[], azimuth: number, elevation?: number }} stand */
  standAt({ feet, azimuth, elevation = 0.18 }) {
    Object.assign(this, { feet, azimuth, elevation, route: [], lagMeters: 0 });
  }

  /**
   * Returns whether the key is one that walks.
   * @param {KeyboardEvent} event
   */
  hold({ code, repeat }) {
    if (!/^(Key[WASD]|Arrow)/.test(code)) return false;
    this.held.add(code);
    this.route = [];
    // A key that is let go before the next picture still counts.
    if (!repeat) this.followKeys(0.03);
    return true;
  }

  /** @param {number[]} goal */
  goTo(goal) {
    this.route = this.ground.route(this.feet, goal);
    const meters = this.route.slice(1)
      .reduce((sum, place, at) => sum + distanceBetween(place, this.route[at]), 0);
    this.routeSpeed = Math.max(1.5 * METERS_PER_SECOND, meters / ROUTE_SECONDS);
    if (!mayMove()) this.standAt({ ...this, feet: this.route[this.route.length - 1] });
  }

  /**
   * Follows the held keys or the route, and returns whether it still moves.
   * @param {number} seconds
   */
  advance(seconds) {
    const height = this.feet[1];
    this.followKeys(seconds);
    for (let left = this.routeSpeed * seconds; left > 0 && this.route.length > 0;) {
      const meters = distanceBetween(this.feet, this.route[0]);
      this.feet = plus(this.feet, minus(this.route[0], this.feet), Math.min(left / meters, 1));
      if (meters <= left) this.route.shift();
      left -= meters;
    }
    const lag = (this.lagMeters + this.feet[1] - height) * Math.exp(-8 * seconds);
    this.lagMeters = Math.abs(lag) < 0.002 ? 0 : lag;
    return this.held.size > 0 || this.route.length > 0 || this.lagMeters !== 0;
  }

  /** @param {number} seconds */
  followKeys(seconds) {
    const held = (/** @type {string[]} */ ...keys) => Number(keys.some((k) => this.held.has(k)));
    const forward = held("KeyW", "ArrowUp") - held("KeyS", "ArrowDown");
    const left = held("KeyA") - held("KeyD");
    this.azimuth += (held("ArrowLeft") - held("ArrowRight")) * 1.6 * seconds;
    if (forward || left) this.walk(Math.atan2(left, forward), METERS_PER_SECOND * seconds);
  }

  /** @param {number} bearing Radians to the left of straight ahead. @param {number} meters */
  walk(bearing, meters) {
    this.route = [];
    for (let left = Math.min(meters, 50); left > 0; left -= STRIDE_METERS) {
      const stepped = SLIDES.some((turn) => {
        const back = cameraAxes(this.azimuth + bearing + turn, 0)[2];
        const length = Math.min(left, STRIDE_METERS) * Math.cos(turn) ** 2;
        const next = this.ground.step(this.feet, plus([0, 0, 0], back, -length));
        this.feet = next ?? this.feet;
        return next;
      });
      if (!stepped) return;
    }
  }

  /** @param {{ width: number, height: number }} size */
  shot(size) {
    return new Shot({
      eye: plus(this.feet, [0, EYE_METERS - this.lagMeters, 0]),
      axes: cameraAxes(this.azimuth, this.elevation),
      focal: Math.min(1.6, (1.7 * size.width) / size.height), near: 0.05, far: 500,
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
