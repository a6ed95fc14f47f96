import { decodeImage } from "./blocks.js";

/**
 * Points or triangles that share one image.
 * @typedef {object} Part
 * @property {Float32Array} positions
 * @property {Float32Array} [normals]
 * @property {Uint8Array} [colors] Three sRGB levels a vertex, which multiply any image.
 * @property {Float32Array} [uvs]
 * @property {Uint32Array} [indices] A cloud has none.
 * @property {PartImage} [image]
 * @property {import("../room/dollsHouse.js").Section[]} [sections]
 *
 * @typedef {{ bytes: Uint8Array, type: string, bitmap: ImageBitmap | ImageData,
 *   hasHoles: boolean }} PartImage
 * @typedef {import("./blocks.js").Table} Table
 *
 * @typedef {object} StoredPart
 * @property {number[]} offset
 * @property {Table} positions
 * @property {Table} [normals]
 * @property {Table} [colors]
 * @property {Table} [uvs]
 * @property {Table} [indices]
 * @property {{ range: number[], type: string }} [image]
 *
 * What the program worked out about the scene. Angles are in radians.
 * @typedef {object} Layout
 * @property {number[]} min The box round all but stray points.
 * @property {number[]} max
 * @property {number[]} origin Added to every position.
 * @property {number} azimuth The best side to look from.
 * @property {number} elevation
 * @property {number} wallAzimuth
 * @property {number} floorY
 * @property {number} pointSpacing
 * @property {boolean} isOriented Whether front can be told from back.
 * @property {StoredCutaway} [cutaway] Only a room has one.
 *
 * @typedef {object} StoredCutaway
 * @property {Table} cells A bit for each direction from which the cell is cut away.
 * @property {number} width
 * @property {number} directions
 * @property {number[]} gridFromModel
 * @property {number} bottomY
 * @property {number} topY
 *
 * @typedef {object} StoredModel
 * @property {StoredPart[]} parts
 * @property {Layout} layout The scene's.
 * @property {string} name A piece's.
 * @property {import("../design/design.js").Box} [home] Where a piece stood in the scan.
 *
 * @typedef {import("./blocks.js").Block<StoredModel>} ModelBlock
 */

/** @param {ModelBlock} block @returns {Promise<Part[]>} */
export function unpackParts(block) {
  return Promise.all(block.description.parts.map(async (part) => ({
    positions: await block.table(part.positions, Float32Array, part.offset),
    normals: part.normals && (await block.table(part.normals, Float32Array)),
    colors: part.colors && (await block.table(part.colors, Uint8Array)),
    uvs: part.uvs && (await block.table(part.uvs, Float32Array)),
    indices: part.indices && (await block.table(part.indices, Uint32Array)),
    image: part.image && (await partImage(block.bytes(part.image.range), true)),
  })));
}

/** @param {Uint8Array} bytes @param {boolean} usesAlpha @returns {Promise<PartImage>} */
export async function partImage(bytes, usesAlpha) {
  const type = bytes[0] === 0xff ? "image/jpeg" : "image/png";
  const hasHoles = usesAlpha && type === "image/png";
  return { bytes, type, hasHoles, bitmap: await decodeImage(bytes) };
}

/** @param {Float32Array} values @param {number} row */
export function vectorAt(values, row) {
  return [values[3 * row], values[3 * row + 1], values[3 * row + 2]];
}

/**
 * The corners of the triangles that fill a convex polygon.
 * @param {number[]} corners
 */
export function fanTriangles(corners) {
  return corners.slice(2).flatMap((corner, index) => [corners[0], corners[index + 1], corner]);
}

/** @param {Part[]} parts */
export function boundsOf(parts) {
  const [min, max] = [Array(3).fill(Infinity), Array(3).fill(-Infinity)];
  for (const { positions } of parts) {
    for (let index = 0; index < positions.length; index++) {
      min[index % 3] = Math.min(min[index % 3], positions[index]);
      max[index % 3] = Math.max(max[index % 3], positions[index]);
    }
  }
  return /** @type {{ min: number[], max: number[] }} */ ({ min, max });
}

/**
 * Whether the coordinates repeat the image, which an atlas's never do.
 * @param {Part} part
 */
export function isTiled({ uvs }) {
  return uvs?.some((value) => value < -0.001 || value > 1.001) ?? false;
}

/**
 * "1,200 triangles" or "5 points".
 * @param {Part[]} parts
 */
export function describeParts(parts) {
  const count = parts.reduce((sum, part) => sum + (part.indices ?? part.positions).length / 3, 0);
  return counting(count, parts[0].indices ? "triangle" : "point");
}

/** @param {number} count @param {string} noun */
export function counting(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
