import { counting } from "../data/parts.js";
import { Pen } from "../drawing/pen.js";
import { drawMinimap, drawPlan } from "../drawing/plan.js";
import { beginPicture, drawUnder } from "../graphics/gpu.js";
import { atHeight, minus, plus, unitOf } from "../graphics/math.js";
import { Furnisher } from "../tools/furnisher.js";
import { Mover } from "../tools/mover.js";
import { Painter } from "../tools/painter.js";
import { PieceCard } from "../tools/pieceCard.js";
import { Ruler } from "../tools/ruler.js";
import { Viewpoints } from "../tools/viewpoints.js";
import {
  choice, element, elements, input, isForControl, isTouchScreen, isTyping, onClick, refill,
} from "../ui/controls.js";
import { placeOf } from "../ui/gestures.js";
import { openSheet, sheetName } from "../ui/sheets.js";
import { areaText, sizeText } from "../ui/units.js";
import { Ground } from "../walk/ground.js";
import { Cameras } from "./cameras.js";

const KEY_DRAG_PIXELS = 30;
const KEY_DRAGS = new Map(Object.entries(
  { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }));
const KEY_ZOOM = 1.2;

/** The scan with its design: passes input to the tools and the cameras, and draws it all. */
export class ModelView {
  /**
   * @param {import("./scene.js").Scene} scene
   * @param {import("../design/design.js").Design} design
   * @param {string} drawing The address of a plan's picture, for a page without its rooms.
   * @param {() => void} changed
   */
  constructor(scene, design, drawing, changed) {
    this.scene = scene;
    this.design = design;
    this.drawing = drawing;
    this.changed = changed;
    this.ground = new Ground(scene, design);
    this.cameras = new Cameras(scene, design, this.ground);
    this.mover = new Mover(this);
    this.furnisher = new Furnisher(this);
    this.card = new PieceCard(this);
    this.painter = new Painter(this);
    this.ruler = new Ruler(this);
    this.viewpoints = new Viewpoints(this);
    /** All that the canvas shows, as text, so that it is drawn only when that changes. */
    this.drawn = "";
    /** The views in which the user has done something, and needs no more hints. */
    this.learnt = new Set();
    onClick("undo", () => design.travel(-1));
    onClick("redo", () => design.travel(1));
    element("minimap").addEventListener("click", (event) => this.tapMinimap(placeOf(event)));
    addEventListener("keydown", (event) => {
      if (choice("view") !== "frames" && this.key(event)) event.preventDefault();
    });
    // A key that is held down makes one step to undo.
    addEventListener("keyup", (event) => isTyping(event) || this.mover.grip || design.commit());
  }

  get look() {
    return { ...this.cameras.look, keptId: this.mover.selected?.id };
  }

  get isWalking() {
    return choice("view") === "walk";
  }

  get hint() {
    const tool = { measure: this.ruler, paint: this.painter, piece: this.mover }[sheetName()];
    if (tool || sheetName() || this.learnt.has(choice("view"))) return tool?.hint ?? "";
    const [tap, zoom] = isTouchScreen ? ["Tap", "pinch to zoom"] : ["Click", "scroll to zoom"];
    if (this.isWalking) return `${tap} the floor to go there · drag to look round`;
    const drag = this.cameras.current === this.cameras.top ? "pan" : "turn";
    if (this.design.pieces.length > 0) return `${tap} a piece to move it · drag to ${drag}`;
    return `Drag to ${drag} · ${zoom}`;
  }

  get summary() {
    const { building, layout: { min, max }, isRoom } = this.scene;
    if (building) {
      const { rooms } = building;
      const area = areaText(rooms.reduce((sum, room) => sum + room.area, 0));
      return rooms.length > 1 ? `${area} · ${counting(rooms.length, "room")}` : area;
    }
    return isRoom ? "As scanned" : sizeText(minus(max, min));
  }

  /**
   * Draws, and returns whether it is still moving.
   * @param {number} seconds Since the last time.
   */
  draw(seconds) {
    const { cameras, design, mover, ruler } = this;
    if (sheetName() === "piece" && !mover.selected) openSheet("");
    if (sheetName() !== "measure") ruler.leave();
    const isMoving = cameras.advance(seconds);
    if (this.isWalking) input("storey").value = String(this.scene.storeyOf(cameras.walker.feet));
    this.showControls();
    const { look } = this;
    const { pieces, isEmptied, paints } = design.state;
    const settings = /** @type {HTMLInputElement[]} */ (elements("section > .model input"))
      .map(({ checked, value }) => [checked, value]);
    const picture = JSON.stringify([look, pieces, isEmptied, paints, settings, devicePixelRatio]);
    const plan = new Pen(element("plan"), look.shot);
    if (choice("view") === "plan") this.drawPlan(plan);
    else if (picture !== this.drawn) this.drawScene();
    if (choice("view") !== "plan") this.drawn = picture;
    const marks = new Pen(element("marks"), look.shot);
    ruler.drawKept(marks);
    mover.draw(marks);
    if (sheetName() === "measure") ruler.draw(marks);
    if (sheetName() === "paint") this.painter.draw(marks);
    if (this.isWalking) this.drawWalk(marks);
    return isMoving;
  }

  drawScene() {
    const { scene, scene: { gl } } = this;
    beginPicture(gl);
    drawUnder(gl, element("stage").getBoundingClientRect());
    scene.draw(this.design, this.look);
  }

