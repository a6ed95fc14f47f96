import { INKS } from "../drawing/pen.js";
import { areaVector, clamp, distanceBetween, meanOf, midpoint } from "../graphics/math.js";
import {
  choice, fillList, iconButton, input, isTouchScreen, make, onChoice,
} from "../ui/controls.js";
import { usesKeys } from "../ui/sheets.js";
import { areaText, lengthText } from "../ui/units.js";
import { planesNear, snapped } from "./snapping.js";

/**
 * @typedef {import("../drawing/pen.js").Pen} Pen
 * @typedef {import("./snapping.js").Snap} Snap
 */

const SNAP_PIXELS = isTouchScreen ? 16 : 10;
const FARTHEST_SNAP_METERS = 0.35;
const RULER_LINE = { stroke: INKS.ruler, "stroke-width": 2.5 };
const RULER_EDGE = { stroke: "#3a2b00", "stroke-opacity": 0.45, "stroke-width": 4.5 };

/** Measures lengths and areas, which stay in the design. */
export class Ruler {
  /** @param {import("../model/modelView.js").ModelView} view */
  constructor(view) {
    this.view = view;
    /**
     * The points of the measurement that is being made.
     * @type {Snap[]}
     */
    this.begun = [];
    /**
     * The pixel under the mouse or the keyboard's crosshair.
     * @type {number[] | null}
     */
    this.aim = null;
    onChoice("measure", () => (this.begun = []));
  }

  get hint() {
    const count = this.begun.length;
    if (usesKeys()) return "Arrows move the crosshair · Enter sets a point";
    const tap = isTouchScreen ? "Tap" : "Click";
    if (choice("measure") === "length") return `${tap} where it ${count ? "ends" : "starts"}`;
    return count < 3 ? `${tap} each corner` : `${tap} the first corner again to finish`;
  }

  /** @param {number} x @param {number} y @returns {Snap | null} */
  snapAt(x, y) {
    const { scene, design, cameras: { look } } = this.view;
    const floor = look.shot.pointOnLevel(x, y, scene.floorY(look.storey));
    // From above, a room is measured on its floor, whatever stands there.
    const isOnPlan = look.shot.isFlat && scene.building;
    const hit = isOnPlan ? floor : this.view.pick(x, y)?.point;
    const point = hit ?? floor;
    if (!point) return null;
    if (!input("snaps").checked) return hit ? { point, planes: [], isCorner: false } : null;
    const reachMeters =
      Math.min(SNAP_PIXELS * look.shot.metersPerPixel(point), FARTHEST_SNAP_METERS);
    const snap = snapped(point, {
      reachMeters, planes: planesNear(point, reachMeters, scene.building, design.pieces),
      points: [...design.state.measurements.flat(), ...this.begun.map((end) => end.point)],
      from: choice("measure") === "length" ? this.begun[0] : undefined,
    });
    return hit || snap.isCorner || snap.planes.length > 1 ? snap : null;
  }

  /** @param {number} x @param {number} y */
  tap(x, y) {
    const { begun, view: { design, cameras } } = this;
    const isAt = (/** @type {Snap} */ { point }) => {
      const pixel = cameras.look.shot.project(point);
      return pixel && Math.hypot(pixel[0] - x, pixel[1] - y) < SNAP_PIXELS;
    };
    const closes = begun.length >= 3 && (isAt(begun[0]) || isAt(begun[begun.length - 1]));
    const snap = closes ? null : this.snapAt(x, y);
    if (snap && !begun.some(({ point }) => point === snap.point)) begun.push(snap);
    if (!closes && !(begun.length === 2 && choice("measure") === "length")) return;
    design.state.measurements.push(begun.map(({ point }) => point));
    design.commit();
    this.begun = [];
  }

  /** @param {number} x @param {number} y */
  hover(x, y) {
    this.aim = [x, y];
    return true;
  }

  /** @param {KeyboardEvent} event */
  key({ key, shiftKey }) {
    const { width, height } = this.view.cameras.size;
    const [x, y] = this.aim ?? [width / 2, height / 2];
    const step = shiftKey ? 1 : 10;
    const moved = (/** @type {string} */ more, /** @type {string} */ less) =>
      step * (Number(key === more) - Number(key === less));
    if (key.startsWith("Arrow")) {
      this.aim = [clamp(x + moved("ArrowRight", "ArrowLeft"), 0, width),
        clamp(y + moved("ArrowDown", "ArrowUp"), 0, height)];
    } else if (key === "Enter") {
      this.tap(x, y);
    } else if (["Escape", "Backspace"].includes(key) && this.begun.length > 0) {
      this.begun = key === "Escape" ? [] : this.begun.slice(0, -1);
    } else {
      return false;
    }
    return true;
  }

  leave() {
    this.begun = [];
    this.aim = null;
  }

  /** @param {Pen} pen */
  draw(pen) {
    const aim = this.aim ?? (usesKeys() ? [pen.shot.width / 2, pen.shot.height / 2] : null);
    const aimed = aim && this.snapAt(aim[0], aim[1]);
    const points = [...this.begun, ...(aimed ? [aimed] : [])].map(({ point }) => point);
    const lines = points.slice(1).map((point, at) => [points[at], point]);
    for (const style of [RULER_EDGE, RULER_LINE]) pen.shapes(lines, style);
    for (const { point } of this.begun) pen.dot(point, 5, { fill: "#fff", ...RULER_LINE });
    for (const line of lines) {
      pen.tagLine(lengthText(distanceBetween(line[0], line[1])), line, INKS.ruler, INKS.text);
    }
    if (aimed) pen.dot(aimed.point, aimed.isCorner ? 8 : 5, { fill: "none", ...RULER_LINE });
    if (!aim || !usesKeys()) return;
    const d = `M${aim}m-14 0h9m10 0h9M${aim}m0-14v9m0 10v9`;
    pen.add("path", { d, stroke: "#fff", "stroke-width": 4 });
    pen.add("path", { d, stroke: INKS.text, "stroke-width": 2 });
  }

  /**
   * The finished measurements of the storey that is shown.
   * @param {Pen} pen
   */
  drawKept(pen) {
    const { design, scene, cameras } = this.view;
    for (const points of design.state.measurements) {
      if (!points.some((point) => scene.storeyOf(point) === cameras.storey)) continue;
      pen.shapes([points], { ...RULER_EDGE, fill: INKS.ruler, "fill-opacity": 0.25 });
      pen.shapes([points], RULER_LINE);
      for (const point of points) pen.dot(point, 4, { fill: "#fff", ...RULER_LINE });
      const middle = points.length > 2 ? meanOf(points) : midpoint(points[0], points[1]);
      pen.tag(measureText(points), middle, INKS.ruler, INKS.text);
    }
  }

  showControls() {
    const { design } = this.view;
    const rows = design.state.measurements.map((points) =>
      [points.length > 2 ? "Area" : "Length", measureText(points)]);
    fillList("measurements", rows, ([kind, text], index) => make("li", {},
      make("div", {}, make("span", {}, text), make("small", {}, kind)),
      iconButton("bin", `Delete ${text}`, () => {
        design.state.measurements.splice(index, 1);
        design.commit();
      })));
  }
}

/** @param {number[][]} points */
function measureText(points) {
  if (points.length === 2) return lengthText(distanceBetween(points[0], points[1]));
  return areaText(Math.hypot(...areaVector(points)));
}
