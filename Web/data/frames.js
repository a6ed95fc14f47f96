import { decodeImage } from "./blocks.js";

/**
 * @typedef {object} StoredFrame
 * @property {number} number
 * @property {number} seconds
 * @property {number} width Of the depth.
 * @property {number} height
 * @property {number[]} lens fx, fy, cx and cy.
 * @property {number[]} pose World from camera.
 * @property {import("./blocks.js").Table} depth
 * @property {import("./blocks.js").Table} [confidence]
 * @property {number[]} [photograph]
 *
 * @typedef {import("./blocks.js").Block<StoredFrame>} FrameBlock
 * @typedef {{ camera: StoredFrame, meters: Float32Array, levels: Uint8Array }} Depth
 */

const HIGH_CONFIDENCE = 2;

/** @param {FrameBlock} block @returns {Promise<Depth>} */
export async function unpackDepth(block) {
  const camera = block.description;
  const meters = await block.table(camera.depth, Float32Array);
  const levels = camera.confidence
    ? await block.table(camera.confidence, Uint8Array)
    : new Uint8Array(meters.length).fill(HIGH_CONFIDENCE);
  return { camera, meters, levels };
}

/** @param {FrameBlock} block */
export async function unpackPhotograph(block) {
  const range = block.description.photograph;
  return range && decodeImage(block.bytes(range));
}