  /** @param {Pen} pen */
  drawPlan(pen) {
    if (this.scene.building) return drawPlan(pen, this, this.cameras.storey, true);
    const { min, max } = this.scene.layout;
    const middle = plus(min, minus(max, min), 0.5);
    const [x, y] = pen.shot.project(middle) ?? [0, 0];
    const side = this.scene.span / pen.shot.metersPerPixel(middle);
    const square = { x: x - side / 2, y: y - side / 2, width: side, height: side };
    pen.add("image", { href: this.drawing, ...square });
  }

  /** @param {Pen} marks */
  drawWalk(marks) {
    const { feet, route } = this.cameras.walker;
    const goal = route[route.length - 1];
    const ring = Array.from({ length: goal ? 24 : 0 }, (_, at) =>
      plus(goal, [Math.cos((at * Math.PI) / 12), 0, Math.sin((at * Math.PI) / 12)], 0.18));
    marks.shapes([ring], { stroke: "#fff", "stroke-width": 3, fill: "#fff", "fill-opacity": 0.25 });
    const [x, y, z] = plus(feet, this.scene.layout.origin).map((meters) => meters.toFixed(2));
    element("place").textContent = `Standing at x ${x}, y ${y}, z ${z} m`;
    if (this.scene.building) drawMinimap(new Pen(element("minimap"), this.minimapShot), this);
  }

  get minimapShot() {
    return this.cameras.mapShot(element("minimap").getBoundingClientRect(), 10);
  }

  showControls() {
    const { design, mover: { selected } } = this;
    input("undo").disabled = !design.canTravel(-1);
    input("redo").disabled = !design.canTravel(1);
    refill(input("new-title"), design.state.title);
    for (const tool of [this.furnisher, this.painter, this.ruler, this.viewpoints]) {
      tool.showControls();
    }
    if (selected && !this.mover.grip) this.card.show(selected);
  }

  /** @param {number} x @param {number} y */
  pick(x, y) {
    const { scene, look } = this;
    return scene.renderer.pick(scene.items(this.design, look), look.shot, x, y);
  }

  /** Whether the plan is a mere picture, on which nothing can be pointed at. */
  get isPicture() {
    return choice("view") === "plan" && !this.scene.building;
  }

  /** @param {number} x @param {number} y */
  press(x, y) {
    if (!["measure", "paint"].includes(sheetName()) && !this.isPicture) this.mover.press(x, y);
  }

  /** @param {number} x @param {number} y */
  tap(x, y) {
    for (const view of this.isWalking ? ["walk"] : ["orbit", "top", "plan"]) this.learnt.add(view);
    if (this.isPicture) return;
    if (sheetName() === "measure") return this.ruler.tap(x, y);
    if (sheetName() === "paint") return this.painter.tap(x, y);
    if (this.mover.tap(x, y) || !this.isWalking) return;
    const { walker, look: { shot } } = this.cameras;
    const point = this.pick(x, y)?.point ?? shot.pointOnLevel(x, y, walker.feet[1]);
    if (!point) return;
    const ground = this.ground.terrain.groundAt(point, 0.3);
    // A tap on a wall leads to the floor before it.
    const before = plus(point, unitOf(atHeight(minus(shot.eye, point), 0)), 0.6);
    const isFloor = ground !== null && this.ground.clearance(atHeight(point, ground)) > 0.05;
    walker.goTo(isFloor ? atHeight(point, ground) : atHeight(before, walker.feet[1]));
  }

  /** @param {number[]} pixel */
  tapMinimap([x, y]) {
    const goal = this.minimapShot.pointOnLevel(x, y, this.scene.floorY(this.cameras.storey));
    if (goal) this.cameras.walker.goTo(goal);
  }

  /** @param {number} x @param {number} y */
  hover(x, y) {
    return sheetName() === "measure" && !this.isPicture && this.ruler.hover(x, y);
  }

  /** @param {number} dx @param {number} dy @param {number} x @param {number} y */
  drag(dx, dy, x, y) {
    this.ruler.aim = null;
    if (!this.isWalking && this.design.pieces.length === 0) this.learnt.add(choice("view"));
    if (!this.mover.drag(x, y)) this.cameras.take().drag(dx, dy);
  }

  release() {
    this.mover.release();
  }

  /** @param {number} dx @param {number} dy */
  pan(dx, dy) {
    this.cameras.take().pan(dx, dy);
  }

  /** @param {number} factor @param {number[]} [offCenter] */
  zoom(factor, offCenter) {
    this.cameras.take().zoom(factor, offCenter);
  }

  /**
   * Returns whether the key did something.
   * @param {KeyboardEvent} event
   */
  key(event) {
    const { key, shiftKey } = event;
    const letter = key.toLowerCase();
    if ((event.ctrlKey || event.metaKey) && !isTyping(event) && ["z", "y"].includes(letter)) {
      if (!this.mover.grip) this.design.travel(shiftKey || letter === "y" ? 1 : -1);
      return true;
    }
    if (key !== "Escape" && isForControl(event)) return false;
    if (sheetName() === "measure" ? this.ruler.key(event) : this.mover.key(event)) return true;
    if (key === "Escape") openSheet("");
    if (this.isWalking && this.cameras.walker.hold(event)) return true;
    const zoom = { "+": 1 / KEY_ZOOM, "=": 1 / KEY_ZOOM, "-": KEY_ZOOM }[key];
    const way = KEY_DRAGS.get(key);
    const [dx, dy] = (way ?? []).map((sign) => sign * KEY_DRAG_PIXELS);
    if (zoom) this.zoom(zoom);
    if (way) this.cameras.take()[shiftKey ? "pan" : "drag"](dx, dy);
    return Boolean(zoom || way);
  }
}
