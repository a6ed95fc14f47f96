import { vectorAt } from "../data/parts.js";
import { OrbitCamera } from "../graphics/camera.js";
import { drawUnder } from "../graphics/gpu.js";
import { distanceBetween, midpoint, plus } from "../graphics/math.js";
import {
  choice, choose, element, elements, input, isTouchScreen, onChoice,
} from "../ui/controls.js";
import { Drawable } from "./drawable.js";
import { Furniture } from "./furniture.js";
import { pathPart } from "./path.js";
import { Piece } from "./piece.js";
import { ModelRenderer } from "./renderer.js";
import { Ruler } from "./ruler.js";
import { Walker } from "./walker.js";

/**
 * @typedef {import("../data/parts.js").Part} Part
 * @typedef {import("../data/parts.js").Layout} Layout
 */

/** A cloud or mesh, with the ways to look at it, measure it and furnish it. */
export class ModelView {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {{ parts: Part[], layout: Layout, cutCells: Uint32Array, poses: number[][] }} scene
   * @param {() => void} changed
   */
  constructor(gl, { parts, layout, cutCells, poses }, changed) {
    this.gl = gl;
    this.parts = parts;
    this.layout = layout;
    this.span = distanceBetween(layout.min, layout.max) || 1;
    this.renderer = new ModelRenderer(gl, layout, cutCells);
    this.drawables = parts.map((part) => new Drawable(gl, part));
    this.path = poses.length > 0 ? [new Drawable(gl, pathPart(poses, this.span))] : [];
    this.furniture = new Furniture(parts, layout, changed);
    this.orbit = new OrbitCamera(this.span, 3);
    this.walker = new Walker((point) => this.furniture.clearance(point), changed);
    this.ruler = new Ruler();
    this.needsFraming = true;
    this.offerControls();
    onChoice("view", () => (this.needsFraming = true));
    element("reset").addEventListener("click", () => (this.needsFraming = true));
    input("measures").addEventListener("input", () => (this.ruler.ends = []));
  }

  /** Hides the controls that do not apply to this model. */
  offerControls() {
    const isMesh = Boolean(this.parts[0].indices);
    const applies = {
      room: Boolean(this.layout.cutaway), mesh: isMesh, cloud: !isMesh, path: this.path.length > 0,
      colored: this.parts.some((part) => part.colors || part.image),
    };
    for (const [name, isOffered] of Object.entries(applies)) {
      for (const control of elements(`label.${name}`)) control.hidden = !isOffered;
    }
    choose("view", applies.room ? "dollhouse" : "orbit");
    choose("coloring", applies.colored ? "photo" : "clay");
  }

  get camera() {
    return choice("view") === "walk" ? this.walker : this.orbit;
  }

  get shot() {
    return this.camera.shot(element("stage").getBoundingClientRect());
  }

  /**
   * The scene, and then each piece.
   * @returns {import("./renderer.js").Item[]}
   */
  get items() {
    const scene = {
      drawables: this.drawables, coloring: choice("coloring"),
      pointMeters: 1.9 * this.layout.pointSpacing * input("point-size").valueAsNumber,
      cuts: Boolean(this.layout.cutaway) && ["dollhouse", "top"].includes(choice("view")),
      showsEdges: input("wireframe").checked,
    };
    return [scene, ...this.furniture.pieces.map((piece) => piece.item)];
  }

  get hint() {
    if (input("measures").checked) return `${isTouchScreen ? "Tap" : "Click"} two points`;
    if (this.camera === this.walker) {
      return `Drag to look round${isTouchScreen ? "" : " · W A S D or arrows to walk"}`;
    }
    const zoom = isTouchScreen ? "pinch to zoom" : "scroll to zoom";
    if (this.orbit.isTop) return `Drag to pan · ${zoom}`;
    return `Drag to turn · ${isTouchScreen ? "two fingers" : "right-drag"} to pan · ${zoom}`;
  }

