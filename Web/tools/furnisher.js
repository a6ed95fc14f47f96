import { axesOf, boxesOverlap, footprintOf } from "../design/box.js";
import { CATALOGUE } from "../design/catalogue.js";
import { fitsInRoom, settledPlace } from "../design/placing.js";
import { readModelFile, sortFiles } from "../files/modelFile.js";
import { cameraAxes } from "../graphics/camera.js";
import { atHeight, distanceBetween, midpoint, plus, squaredTo } from "../graphics/math.js";
import {
  causeOf, choice, choose, element, elements, fillList, iconButton, input, make, onClick, tell,
} from "../ui/controls.js";
import { sizeText } from "../ui/units.js";

/**
 * @typedef {import("../design/design.js").Box} Box
 * @typedef {import("../design/design.js").Piece} Piece
 */

/** A model that is longer than this was not made in metres. */
const LONGEST_PIECE_METERS = 6;

/** Adds pieces from the catalogue and from files, and lists those in the room. */
export class Furnisher {
  /** @param {import("../model/modelView.js").ModelView} view */
  constructor(view) {
    this.view = view;
    for (const button of elements("#catalogue button")) {
      const shape = button.getAttribute("value") ?? "";
      const { name, size, color } = CATALOGUE[shape];
      button.addEventListener("click", () => this.add({ name, shape, size, color }));
    }
    input("empties").addEventListener("input", () => {
      view.design.state.isEmptied = input("empties").checked;
      view.design.commit();
    });
    onClick("add", () => input("chooser").click());
    input("chooser").addEventListener("change", () => {
      this.addFiles([...(input("chooser").files ?? [])]);
      input("chooser").value = "";
    });
  }

  /** @param {File[]} files @param {number[]} [pixel] Where they were dropped. */
  async addFiles(files, pixel) {
    const { models, companions } = sortFiles(files);
    const { view, view: { scene: { shapes } } } = this;
    if (choice("view") === "frames") choose("view", "orbit");
    for (const file of models) {
      try {
        const parts = await readModelFile(file, companions);
        let number = 1;
        while (shapes.byKey.has(`imported-${number}`)) number++;
        this.addModel(`imported-${number}`, file.name, parts, pixel);
      } catch (error) {
        tell(`${file.name} cannot be placed: ${causeOf(error)}.`);
      }
      view.changed();
    }
  }

  /**
   * @param {string} shape A new key.
   * @param {string} name
   * @param {import("../data/parts.js").Part[]} parts
   * @param {number[]} [pixel]
   */
  addModel(shape, name, parts, pixel) {
    const own = this.view.scene.shapes.add(shape, parts).size;
    const longest = Math.max(...own);
    const scale = [1, 0.01, 0.001].find((unit) => longest * unit <= LONGEST_PIECE_METERS)
      ?? 1 / longest;
    const size = own.map((length) => length * scale);
    this.add({ name, shape, size }, pixel);
    if (scale === 1) return;
    tell(`${name} is too large to be in metres, so it was scaled to ${sizeText(size)}. `
      + "Its size can be changed.");
  }

  /** @param {Piece} piece */
  copy({ name, shape, size, color, cover, place, turn }) {
    this.stand({ name, shape, size, color, cover, place, turn });
  }

  /**
   * Adds a piece near a pixel, or else where the camera looks, facing it.
   * @param {{ name: string, shape: string, size: number[], color?: string }} facts
   * @param {number[]} [pixel]
   */
  add(facts, pixel) {
    const { scene, cameras, cameras: { look: { shot, storey }, current, walker } } = this.view;
    const floorY = scene.floorY(storey);
    const seen = current === walker
      ? plus(walker.feet, cameraAxes(walker.azimuth, 0)[2], -2 - facts.size[2] / 2)
      : shot.pointOnLevel(shot.width / 2, shot.height / 2, floorY);
    const pointed = pixel && shot.pointOnLevel(pixel[0], pixel[1], floorY);
    const aim = pointed ?? seen ?? midpoint(scene.layout.min, scene.layout.max);
    const place = scene.overFloor(atHeight(aim, floorY), 0);
    const turn = scene.isRoom ? squaredTo(scene.wallAzimuth, current.azimuth) : 0;
    this.stand({ ...facts, place, turn });
    if (!scene.isRoom) cameras.reset();
  }

