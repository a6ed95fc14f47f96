import { CATALOGUE, FINISHES } from "../design/catalogue.js";
import { isAtHome } from "../design/design.js";
import { clashesOf, settledPlace } from "../design/placing.js";
import { wrapAngle } from "../graphics/math.js";
import {
  element, elements, input, markSwatch, offerSwatches, onClick, refill,
} from "../ui/controls.js";
import { sizeText, sizeUnit } from "../ui/units.js";

/** @typedef {import("../design/design.js").Piece} Piece */

/** The axis of each size field. */
const FIELD_AXES = [0, 2, 1];
const LARGEST_PIECE_METERS = 30;

/** The controls of the selected piece. */
export class PieceCard {
  /** @param {import("../model/modelView.js").ModelView} view */
  constructor(view) {
    this.view = view;
    this.fields = /** @type {HTMLInputElement[]} */ (elements("#piece-sizes input"));
    const { scene, design } = view;
    /** @param {(piece: Piece) => void} change */
    const now = (change) => () => view.mover.selected && change(view.mover.selected);
    /** @param {(piece: Piece) => void} change */
    const step = (change) => now((piece) => (change(piece), design.commit()));
    /** @param {HTMLInputElement} field @param {(piece: Piece) => void} change */
    const follow = (field, change) => {
      field.addEventListener("input", now(change));
      field.addEventListener("change", () => design.commit());
      field.addEventListener("keydown", ({ key }) => key === "Enter" && element("stage").focus());
    };
    follow(input("piece-name"), (piece) =>
      (piece.name = input("piece-name").value.trim() || piece.name));
    follow(input("turn"), (piece) =>
      view.mover.turnTo(piece, scene.wallAzimuth + (input("turn").valueAsNumber * Math.PI) / 180));
    this.fields.forEach((field, at) =>
      follow(field, (piece) => this.resize(piece, field, FIELD_AXES[at])));
    offerSwatches("finishes", FINISHES, (color) => step((piece) => (piece.color = color))());
    onClick("quarter", step((piece) => view.mover.turnTo(piece, piece.turn - Math.PI / 2)));
    onClick("copy", now((piece) => view.furnisher.copy(piece)));
    onClick("put-back", step((piece) => Object.assign(piece, piece.home)));
    onClick("remove", now((piece) => view.mover.remove(piece)));
  }

  /**
   * A model from a file keeps its proportions.
   * @param {Piece} piece
   * @param {HTMLInputElement} field
   * @param {number} axis
   */
  resize(piece, field, axis) {
    const meters = field.valueAsNumber * sizeUnit().meters;
    const growth = meters / piece.size[axis];
    if (!field.validity.valid || !Number.isFinite(growth)) return;
    piece.size = piece.size.map((length, other) => {
      if (other === axis) return meters;
      return piece.shape in CATALOGUE ? length : length * growth;
    });
    piece.place = settledPlace(piece, this.view.scene.building);
  }

  /** @param {Piece} piece */
  show(piece) {
    const { scene, design } = this.view;
    const [unit, { isScanned }] = [sizeUnit(), scene.shapes.of(piece)];
    refill(input("piece-name"), piece.name);
    element("piece-size").textContent = isScanned ? `${sizeText(piece.size)}, as scanned` : "";
    element("piece-sizes").hidden = isScanned;
    this.fields.forEach((field, at) => {
      field.max = String(Math.round(LARGEST_PIECE_METERS / unit.meters));
      refill(field, String(Number((piece.size[FIELD_AXES[at]] / unit.meters).toFixed(1))));
    });
    for (const label of elements("#piece-sizes span")) label.textContent = unit.name;
    element("finishes").hidden = !piece.color;
    markSwatch("finishes", piece.color);
    const degrees = (wrapAngle(piece.turn - scene.wallAzimuth) * 180) / Math.PI;
    refill(input("turn"), String(Math.round(degrees)));
    element("put-back").hidden = !piece.home;
    input("put-back").disabled = isAtHome(piece);
    const clashes = clashesOf(piece, design.pieces, scene.building);
    const warning = clashes.length > 0 ? `Overlaps ${clashes.join(", ")}` : "";
    if (element("clash").textContent !== warning) element("clash").textContent = warning;
  }
}
