// Plain furniture, built to any size from rounded blocks. Fronts face +z.
import { clamp, minus, plus, unitOf } from "../graphics/math.js";
import { levelsOf } from "../room/paint.js";

/**
 * Adds a block by its spans along x, y and z.
 * @typedef {(x: number[], y: number[], z: number[], color: string, radius?: number) => void}
 *   Builder
 *
 * @typedef {object} Kind
 * @property {string} name
 * @property {number[]} size Its usual width, height and depth.
 * @property {string} color
 * @property {(add: Builder, size: number[], color: string) => void} build From (0, 0, 0) to `size`.
 */

const [OAK, WALNUT, LINEN, STEEL] = ["#c9a273", "#6f4e37", "#f3f0e9", "#3b3d42"];

/** @type {Record<string, string>} */
export const FINISHES = {
  Linen: LINEN, Oak: OAK, Walnut: WALNUT, Rust: "#b5603f", Moss: "#6f8468", Slate: "#5d738c",
  Charcoal: "#45484e",
};

/** @type {Record<string, Kind>} */
export const CATALOGUE = {
  bed: { name: "Bed", size: [1.6, 0.95, 2.1], color: FINISHES.Slate, build: buildBed },
  sofa: { name: "Sofa", size: [2.1, 0.82, 0.92], color: FINISHES.Moss, build: buildSofa },
  table: { name: "Table", size: [1.6, 0.75, 0.9], color: OAK, build: buildTable },
  chair: { name: "Chair", size: [0.46, 0.84, 0.5], color: FINISHES.Rust, build: buildChair },
  wardrobe: { name: "Wardrobe", size: [1.5, 2.1, 0.6], color: LINEN, build: buildWardrobe },
  box: {
    name: "Box", size: [0.6, 0.6, 0.6], color: OAK,
    build: (add, [w, h, d], color) => add([0, w], [0, h], [0, d], color),
  },
};

/**
 * A piece around the middle of its underside.
 * @param {string} kind
 * @param {number[]} size
 * @param {string} color
 * @returns {import("../data/parts.js").Part}
 */
export function cataloguePart(kind, size, color) {
  const { build, size: usual } = CATALOGUE[kind];
  // Legs and arms keep their thickness, until the piece is so small that it is shrunk whole.
  const built = size.map((meters, axis) => Math.max(meters, 0.4 * usual[axis]));
  /** @type {number[][]} */
  const [positions, normals, colors, indices] = [[], [], [], []];
  build((x, y, z, blockColor, radius = 0.005) => {
    const block = roundedBlock([x, y, z], radius);
    indices.push(...block.indices.map((index) => index + positions.length / 3));
    for (const { point, normal } of block.vertices) {
      positions.push(...point.map((value, axis) =>
        (value / built[axis] - (axis === 1 ? 0 : 0.5)) * size[axis]));
      normals.push(...normal);
      colors.push(...levelsOf(blockColor));
    }
  }, built, color);
  return {
    positions: new Float32Array(positions), normals: new Float32Array(normals),
    colors: new Uint8Array(colors), indices: new Uint32Array(indices),
  };
}

/**
 * Each face is a grid whose rim is drawn in towards the block's core.
 * @param {number[][]} spans
 * @param {number} wantedRadius
 */
function roundedBlock(spans, wantedRadius) {
  const radius = Math.min(wantedRadius, ...spans.map(([low, high]) => (high - low) / 2));
  const lines = spans.map(([low, high]) => [low, low + radius, high - radius, high]);
  /** @type {{ point: number[], normal: number[] }[]} */
  const vertices = [];
  const indices = [];
  for (let face = 0; face < 6; face++) {
    const [axis, side] = [face >> 1, face & 1];
    const [across, upward] = [(axis + 2 - side) % 3, (axis + 1 + side) % 3];
    for (let cell = 0; cell < 16; cell++) {
      const corner = [0, 0, 0];
      corner[axis] = spans[axis][side];
      corner[across] = lines[across][cell % 4];
      corner[upward] = lines[upward][cell >> 2];
      const core = corner.map((value, at) => clamp(value, lines[at][1], lines[at][2]));
      const normal = unitOf(minus(corner, core));
      const at = vertices.push({ point: plus(core, normal, radius), normal }) - 1;
      if (cell % 4 < 3 && cell < 12) indices.push(at, at + 1, at + 5, at, at + 5, at + 4);
    }
  }
  return { vertices, indices };
}

/**
 * Equal shares of a span, each about so long.
 * @param {number[]} span
 * @param {number} meters
 */