  /**
   * Stands a new piece on the nearest free floor.
   * @param {Omit<Piece, "id">} facts
   */
  stand(facts) {
    const { design, mover } = this.view;
    mover.select(design.addPiece({ ...facts, ...this.freeBox(facts) }));
    design.commit();
    element("stage").focus();
  }

  /** @param {Box} box @returns {Box} */
  freeBox({ place, turn, size }) {
    const { scene, design, ground } = this.view;
    const { building, layout } = scene;
    if (!scene.isRoom) {
      const rights = design.pieces.flatMap(footprintOf).map(([x]) => x);
      const x = Math.max(layout.max[0], ...rights) + size[0] / 2 + 0.1;
      return { place: [x, layout.floorY, midpoint(layout.min, layout.max)[2]], turn, size };
    }
    const places = [place, ...ground.lattice(scene.storeyOf(place), 0.1, 8000)]
      .map((other) => scene.overFloor(other, scene.aboveFloor(place)))
      .sort((a, b) => distanceBetween(a, place) - distanceBetween(b, place));
    const boxes = [turn, turn + Math.PI / 2].flatMap((angle) =>
      places.map((other) => ({ place: other, turn: angle, size })));
    const isInside = (/** @type {Box} */ box) => !building || fitsInRoom(box, building);
    const { pieces } = design;
    const isFree = (/** @type {Box} */ box) =>
      !pieces.some((piece) => boxesOverlap(piece, box)) && isInside(box) && this.isOnFloor(box);
    const nearest = { place: places.find((at) => building?.roomAt(at)) ?? place, turn, size };
    return boxes.find(isFree) ?? boxes.find(isInside)
      ?? { ...nearest, place: settledPlace(nearest, building) };
  }

  /**
   * Whether the scan has floor under a box, and nothing inside it.
   * @param {Box} box
   */
  isOnFloor(box) {
    const { terrain } = this.view.ground;
    const [[right, , front], [width, height, depth], y] = [axesOf(box), box.size, box.place[1]];
    for (let x = -width / 2; x < width / 2 + 0.04; x += 0.04) {
      for (let z = -depth / 2; z < depth / 2 + 0.04; z += 0.04) {
        const point = plus(plus(box.place, right, x), front, z);
        if (terrain.holdsAt(point, y + 0.1, y + Math.max(height, 0.4))) return false;
      }
    }
    return Boolean(this.view.scene.building || terrain.footing(box.place));
  }

  showControls() {
    const { design, mover, scene } = this.view;
    const { pieces, isEmptied } = design.state;
    input("empties").checked = isEmptied;
    const rows = pieces.filter(({ home }) => !(isEmptied && home))
      .sort((a, b) => Number(Boolean(a.home)) - Number(Boolean(b.home)))
      .map(({ id, name, size, isRemoved }) => ({ id, name, size: sizeText(size), isRemoved }));
    element("pieces-heading").hidden = rows.length === 0;
    /** @param {number} id @param {(piece: Piece) => void} act */
    const on = (id, act) => () =>
      design.state.pieces.filter((piece) => piece.id === id).forEach(act);
    fillList("pieces", rows, ({ id, name, size, isRemoved }) => {
      const restore = on(id, (piece) => (delete piece.isRemoved, design.commit()));
      const onclick = on(id, (piece) => {
        input("storey").value = String(scene.storeyOf(piece.place));
        mover.select(piece);
      });
      return make("li", { className: isRemoved ? "is-removed" : "" },
        make("button", { onclick: isRemoved ? restore : onclick },
          make("span", {}, name), make("small", {}, size)),
        isRemoved ? iconButton("undo", `Bring back ${name}`, restore)
          : iconButton("bin", `Remove ${name}`, on(id, (piece) => mover.remove(piece))));
    });
  }
}

/**
 * Takes files that are dropped anywhere on the page.
 * @param {Furnisher | undefined} furnisher
 */
export function followDrops(furnisher) {
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      event.preventDefault();
      document.body.classList.toggle("is-dropping", type === "dragover" && Boolean(furnisher));
    });
  }
  addEventListener("drop", ({ dataTransfer, clientX, clientY }) => {
    const { left, top } = element("stage").getBoundingClientRect();
    const pixel = choice("view") === "frames" ? undefined : [clientX - left, clientY - top];
    furnisher?.addFiles([...(dataTransfer?.files ?? [])], pixel);
  });
}
