import { decodeBase64 } from "../data/blocks.js";
import { GLB_MAGIC } from "./gltf.js";

/** Bytes, the DataView's reader, and the value that stands for one. */
const COMPONENTS = /** @type {const} */ ({
  5120: [1, "getInt8", 127], 5121: [1, "getUint8", 255], 5122: [2, "getInt16", 32767],
  5123: [2, "getUint16", 65535], 5125: [4, "getUint32", 1], 5126: [4, "getFloat32", 1],
});
const COMPRESSIONS = /draco|meshopt|basisu|webp|avif/;
const MAX_ACCESSOR_ROWS = 3e7;

/** A GLB or glTF file's JSON, and the bytes and numbers that it points to. */
export class GltfDocument {
  /**
   * @param {Uint8Array} bytes
   * @param {Map<string, Uint8Array>} companions The files that came with it, by name.
   */
  constructor(bytes, companions) {
    this.companions = companions;
    const view = new DataView(bytes.buffer);
    const isBinary = view.getUint32(0, true) === GLB_MAGIC;
    if (isBinary && view.getUint32(8, true) > bytes.length) throw new Error("it is cut short");
    const jsonEnd = isBinary ? 20 + view.getUint32(12, true) : bytes.length;
    this.json = JSON.parse(new TextDecoder().decode(bytes.subarray(isBinary ? 20 : 0, jsonEnd)));
    /** @type {string[]} */
    const required = this.json.extensionsRequired ?? [];
    const compression = required.find((name) => COMPRESSIONS.test(name));
    if (compression) throw new Error(`it is compressed with ${compression}`);
    /** @type {Uint8Array[]} */
    this.buffers = (this.json.buffers ?? []).map((/** @type {{ uri?: string }} */ { uri }) =>
      uri === undefined ? bytes.subarray(jsonEnd + 8) : this.linkedBytes(uri));
  }

  /** @param {number} index */
  viewBytes(index) {
    const { buffer, byteOffset = 0, byteLength } = this.json.bufferViews[index];
    return this.buffers[buffer].subarray(byteOffset, byteOffset + byteLength);
  }

  /** @param {number} index */
  imageBytes(index) {
    const { uri, bufferView } = this.json.images[index];
    return uri === undefined ? this.viewBytes(bufferView) : this.linkedBytes(uri);
  }

  /**
   * The first `columns` numbers of each row.
   * @param {number} index
   * @param {number} columns
   */
  numbers(index, columns) {
    const accessor = this.json.accessors[index];
    const values = this.rows(accessor, columns);
    const { sparse } = accessor;
    if (!sparse) return values;
    const { count } = sparse;
    const changes = this.rows({ ...accessor, byteOffset: 0, ...sparse.values, count }, columns);
    this.rows({ type: "SCALAR", ...sparse.indices, count }, 1).forEach((row, change) =>
      values.set(changes.subarray(change * columns, (change + 1) * columns), row * columns));
    return values;
  }

  /**
   * @param {{ bufferView?: number, byteOffset?: number, componentType: keyof typeof COMPONENTS,
   *   type: string, count: number, normalized?: boolean }} accessor
   * @param {number} columns
   */
  rows({ bufferView, byteOffset = 0, componentType, type, count, normalized }, columns) {
    if (count > MAX_ACCESSOR_ROWS) throw new Error("it is too large");
    const values = new Float64Array(count * columns);
    if (bufferView === undefined) return values;
    const [size, reader, one] = COMPONENTS[componentType];
    const stride = this.json.bufferViews[bufferView].byteStride ?? size * (Number(type[3]) || 1);
    const bytes = this.viewBytes(bufferView);
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    return values.map((_, index) => {
      const at = byteOffset + Math.floor(index / columns) * stride + (index % columns) * size;
      return view[reader](at, true) / (normalized ? one : 1);
    });
  }

  /** @param {string} uri */
  linkedBytes(uri) {
    if (uri.startsWith("data:")) return decodeBase64(uri.slice(uri.indexOf(",") + 1));
    const name = decodeURIComponent(uri.slice(uri.lastIndexOf("/") + 1));
    const bytes = this.companions.get(name);
    if (!bytes) throw new Error(`it needs another file, ${name}; drop them together`);
    return bytes;
  }
}
