import { boundsOf, isTiled, vectorAt } from "../data/parts.js";
import {
  GLB_BINARY_CHUNK, GLB_JSON_CHUNK, GLB_MAGIC, GLTF_MODES, linearFromLevel,
} from "./gltf.js";

/**
 * @typedef {import("../data/parts.js").Part} Part
 * @typedef {{ name: string, parts: Part[], matrix: number[], isLit: boolean }} SceneNode
 */

// glTF names its constants by WebGL's numbers.
const GLTF_NUMBERS = {
  float: 5126, uint32: 5125, vertices: 34962, indices: 34963, repeat: 10497, clampToEdge: 33071,
};
const UNLIT_EXTENSION = "KHR_materials_unlit";

/**
 * A GLB file with a node for each thing.
 * @param {SceneNode[]} nodes
 */
export function writeGlb(nodes) {
  const writer = new GlbWriter();
  const roots = nodes.map(({ name, parts, matrix, isLit }) => {
    const primitives = parts.map((part) => writer.primitive(part, isLit));
    return writer.add("nodes", { name, matrix, mesh: writer.add("meshes", { name, primitives }) });
  });
  writer.add("scenes", { nodes: roots });
  return writer.finish();
}

class GlbWriter {
  constructor() {
    /** @type {Record<string, unknown[]>} */
    this.lists = {};
    /** @type {ArrayBufferView[]} */
    this.sections = [];
    this.byteLength = 0;
  }

  /**
   * Appends to one of the file's lists.
   * @param {string} list
   * @param {unknown} entry
   */
  add(list, entry) {
    this.lists[list] = this.lists[list] ?? [];
    return this.lists[list].push(entry) - 1;
  }

  /** @param {ArrayBufferView} data @param {number} [target] */
  bufferView(data, target) {
    const view = { buffer: 0, byteOffset: this.byteLength, byteLength: data.byteLength, target };
    const padding = new Uint8Array(-data.byteLength & 3);
    this.sections.push(data, padding);
    this.byteLength += data.byteLength + padding.length;
    return this.add("bufferViews", view);
  }

  /** @param {Float32Array | Uint32Array} values @param {number} columns */
  accessor(values, columns, extra = {}) {
    const isIndices = columns === 1;
    return this.add("accessors", {
      bufferView: this.bufferView(values, isIndices ? GLTF_NUMBERS.indices : GLTF_NUMBERS.vertices),
      componentType: isIndices ? GLTF_NUMBERS.uint32 : GLTF_NUMBERS.float,
      type: isIndices ? "SCALAR" : `VEC${columns}`, count: values.length / columns, ...extra,
    });
  }

  /** @param {Part} part @param {boolean} isLit */
  primitive(part, isLit) {
    const { positions, normals, colors, uvs, indices } = part;
    return {
      attributes: {
        POSITION: this.accessor(positions, 3, boundsOf([part])),
        NORMAL: normals && this.accessor(unitNormals(normals), 3),
        COLOR_0: colors && this.accessor(new Float32Array(colors).map(linearFromLevel), 3),
        TEXCOORD_0: uvs && this.accessor(uvs, 2),
      },
      indices: indices && this.accessor(indices, 1),
      mode: indices ? GLTF_MODES.triangles : GLTF_MODES.points,
      material: this.material(part, isLit),
    };
  }

  /**
   * Scanned colours already hold the room's light.
   * @param {Part} part
   * @param {boolean} isLit
   */
  material(part, isLit) {
    const { image, colors } = part;
    const isUnlit = !isLit && Boolean(image || colors);
    if (isUnlit) this.lists.extensionsUsed = [UNLIT_EXTENSION];
    const wrap = isTiled(part) ? GLTF_NUMBERS.repeat : GLTF_NUMBERS.clampToEdge;
    const index = image && this.add("textures", {
      sampler: this.add("samplers", { wrapS: wrap, wrapT: wrap }),
      source: this.add("images", {
        bufferView: this.bufferView(image.bytes), mimeType: image.type,
      }),
    });
    return this.add("materials", {
      pbrMetallicRoughness: { metallicFactor: 0, baseColorTexture: image && { index } },
      alphaMode: image?.hasHoles ? "MASK" : undefined, doubleSided: isLit,
      extensions: isUnlit ? { [UNLIT_EXTENSION]: {} } : undefined,
    });
  }

  finish() {
    const { byteLength } = this;
    const asset = { version: "2.0", generator: "Scanloom" };
    const json = new TextEncoder().encode(
      JSON.stringify({ asset, scene: 0, ...this.lists, buffers: [{ byteLength }] }));
    const padding = " ".repeat(-json.length & 3);
    const jsonLength = json.length + padding.length;
    return new Blob([
      new Uint32Array([GLB_MAGIC, 2, 28 + jsonLength + byteLength, jsonLength, GLB_JSON_CHUNK]),
      json, padding, new Uint32Array([byteLength, GLB_BINARY_CHUNK]), ...this.sections,
    ], { type: "model/gltf-binary" });
  }
}

/**
 * glTF demands unit length, so a normal without a direction points up.
 * @param {Float32Array} all
 */
function unitNormals(all) {
  const units = new Float32Array(all.length);
  for (let row = 0; row < all.length / 3; row++) {
    const normal = vectorAt(all, row);
    const length = Math.hypot(...normal);
    units.set(length > 0 ? normal.map((value) => value / length) : [0, 1, 0], 3 * row);
  }
  return units;
}
