/**
 * An upright box. `place` is the middle of its underside, and `size` its width, height and depth.
 * `cover` is the floor that its thing takes, where that is far less.
 * @typedef {{ place: number[], turn: number, size: number[], cover?: number[][] }} Box
 *
 * @typedef {object} PieceFacts
 * @property {number} id
 * @property {string} name
 * @property {string} shape A kind from the catalogue, or the key of a scanned or imported shape.
 * @property {string} [color] Only a piece from the catalogue has one.
 * @property {Box} [home] Where the scan found it.
 * @property {boolean} [isRemoved]
 *
 * @typedef {Box & PieceFacts} Piece
 * @typedef {import("../model/cameras.js").Outlook} Outlook
 *
 * @typedef {object} DesignState
 * @property {string} title
 * @property {Piece[]} pieces
 * @property {boolean} isEmptied Whether the scanned pieces are away.
 * @property {Record<number, string>} paints By the wall's index.
 * @property {number[][][]} measurements Two points for a length, and more for an area.
 * @property {(Outlook & { name: string })[]} viewpoints
 */

/** All that a user can change, as plain data, with its history. */
export class Design {
  /** @param {DesignState} state */
  constructor(state) {
    this.state = state;
    this.history = [JSON.stringify(state)];
    this.position = 0;
  }

  /**
   * @param {string} title
   * @param {Piece[]} pieces
   */
  static fresh(title, pieces) {
    return new Design(
      { title, pieces, isEmptied: false, paints: {}, measurements: [], viewpoints: [] });
  }

  /** The pieces that stand in the scene. */
  get pieces() {
    const { pieces, isEmptied } = this.state;
    return pieces.filter((piece) => !piece.isRemoved && !(isEmptied && piece.home));
  }

  /** @param {Omit<Piece, "id">} facts */
  addPiece(facts) {
    const piece = { ...facts, id: Math.max(0, ...this.state.pieces.map(({ id }) => id)) + 1 };
    this.state.pieces.push(piece);
    return piece;
  }

  /** Makes whatever has changed in `state` one step to undo. */
  commit() {
    const text = JSON.stringify(this.state);
    if (text === this.history[this.position]) return;
    this.history.splice(++this.position, Infinity, text);
  }

  /** Makes the present state the first. */
  forgetHistory() {
    [this.history, this.position] = [[JSON.stringify(this.state)], 0];
  }

  /** @param {number} steps Negative to undo. */
  canTravel(steps) {
    return this.position + steps in this.history;
  }

  /** @param {number} steps Negative to undo. */
  travel(steps) {
    this.commit();
    if (!this.canTravel(steps)) return;
    this.position += steps;
    this.state = JSON.parse(this.history[this.position]);
  }
}

/**
 * Whether a scanned piece is still as it was found.
 * @param {Piece} piece
 */
export function isAtHome({ home, place, turn }) {
  return home?.turn === turn && home.place.every((value, axis) => value === place[axis]);
}
