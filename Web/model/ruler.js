import { distanceBetween, midpoint } from "../graphics/math.js";
import { element, elements } from "../ui/controls.js";

/** The distance between two picked points, drawn over the picture. */
export class Ruler {
  constructor() {
    /** @type {number[][]} */
    this.ends = [];
  }

  /**
   * A third point starts a new measurement.
   * @param {number[]} point
   */
  add(point) {
    this.ends = this.ends.length === 1 ? [this.ends[0], point] : [point];
  }

  /** @param {import("../graphics/camera.js").Shot} shot */
  draw(shot) {
    const [line, ...dots] = elements("#ruler *");
    const [from, to] = this.ends.map((end) => shot.project(end));
    placeShape(dots[0], from && { cx: from[0], cy: from[1] });
    placeShape(dots[1], to && { cx: to[0], cy: to[1] });
    placeShape(line, from && to && { x1: from[0], y1: from[1], x2: to[0], y2: to[1] });
    const label = element("length");
    const [a, b] = this.ends;
    const middle = b && shot.project(midpoint(a, b));
    label.hidden = !middle;
    if (!middle) return;
    const meters = distanceBetween(a, b);
    label.textContent =
      meters < 0.1 ? `${(meters * 1000).toFixed(1)} mm` : `${meters.toFixed(3)} m`;
    Object.assign(label.style, { left: `${middle[0]}px`, top: `${middle[1]}px` });
  }
}

/** @param {HTMLElement} shape @param {Record<string, number> | null} attributes None hides it. */
function placeShape(shape, attributes) {
  shape.style.display = attributes ? "" : "none";
  for (const [name, value] of Object.entries(attributes ?? {})) {
    shape.setAttribute(name, String(value));
  }
}
