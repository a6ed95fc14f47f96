import { invertPose, multiply } from "../graphics/math.js";

/**
 * @typedef {import("../data/frames.js").Depth} Depth
 * @typedef {Depth & { weights: Float32Array, ages: Uint8Array }} SmoothedDepth
 */

/** The past counts for at most this many readings, and fills a hole for as many frames. */
export const MEMORY_FRAMES = 5;

/**
 * Two depths further apart than this are of different surfaces.
 * @param {number} meters
 */
function toleranceAt(meters) {
  return 0.01 + 0.02 * meters;
}

/**
 * Averages each reading with the previous result where the two agree, and fills holes from it, as
 * Swift's DepthSmoother does.
 * @param {Depth} depth
 * @param {SmoothedDepth | null} past
 * @returns {SmoothedDepth}
 */
export function smoothDepth({ camera, meters: readings, levels: rawLevels }, past) {
  const [meters, levels] = [readings.slice(), rawLevels.slice()];
  // Each level of confidence counts double the one below.
  const weights = readings.map((reading, index) => (reading > 0 ? (1 << levels[index]) / 4 : 0));
  const result = { camera, meters, levels, weights, ages: new Uint8Array(meters.length) };
  if (!past) return result;
  reproject(result, past, (index, x, y, z) => {
    const earlier = depthAround(past, x, y);
    const misfit = (earlier - z) / toleranceAt(z);
    if (!(Math.abs(misfit) < 1)) return;
    const nearest = Math.round(y) * past.camera.width + Math.round(x);
    const weight = Math.min(past.weights[nearest] * (1 - misfit * misfit), MEMORY_FRAMES);
    weights[index] += weight;
    meters[index] += ((earlier - z) * weight) / weights[index];
  });
  reproject(past, result, (source, x, y, z) => {
    const index = Math.round(y) * camera.width + Math.round(x);
    const isHidden = meters[index] > 0 && meters[index] < z;
    if (readings[index] > 0 || isHidden || past.ages[source] >= MEMORY_FRAMES) return;
    [meters[index], levels[index], weights[index]] = [z, 0, past.weights[source]];
    result.ages[index] = past.ages[source] + 1;
  });
  return result;
}

/**
 * Visits each reading that the other camera sees, with its pixel and depth there.
 * @param {Depth} from
 * @param {Depth} to
 * @param {(index: number, x: number, y: number, z: number) => void} visit
 */
function reproject({ camera, meters }, { camera: other }, visit) {
  const m = multiply(invertPose(other.pose), camera.pose);
  const [[fx, fy, cx, cy], [gx, gy, hx, hy]] = [camera.lens, other.lens];
  for (let index = 0; index < meters.length; index++) {
    const depth = meters[index];
    const right = (((index % camera.width) - cx) / fx) * depth;
    const down = ((Math.floor(index / camera.width) - cy) / fy) * depth;
    const z = m[2] * right + m[6] * down + m[10] * depth + m[14];
    const x = ((m[0] * right + m[4] * down + m[8] * depth + m[12]) / z) * gx + hx;
    const y = ((m[1] * right + m[5] * down + m[9] * depth + m[13]) / z) * gy + hy;
    const isInside = x >= 0 && y >= 0 && x < other.width - 1 && y < other.height - 1;
    if (depth > 0 && z > 0 && isInside) visit(index, x, y, z);
  }
}

/**
 * Bilinear within a surface, and the nearest reading at its edge.
 * @param {Depth} depth
 * @param {number} x
 * @param {number} y
 */
function depthAround({ camera: { width }, meters }, x, y) {
  const at = Math.floor(y) * width + Math.floor(x);
  const a = meters[at], b = meters[at + 1], c = meters[at + width], d = meters[at + width + 1];
  const nearest = meters[Math.round(y) * width + Math.round(x)];
  if (Math.max(a, b, c, d) - Math.min(a, b, c, d) > 2 * toleranceAt(nearest)) return nearest;
  const upper = a + (b - a) * (x % 1);
  return upper + (c + (d - c) * (x % 1) - upper) * (y % 1);
}