function sharesOf([from, to], meters, gap = 0.006) {
  const count = clamp(Math.round((to - from) / meters), 1, 20);
  const step = (to - from) / count;
  return Array.from({ length: count }, (_, at) =>
    [from + at * step + gap / 2, from + (at + 1) * step - gap / 2]);
}

/**
 * @param {Builder} add
 * @param {number[]} size
 * @param {{ top: number, inset: number, side: number, color: string }} legs
 */
function addLegs(add, [w, , d], { top, inset, side, color }) {
  for (const x of [inset, w - inset - side]) {
    for (const z of [inset, d - inset - side]) add([x, x + side], [0, top], [z, z + side], color);
  }
}

/** @type {Kind["build"]} */
function buildBed(add, size, color) {
  const [w, h, d] = size;
  const top = Math.min(0.52, 0.7 * h);
  addLegs(add, size, { top: 0.3 * top, inset: 0.05, side: 0.06, color: OAK });
  add([0, w], [0.25 * top, 0.58 * top], [0, d], OAK, 0.012);
  add([0, w], [0.25 * top, h], [0, 0.06], OAK, 0.015);
  add([0.03, w - 0.03], [0.5 * top, 0.96 * top], [0.06, d - 0.03], LINEN, 0.05);
  add([0.01, w - 0.01], [0.6 * top, top], [0.32 * d, d - 0.01], color, 0.05);
  add([0.005, w - 0.005], [0.62 * top, 1.03 * top], [0.3 * d, 0.41 * d], "#ffffff", 0.05);
  for (const x of sharesOf([0.06, w - 0.06], 0.75, 0.08)) {
    add(x, [0.92 * top, 1.2 * top], [0.1, 0.25 * d], "#ffffff", 0.07);
  }
}

/** @type {Kind["build"]} */
function buildSofa(add, size, color) {
  const [w, h, d] = size;
  const [arm, seat] = [0.17, Math.min(0.45, 0.55 * h)];
  addLegs(add, size, { top: 0.3 * seat, inset: 0.05, side: 0.05, color: WALNUT });
  add([0.02, w - 0.02], [0.26 * seat, 0.66 * seat], [0.02, d - 0.02], color, 0.025);
  add([0.02, w - 0.02], [0.26 * seat, 0.88 * h], [0, 0.16 * d], color, 0.04);
  for (const x of [[0, arm], [w - arm, w]]) add(x, [0.26 * seat, 0.74 * h], [0, d], color, 0.045);
  for (const x of sharesOf([arm, w - arm], 0.75)) {
    add(x, [0.64 * seat, seat], [0.16 * d, d], color, 0.05);
    add(x, [0.95 * seat, h], [0.13 * d, 0.36 * d], color, 0.07);
  }
}

/** @type {Kind["build"]} */
function buildTable(add, size, color) {
  const [w, h, d] = size;
  addLegs(add, size, { top: h - 0.03, inset: 0.05, side: 0.055, color });
  add([0.065, w - 0.065], [h - 0.1, h - 0.03], [0.065, d - 0.065], color);
  add([0, w], [h - 0.035, h], [0, d], color, 0.012);
}

/** @type {Kind["build"]} */
function buildChair(add, size, color) {
  const [w, h, d] = size;
  const seat = Math.min(0.46, 0.55 * h);
  addLegs(add, size, { top: seat - 0.04, inset: 0.01, side: 0.035, color: OAK });
  add([0, w], [seat - 0.06, seat], [0.02, d], color, 0.025);
  for (const x of [0.01, w - 0.045]) add([x, x + 0.035], [seat - 0.05, 0.97 * h], [0, 0.035], OAK);
  add([0, w], [0.74 * h, h], [0.025, 0.07], color, 0.02);
}

/** @type {Kind["build"]} */
function buildWardrobe(add, [w, h, d], color) {
  add([0.02, w - 0.02], [0, 0.07], [0.02, d - 0.07], STEEL);
  add([0, w], [0.06, h], [0, d - 0.045], color);
  add([0.01, w - 0.01], [0.08, h - 0.02], [d - 0.05, d - 0.04], STEEL);
  sharesOf([0, w], 0.5, 0.008).forEach((x, door) => {
    const handle = door % 2 ? x[0] + 0.035 : x[1] - 0.05;
    add(x, [0.065, h - 0.005], [d - 0.042, d - 0.022], color);
    add([handle, handle + 0.015], [0.44 * h, 0.56 * h], [d - 0.025, d], STEEL);
  });
}
