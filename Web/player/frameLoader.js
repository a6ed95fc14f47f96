import { unpackDepth, unpackPhotograph } from "../data/frames.js";
import { MEMORY_FRAMES, smoothDepth } from "./smoother.js";

/** Unpacks frames as they are shown, and remembers what smoothing needs. */
export class FrameLoader {
  /** @param {import("../data/frames.js").FrameBlock[]} blocks */
  constructor(blocks) {
    this.blocks = blocks;
    /** @type {{ index: number, depth: import("./smoother.js").SmoothedDepth } | null} */
    this.smoothed = null;
  }

  /** @param {number} index Or -1 for none. */
  async photograph(index) {
    const block = this.blocks[index];
    const bitmap = block && (await unpackPhotograph(block));
    return bitmap ? { camera: block.description, bitmap } : null;
  }

  /**
   * The last depth of a schedule. After a jump, smoothing starts afresh a few frames earlier.
   * @param {number[]} schedule
   * @param {boolean} smooths
   */
  async depth(schedule, smooths) {
    const recent = schedule.slice(-MEMORY_FRAMES);
    const last = recent[recent.length - 1];
    const known = recent.indexOf(this.smoothed?.index ?? -1);
    if (known < 0) this.smoothed = null;
    for (const index of smooths ? recent.slice(known + 1) : []) {
      const depth = await unpackDepth(this.blocks[index]);
      this.smoothed = { index, depth: smoothDepth(depth, this.smoothed?.depth ?? null) };
    }
    return (smooths && this.smoothed?.depth) || unpackDepth(this.blocks[last]);
  }
}
