import { vectorAt } from "../data/parts.js";
import { footprintOf, isRug, reachOf, worldFromBox } from "../design/box.js";
import { isAtHome } from "../design/design.js";
import { clashesOf } from "../design/placing.js";
import { Shapes } from "../design/shapes.js";
import { distanceBetween, dot, plus, squaredTo } from "../graphics/math.js";
import { distanceToWall } from "../room/building.js";
import { cutEdges, isInDollsHouse, isSeenFromBehind, sortByWalls } from "../room/dollsHouse.js";
import { coatOf, levelsOf } from "../room/paint.js";
import { choice, input } from "../ui/controls.js";
import { Drawable } from "./drawable.js";
import { pathPart } from "./path.js";
import { ModelRenderer } from "./renderer.js";

/**
 * @typedef {import("../data/parts.js").Part} Part
 * @typedef {import("../design/design.js").Design} Design
 * @typedef {import("../design/design.js").Piece} Piece
 * @typedef {import("../room/building.js").Wall} Wall
 * @typedef {import("./renderer.js").Item} Item
 *
 * How the scene is looked at. `isOpen` takes away the ceiling, the near walls and higher storeys,
 * with the pieces on them but for the one of `keptId`.
 * @typedef {{ shot: import("../graphics/camera.js").Shot, storey: number, isOpen: boolean,
 *   keptId?: number }} Look
 */

/** A piece whose underside is higher than this hangs on a wall or from the ceiling. */
const HANGING_METERS = 0.3;
/** A scanned piece that is this tall, and this near to a wall, would hide the room behind it. */
const [TALL_METERS, AGAINST_WALL_METERS] = [1.4, 0.25];
const SHADOW_DARKNESS = { scanned: 0.25, added: 0.42 };

/** The scan, and how a design is drawn in it. */
export class Scene {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {{ parts: Part[], layout: import("../data/parts.js").Layout, cutCells: Uint32Array,
   *   building: import("../room/building.js").Building | null, poses: number[][] }} scan
   */
  constructor(gl, { parts, layout, cutCells, building, poses }) {
    this.gl = gl;
    this.parts = parts;
    this.layout = layout;
    this.building = building;
    this.isMesh = Boolean(parts[0].indices);
    this.isRoom = Boolean(layout.cutaway || building);
    this.span = distanceBetween(layout.min, layout.max) || 1;
    /** Square with the walls, and in a room nearest to its best side. */
    this.wallAzimuth =
      this.isRoom ? squaredTo(building?.azimuth ?? layout.wallAzimuth, layout.azimuth) : 0;
    /** The walls that have a face in the mesh. */
    this.walls = building ? sortByWalls(parts, building) : [];
    this.renderer = new ModelRenderer(gl, layout, cutCells);
    this.shapes = new Shapes(gl);
    this.drawables = parts.map((part) => new Drawable(gl, part));
    this.cutEdges = this.walls.length > 0 ? [new Drawable(gl, cutEdges(this.walls))] : [];
    this.path = poses.length > 0 ? [new Drawable(gl, pathPart(poses, this.span))] : [];
    /** @type {Map<Wall, Drawable | null>} */
    this.coats = new Map();
  }

  /** @param {number} storey */
  floorY(storey) {
    return this.building?.storeys[storey].floorY ?? this.layout.floorY;
  }

  /** @param {number[]} point */
  storeyOf(point) {
    return this.building?.storeyAt(point[1]) ?? 0;
  }

  /**
   * The height of a point above the floor of its room.
   * @param {number[]} point
   */
  aboveFloor(point) {
    const rise = this.building?.roomAt(point)?.riseMeters ?? 0;
    return point[1] - this.floorY(this.storeyOf(point)) - rise;
  }

  /**
   * A point raised or lowered to a height above the floor of its room.
   * @param {number[]} point
   * @param {number} meters
   */
  overFloor(point, meters) {
    return plus(point, [0, meters - this.aboveFloor(point), 0]);
  }

  /** @param {Piece} piece */
  isHanging({ place }) {
    return this.aboveFloor(place) > HANGING_METERS;
  }

  /**
   * The painted walls.
   * @param {Design} design
   */
  coatsOf({ state: { paints } }) {
    return this.walls.filter(({ index }) => paints[index]).flatMap((wall) => {
      if (!this.coats.has(wall)) {
        const part = coatOf(this.parts, wall, this.wallAzimuth);
        this.coats.set(wall, part && new Drawable(this.gl, part));
      }
      const drawable = this.coats.get(wall);
      return drawable ? [{ wall, drawable, color: paints[wall.index] }] : [];
    });
  }

