import { partImage } from "../data/parts.js";
import {
  columnsOf, cross, dot, fromAxes, IDENTITY, multiply, plus, transform,
} from "../graphics/math.js";
import { GLTF_MODES, levelFromLinear } from "./gltf.js";
import { GltfDocument } from "./gltfDocument.js";

/**
 * @typedef {import("../data/parts.js").Part} Part
 * @typedef {{ attributes: Record<string, number>, indices?: number, mode?: number,
 *   material?: number }} Primitive
 */

/**
 * The default scene's points and triangles, with their base colours.
 * @param {Uint8Array} bytes
 * @param {Map<string, Uint8Array>} companions
 */
export async function readGltf(bytes, companions) {
  const file = new GltfDocument(bytes, companions);
  const { nodes, meshes, scenes, scene = 0 } = file.json;
  /** @type {Promise<Part>[]} */
  const parts = [];
  const visited = new Set();
  /** @param {number} index @param {number[]} worldFromParent */
  const visit = (index, worldFromParent) => {
    if (visited.has(index)) return;
    visited.add(index);
    const matrix = multiply(worldFromParent, nodeMatrix(nodes[index]));
    for (const primitive of meshes?.[nodes[index].mesh]?.primitives ?? []) {
      const isLines = !Object.values(GLTF_MODES).includes(primitive.mode ?? GLTF_MODES.triangles);
      if (!isLines) parts.push(readPrimitive(file, primitive, matrix));
    }
    for (const child of nodes[index].children ?? []) visit(child, matrix);
  };
  for (const root of scenes?.[scene]?.nodes ?? []) visit(root, IDENTITY);
  return Promise.all(parts);
}

/** @param {Record<string, number[] | undefined>} node */
function nodeMatrix({ matrix, translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale }) {
  const axes = columnsOf(IDENTITY).slice(0, 3).map((axis, index) => {
    const twist = cross(rotation, axis);
    const turned = plus(plus(axis, twist, 2 * rotation[3]), cross(rotation, twist), 2);
    return turned.map((value) => value * (scale?.[index] ?? 1));
  });
  return matrix ?? fromAxes(axes, translation);
}

/**
 * @param {GltfDocument} file
 * @param {Primitive} primitive
 * @param {number[]} matrix
 * @returns {Promise<Part>}
 */
async function readPrimitive(file, primitive, matrix) {
  const read = (/** @type {string} */ name, /** @type {number} */ columns) =>
    name in primitive.attributes ? file.numbers(primitive.attributes[name], columns) : undefined;
  const material = file.json.materials?.[primitive.material ?? -1] ?? {};
  const { baseColorFactor, baseColorTexture } = material.pbrMetallicRoughness ?? {};
  const source = file.json.textures?.[baseColorTexture?.index]?.source;
  const uvSet = baseColorTexture?.texCoord ?? 0;
  const uvs = source === undefined ? undefined : read(`TEXCOORD_${uvSet}`, 2);
  const positions = file.numbers(primitive.attributes.POSITION, 3);
  const [normals, colors] = [read("NORMAL", 3), read("COLOR_0", 3)];
  // Normals follow the cofactors, which a mirror turns round, as it does the triangles.
  const [x, y, z] = columnsOf(matrix);
  const side = Math.sign(dot(cross(x, y), z));
  const cofactors = [cross(y, z), cross(z, x), cross(x, y)].map((v) => plus([0, 0, 0], v, side));
  const usesAlpha = (material.alphaMode ?? "OPAQUE") !== "OPAQUE";
  return {
    positions: moved(positions, matrix),
    normals: normals && moved(normals, fromAxes(cofactors, [0, 0, 0])),
    colors: (colors || baseColorFactor) && Uint8Array.from(positions, (_, index) =>
      levelFromLinear((colors?.[index] ?? 1) * (baseColorFactor?.[index % 3] ?? 1))),
    uvs: uvs && new Float32Array(uvs),
    indices: readTriangles(file, primitive, positions.length / 3, side < 0),
    image: uvs && (await partImage(file.imageBytes(source), usesAlpha)),
  };
}

/** @param {Float64Array} rows @param {number[]} matrix */
function moved(rows, matrix) {
  const result = new Float32Array(rows.length);
  for (let at = 0; at < rows.length; at += 3) {
    result.set(transform(matrix, [rows[at], rows[at + 1], rows[at + 2]]).slice(0, 3), at);
  }
  return result;
}

/**
 * @param {GltfDocument} file
 * @param {Primitive} primitive
 * @param {number} vertexCount
 * @param {boolean} isMirrored
 */
function readTriangles(file, { indices, mode = GLTF_MODES.triangles }, vertexCount, isMirrored) {
  if (mode === GLTF_MODES.points) return undefined;
  const order = indices === undefined ? [...Array(vertexCount).keys()] : file.numbers(indices, 1);
  const count = mode === GLTF_MODES.triangles ? Math.floor(order.length / 3) : order.length - 2;
  return new Uint32Array(3 * count).map((_, index) => {
    const face = Math.floor(index / 3);
    const isReversed = isMirrored !== (mode === GLTF_MODES.strip && face % 2 === 1);
    const corner = isReversed ? 2 - (index % 3) : index % 3;
    if (mode === GLTF_MODES.triangles) return order[3 * face + corner];
    return order[mode === GLTF_MODES.fan && corner === 0 ? 0 : face + corner];
  });
}
