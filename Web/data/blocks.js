// Reads what PageBlock.swift writes.
import { elements } from "../ui/controls.js";

/** @typedef {{ range: number[], rows: number, columns: number, step: number }} Table */

/**
 * A description, and the bytes that it points to.
 * @template Description
 */
export class Block {
  /** @param {HTMLElement} script */
  constructor(script) {
    const text = script.textContent ?? "";
    const lineEnd = text.indexOf("\n");
    /** @type {Description} */
    this.description = JSON.parse(text.slice(0, lineEnd));
    this.base64 = text.slice(lineEnd + 1);
    script.remove();
  }

  /** @param {number[]} range */
  bytes([start, end]) {
    const digits = this.base64.slice(4 * Math.floor(start / 3), 4 * Math.ceil(end / 3));
    return decodeBase64(digits).subarray(start % 3, (start % 3) + end - start);
  }

  /**
   * Unpacks a table, row after row.
   * @template {Float32Array | Uint32Array | Uint8Array} Values
   * @param {Table} table
   * @param {new (length: number) => Values} Type
   * @param {number[]} offset Added to each row.
   */
  async table({ range, rows, columns, step }, Type, offset = []) {
    const inflater = new (Reflect.get(window, "DecompressionStream"))("deflate");
    const stream = new Response(this.bytes(range)).body?.pipeThrough(inflater);
    const packed = new Uint8Array(await new Response(stream).arrayBuffer());
    const values = new Type(rows * columns);
    for (let column = 0, at = 0; column < columns; column++) {
      const base = offset[column] ?? 0;
      for (let index = column, whole = 0; index < values.length; index += columns) {
        let code = 0;
        for (let shift = 0, byte = 128; byte > 127; shift += 7) {
          byte = packed[at++];
          code |= (byte & 127) << shift;
        }
        whole += (code >>> 1) ^ -(code & 1);
        values[index] = whole * step + base;
      }
    }
    return values;
  }
}

/**
 * Takes the blocks of one kind out of the page.
 * @param {string} kind
 * @returns {Block<any>[]}
 */
export function takeBlocks(kind) {
  return elements(`script.${kind}`).map((script) => new Block(script));
}

/** @param {string} digits */
export function decodeBase64(digits) {
  const text = atob(digits);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

/**
 * Decodes a PNG or JPEG to the levels that it stores.
 * @param {Uint8Array} bytes
 */
export function decodeImage(bytes) {
  return createImageBitmap(new Blob([bytes]), {
    premultiplyAlpha: "none",
    colorSpaceConversion: "none",
  });
}