  /**
   * The pieces that do not go with the walls and storeys that are taken away.
   * @param {Design} design
   * @param {Look} look
   */
  shownPieces(design, { shot, storey, isOpen, keptId }) {
    return design.pieces.filter((piece) => {
      const ownStorey = this.storeyOf(piece.place);
      if (!isOpen) return true;
      if (ownStorey !== storey) return ownStorey < storey && !shot.isFlat;
      const isTall = this.aboveFloor(piece.place) + piece.size[1] > TALL_METERS;
      if (piece.id === keptId || !isAtHome(piece)) return true;
      if (!isTall && !this.isHanging(piece)) return true;
      return !this.building?.wallsOn(ownStorey).some((wall) => isSeenFromBehind(wall, shot)
        && distanceToWall(wall, piece.place) - reachOf(piece, wall.normal) < AGAINST_WALL_METERS);
    });
  }

  /**
   * All that can be seen and tapped.
   * @param {Design} design
   * @param {Look} look
   * @returns {Item[]}
   */
  items(design, look) {
    const { shot, storey, isOpen } = look;
    const { layout, building } = this;
    const [coloring, showsEdges] = [choice("coloring"), input("wireframe").checked];
    const isSorted = this.isMesh && Boolean(building);
    /** @type {import("./drawable.js").SectionFilter} */
    const shows = (section) => !isOpen || isInDollsHouse(section, storey, shot);
    const scan = {
      drawables: this.drawables, coloring, showsEdges, shows,
      pointMeters: 1.9 * layout.pointSpacing * input("point-size").valueAsNumber,
      cuts: isOpen && !isSorted && Boolean(layout.cutaway),
      topY: building ? building.storeys[storey].topY - 0.15 : undefined,
      hidesBacks: isOpen && layout.isOriented && !shot.isFlat,
    };
    const edges = { drawables: this.cutEdges, coloring: "photo", pointMeters: 0, shows };
    const coats = (coloring === "photo" ? this.coatsOf(design) : [])
      .filter(({ wall }) => shows({ role: "face", storey: wall.storey, wall }))
      .map(({ drawable, color }) => ({
        drawables: [drawable], coloring, pointMeters: 0, hidesBacks: true,
        paint: levelsOf(color).map((level) => level / 255),
      }));
    const pieces = this.shownPieces(design, look).map((piece) => {
      const { parts, drawables, isScanned } = this.shapes.of(piece);
      const count = parts.reduce((sum, part) => sum + part.positions.length / 3, 0);
      return {
        piece, drawables, worldFromModel: this.shapes.worldFromModel(piece),
        coloring: isScanned ? coloring : "lit", showsEdges: isScanned && showsEdges,
        pointMeters: (2 * Math.hypot(...piece.size)) / Math.sqrt(count),
        clashes: !isAtHome(piece) && clashesOf(piece, design.pieces, building).length > 0,
      };
    });
    return [scan, ...(isOpen ? [edges] : []), ...coats, ...pieces];
  }

  /** @param {Design} design @param {Look} look */
  draw(design, look) {
    const items = this.items(design, look);
    if (input("shows-path").checked && choice("view") !== "walk") {
      items.push({ drawables: this.path, coloring: "photo", pointMeters: this.span / 600 });
    }
    this.renderer.draw(items, look.shot);
    for (const { piece } of items) {
      if (!piece || this.isHanging(piece) || isRug(piece)) continue;
      const darkness = SHADOW_DARKNESS[this.shapes.of(piece).isScanned ? "scanned" : "added"];
      this.renderer.drawShadow(worldFromBox(piece), piece.size, darkness, look.shot);
    }
  }

  /**
   * Points that a picture of a storey should hold.
   * @param {Design} design
   * @param {number} storey
   * @param {number[]} back The way to the camera. Walls that face away from it have no height.
   */
  outlinePoints(design, storey, back) {
    const walls = this.building?.walls.filter((wall) => wall.storey <= storey);
    if (walls?.length) {
      return walls.flatMap(({ backEnds, height, normal }) => {
        const stands = dot(normal, back) > -0.15 || !input("cuts").checked;
        return backEnds.flatMap((end) => [end, plus(end, [0, stands ? height : 0, 0])]);
      });
    }
    const { min, max } = this.layout;
    const slack = this.span / 20;
    const vertices = this.parts.flatMap(({ positions }) => {
      const step = Math.ceil(positions.length / 3 / 4000);
      const length = Math.floor(positions.length / 3 / step);
      return Array.from({ length }, (_, index) => vectorAt(positions, index * step));
    }).filter((point) => point.every((v, axis) => v > min[axis] - slack && v < max[axis] + slack));
    const corners = design.pieces.flatMap((piece) =>
      footprintOf(piece).flatMap((corner) => [corner, plus(corner, [0, piece.size[1], 0])]));
    return [...vertices, ...corners];
  }
}
