import { fanTriangles } from "../data/parts.js";

/**
 * @typedef {{ name: string, type: string, countType?: string }} PlyProperty
 * @typedef {{ name: string, count: number, properties: PlyProperty[] }} PlyElement
 */

/** The older names of the types. */
const PLY_TYPES = new Map(Object.entries({
  char: "int8", uchar: "uint8", short: "int16", ushort: "uint16", int: "int32", uint: "uint32",
  float: "float32", double: "float64",
}));

/**
 * A PLY file's points or faces, with any vertex colours.
 * @param {Uint8Array} bytes
 * @returns {import("../data/parts.js").Part[]}
 */
export function readPly(bytes) {
  const start = new TextDecoder("latin1").decode(bytes.subarray(0, 65536));
  const header = /^ply[^]*?\bend_header[ \t]*\r?\n/.exec(start)?.[0];
  if (!header) throw new RangeError("no header");
  const next = plyNumbers(bytes.subarray(header.length), header);
  /** @type {number[][]} */
  const [positions, colors, indices] = [[], [], []];
  for (const { name, count, properties } of plyElements(header)) {
    const colorScale = properties.find((p) => p.name === "red")?.type.startsWith("f") ? 255 : 1;
    for (let row = 0; row < count && properties.length > 0; row++) {
      /** @type {Record<string, number[]>} */
      const values = {};
      for (const { name, type, countType } of properties) {
        values[name] = [];
        for (let left = countType ? next(countType) : 1; left > 0; left--) {
          values[name].push(next(type));
        }
      }
      const { x, y, z, red, green, blue } = values;
      if (name === "vertex") positions.push(x[0], y[0], z[0]);
      if (name === "vertex" && red) colors.push(...[red, green, blue].map(([v]) => v * colorScale));
      if (name !== "face") continue;
      indices.push(...fanTriangles(values.vertex_indices ?? values.vertex_index));
    }
  }
  return [{
    positions: new Float32Array(positions),
    colors: colors.length > 0 ? new Uint8Array(colors) : undefined,
    indices: indices.length > 0 ? new Uint32Array(indices) : undefined,
  }];
}

/** @param {string} header */
function plyElements(header) {
  /** @type {PlyElement[]} */
  const found = [];
  for (const line of header.split("\n")) {
    const [keyword, ...words] = line.trim().split(/\s+/);
    if (keyword === "element") found.push({ name: words[0], count: +words[1], properties: [] });
    if (keyword !== "property") continue;
    const [name, type, countType] = words.reverse();
    found[found.length - 1].properties.push({ name, type: PLY_TYPES.get(type) ?? type, countType });
  }
  return found;
}

/**
 * Returns a function that reads the next number, and throws past the end.
 * @param {Uint8Array} body
 * @param {string} header
 * @returns {(type: string) => number}
 */
function plyNumbers(body, header) {
  let at = 0;
  if (/^format\s+ascii/m.test(header)) {
    const words = new TextDecoder().decode(body).trim().split(/\s+/);
    return () => {
      if (at >= words.length) throw new Error("it is cut short");
      return Number(words[at++]);
    };
  }
  const view = new DataView(body.buffer, body.byteOffset);
  const isLittleEndian = /^format\s+binary_little/m.test(header);
  return (name) => {
    const type = PLY_TYPES.get(name) ?? name;
    const size = Number(type.replace(/\D+/, "")) / 8;
    const reader = Reflect.get(view, `get${type[0].toUpperCase()}${type.slice(1)}`);
    at += size;
    return reader.call(view, at - size, isLittleEndian);
  };
}