  /**
   * Draws, and returns whether it is still moving.
   * @param {number} seconds Since the last time.
   */
  draw(seconds) {
    const box = element("stage").getBoundingClientRect();
    if (this.needsFraming) this.frame(box);
    const isWalking = this.camera === this.walker;
    const isMoving = isWalking && this.walker.advance(seconds);
    const { shot, items, furniture } = this;
    if (input("shows-path").checked && !isWalking) {
      items.push({ drawables: this.path, coloring: "photo", pointMeters: this.span / 600 });
    }
    drawUnder(this.gl, box);
    this.renderer.draw(items, shot);
    for (const piece of furniture.pieces) {
      const isSelected = piece === furniture.selected;
      this.renderer.drawShadow(piece.worldFromFootprint, piece.halfSize, isSelected, shot);
    }
    this.ruler.draw(shot);
    const [x, , z] = plus(this.walker.feet, this.layout.origin);
    element("place").textContent = `x ${x.toFixed(2)} m, z ${z.toFixed(2)} m`;
    return isMoving;
  }

  /**
   * Puts the camera where the chosen view starts.
   * @param {DOMRect} box
   */
  frame(box) {
    const { orbit, layout, furniture } = this;
    this.needsFraming = false;
    if (this.camera === this.walker) {
      return this.walker.standAt(furniture.floorMap.best((point) => furniture.clearance(point)));
    }
    orbit.isTop = choice("view") === "top";
    orbit.azimuth = orbit.isTop ? layout.wallAzimuth : layout.azimuth;
    orbit.elevation = layout.elevation;
    orbit.target = midpoint(layout.min, layout.max);
    const pieces = furniture.pieces.flatMap(({ place, halfSize: [x, z], heightMeters }) =>
      [plus(place, [x, heightMeters, z]), plus(place, [-x, 0, -z]), plus(place, [x, 0, -z])]);
    const points = [...this.samplePoints(), ...pieces];
    orbit.frame(points, box);
    if (!orbit.isTop || box.width >= box.height) return;
    // On an upright screen, a long flat may fit far better turned.
    const { azimuth, distance } = orbit;
    orbit.azimuth += Math.PI / 2;
    orbit.frame(points, box);
    if (orbit.distance > 0.8 * distance) Object.assign(orbit, { azimuth, distance });
  }

  /** Some thousands of the scene's vertices, without strays. */
  samplePoints() {
    const { min, max } = this.layout;
    const slack = this.span / 20;
    return this.parts.flatMap(({ positions }) => {
      const step = Math.ceil(positions.length / 3 / 4000);
      const length = Math.floor(positions.length / 3 / step);
      return Array.from({ length }, (_, index) => vectorAt(positions, index * step));
    }).filter((point) => point.every((v, axis) => v > min[axis] - slack && v < max[axis] + slack));
  }

  /**
   * Adds furniture near a pixel, or else where the camera looks.
   * @param {string} name
   * @param {Part[]} parts
   * @param {number[]} [pixel]
   */
  place(name, parts, pixel) {
    const { floorY, min, max, cutaway } = this.layout;
    const { feet, azimuth } = this.walker;
    const [x, , z] = this.camera === this.walker
      ? plus(feet, [Math.sin(azimuth), 0, Math.cos(azimuth)], -2) : midpoint(min, max);
    const pointed = pixel && this.shot.pointOnLevel(pixel[0], pixel[1], floorY);
    this.furniture.add(new Piece(this.gl, name, parts), pointed ?? [x, floorY, z]);
    if (!cutaway) this.needsFraming = true;
  }

  /** @param {number} x @param {number} y */
  press(x, y) {
    const { furniture } = this;
    const canGrip = furniture.pieces.length > 0 && !input("measures").checked;
    const hit = canGrip ? this.renderer.pick(this.items, this.shot, x, y) : null;
    furniture.grip = hit && hit.item > 0 ? hit.point : null;
    if (hit && furniture.grip) furniture.select(furniture.pieces[hit.item - 1]);
  }

  /** @param {number} x @param {number} y */
  tap(x, y) {
    if (input("measures").checked) {
      const hit = this.renderer.pick(this.items, this.shot, x, y);
      if (hit) this.ruler.add(hit.point);
    } else if (!this.furniture.grip) {
      this.furniture.select(null);
    }
  }

  /** @param {number} dx @param {number} dy @param {number} x @param {number} y */
  drag(dx, dy, x, y) {
    const { grip } = this.furniture;
    if (grip) this.furniture.dragTo(this.shot.pointOnLevel(x, y, grip[1]));
    else this.camera.drag(dx, dy);
  }

  /** @param {number} dx @param {number} dy */
  pan(dx, dy) {
    this.camera.pan(dx, dy);
  }

  /** @param {number} factor */
  zoom(factor) {
    this.camera.zoom(factor);
  }
}
