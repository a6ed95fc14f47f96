import { fanTriangles } from "../data/parts.js";
import { readGltf } from "./gltfReader.js";
import { readPly } from "./plyReader.js";

/** @typedef {import("../data/parts.js").Part} Part */
/** @typedef {Map<string, Uint8Array>} Companions */
/** @typedef {(bytes: Uint8Array, companions: Companions) => Part[] | Promise<Part[]>} Reader */

/** @type {Map<string, Reader>} */
const READERS = new Map(
  Object.entries({ glb: readGltf, gltf: readGltf, obj: readObj, ply: readPly, stl: readStl }));

/**
 * Sorts files into models and the buffers, images and materials that belong to them.
 * @param {File[]} files
 */
export function sortFiles(files) {
  const companions = files.filter((file) => /\.(bin|png|jpe?g|mtl)$/i.test(file.name));
  const models = files.filter((file) => !companions.includes(file));
  return { models: models.length > 0 ? models : files, companions };
}

/**
 * Reads a file that the user gave. An error's message says what is wrong.
 * @param {File} file
 * @param {File[]} companions
 */
export async function readModelFile(file, companions) {
  const extension = file.name.slice(file.name.lastIndexOf(".") + 1).toLowerCase();
  const reader = READERS.get(extension);
  if (!reader) {
    throw new Error("the page reads GLB, glTF, OBJ, PLY and STL; scanloom convert makes them");
  }
  const damaged = new Error(`it is damaged, or not in ${extension.toUpperCase()} format`);
  let parts;
  try {
    const others = new Map();
    for (const other of companions) others.set(other.name, await bytesOf(other));
    parts = await reader(await bytesOf(file), others);
  } catch (error) {
    // The readers' own errors are plain; the others come from reading what is not there.
    throw error instanceof Error && error.constructor === Error ? error : damaged;
  }
  parts = parts.filter((part) => (part.indices ?? part.positions).length > 0);
  if (parts.length === 0) throw new Error("it holds no shapes");
  if (!parts.every(isSound)) throw damaged;
  return parts;
}

/** @param {File} file */
async function bytesOf(file) {
  return new Uint8Array(await file.arrayBuffer());
}

/** @param {Part} part */
function isSound({ positions, normals, uvs, indices }) {
  const count = positions.length / 3;
  return count > 0 && positions.every(Number.isFinite) && !indices?.some((index) => index >= count)
    && (!normals || normals.length === 3 * count) && (!uvs || uvs.length === 2 * count);
}

/**
 * The shape alone: materials are in other files.
 * @param {Uint8Array} bytes
 * @returns {Part[]}
 */
function readObj(bytes) {
  /** @type {number[][]} */
  const [positions, indices] = [[], []];
  for (const line of new TextDecoder().decode(bytes).split(/[\r\n]+/)) {
    const [keyword, ...words] = line.split("#")[0].trim().split(/\s+/);
    if (keyword === "v") positions.push(Number(words[0]), Number(words[1]), Number(words[2]));
    if (keyword !== "f") continue;
    const corners = words.map((word) => parseInt(word, 10) || 0)
      .map((number) => (number < 0 ? positions.length / 3 + number : number - 1));
    indices.push(...fanTriangles(corners));
  }
  return [{ positions: new Float32Array(positions), indices: new Uint32Array(indices) }];
}

/** @param {Uint8Array} bytes @returns {Part[]} */
function readStl(bytes) {
  const view = new DataView(bytes.buffer);
  const count = view.getUint32(80, true);
  const words = () =>
    [...new TextDecoder().decode(bytes).matchAll(/vertex\s+(\S+)\s+(\S+)\s+(\S+)/gi)];
  // The letters of a text file, read as a count, promise far more than the file holds.
  const positions = bytes.length >= 84 + 50 * count
    ? new Float32Array(9 * count).map((_, index) =>
      view.getFloat32(96 + 50 * Math.floor(index / 9) + 4 * (index % 9), true))
    : new Float32Array(words().flatMap((match) => match.slice(1).map(Number)));
  const indices = new Uint32Array(3 * Math.floor(positions.length / 9)).map((_, index) => index);
  return [{ positions, indices }];
}
