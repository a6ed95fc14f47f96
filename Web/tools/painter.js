import { INKS } from "../drawing/pen.js";
import { cheapest } from "../graphics/math.js";
import { distanceToWall, offWall } from "../room/building.js";
import { isSeenFromBehind } from "../room/dollsHouse.js";
import {
  fillList, input, isTouchScreen, make, markSwatch, offerSwatches, onClick,
} from "../ui/controls.js";
import { lengthText } from "../ui/units.js";

const PAINTS = {
  White: "#fbfaf6", Chalk: "#efe8da", Sand: "#dfcbaa", Blush: "#e6c1b4", Ochre: "#d9a648",
  Terracotta: "#c06b4a", Wine: "#7c3a43", Mist: "#d3dadd", Sky: "#a9c4d8", Navy: "#2f4665",
  Sage: "#a9b89c", Forest: "#3f5d4b", Stone: "#a39e95", Graphite: "#484b50",
};
const WALL_REACH_METERS = 0.4;

/** Repaints the wall that is chosen, or all those of a room. */
export class Painter {
  /** @param {import("../model/modelView.js").ModelView} view */
  constructor(view) {
    this.view = view;
    offerSwatches("paints", PAINTS, (color) => this.paint(color));
    input("any-paint").addEventListener("input", () => this.paint(input("any-paint").value, false));
    input("any-paint").addEventListener("change", () => view.design.commit());
    onClick("strip", () => this.paint(null));
  }

  get hint() {
    return `${isTouchScreen ? "Tap" : "Click"} a wall, then a colour`;
  }

  /** An option's value lists its walls. */
  get chosen() {
    const indices = input("wall").value.split(",");
    return this.view.scene.walls.filter(({ index }) => indices.includes(String(index)));
  }

  /** @param {string | null} color None strips the paint. */
  paint(color, isFinal = true) {
    const { design } = this.view;
    for (const { index } of this.chosen) {
      if (color) design.state.paints[index] = color;
      else delete design.state.paints[index];
    }
    if (isFinal) design.commit();
  }

  /** @param {number} x @param {number} y */
  tap(x, y) {
    const { scene, cameras: { look: { shot, storey } } } = this.view;
    const point = shot.isFlat
      ? shot.pointOnLevel(x, y, scene.floorY(storey)) : this.view.pick(x, y)?.point;
    const wall = point && cheapest(scene.walls, (other) => {
      const isFacing = other.storey === scene.storeyOf(point) && !isSeenFromBehind(other, shot);
      const meters = distanceToWall(other, point);
      return isFacing && meters < WALL_REACH_METERS ? meters : Infinity;
    });
    if (wall) input("wall").value = String(wall.index);
  }

  /** @param {import("../drawing/pen.js").Pen} pen */
  draw(pen) {
    const { chosen } = this;
    if (chosen.length > 1 && !pen.shot.isFlat) return;
    const outlines = chosen.map((wall) => [[0, 0], [1, 0], [1, 1], [0, 1]].map(([along, up]) =>
      offWall(wall, [along * wall.length, up * wall.height, 0])));
    pen.shapes(outlines, { stroke: "#fff", "stroke-width": 4.5, "stroke-opacity": 0.8 });
    pen.shapes(outlines, { stroke: INKS.accent, "stroke-width": 2.5 });
  }

  showControls() {
    const { scene, design, cameras } = this.view;
    const rooms = (scene.building?.roomsOn(cameras.storey) ?? []).map((room) => {
      const walls = scene.walls.filter((wall) => wall.room === room);
      const options = walls.map(({ index, length }, at) =>
        [String(index), `${room.name}, wall ${at + 1} (${lengthText(length)})`]);
      return [[walls.map(({ index }) => index).join(), `${room.name}, all walls`], ...options];
    });
    fillList("wall", rooms.filter((options) => options.length > 1).flat(),
      ([value, text]) => make("option", { value }, text));
    const colors = new Set(this.chosen.map(({ index }) => design.state.paints[index]));
    markSwatch("paints", colors.size === 1 ? [...colors][0] : undefined);
    input("strip").disabled = ![...colors].some(Boolean);
  }
}
