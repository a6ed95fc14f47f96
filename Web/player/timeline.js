import { columnsOf } from "../graphics/math.js";

/** @typedef {import("../data/frames.js").StoredFrame} StoredFrame */

const USUAL_INTERVAL_SECONDS = 1 / 30;

/**
 * When each frame plays. A long pause is cut short.
 * @param {StoredFrame[]} frames
 */
export function playingTimes(frames) {
  const gaps = frames.map((frame, index) => frame.seconds - (frames[index - 1] ?? frame).seconds);
  const longest = Math.max(1, 2 * [...gaps].sort((a, b) => a - b)[gaps.length >> 1]);
  let seconds = -USUAL_INTERVAL_SECONDS;
  return gaps.map((gap) => (seconds += gap > 0 ? Math.min(gap, longest) : USUAL_INTERVAL_SECONDS));
}

/**
 * The frames up to `last` whose depth is taken, on the schedule of Swift's FrameRateLimiter.
 * @param {number[]} times
 * @param {number} last
 * @param {number} framesPerSecond
 */
export function depthSchedule(times, last, framesPerSecond) {
  const interval = 1 / framesPerSecond;
  let due = -Infinity;
  return [...Array(last + 1).keys()].filter((index) => {
    const seconds = times[index];
    if (seconds < due - 0.05 * interval) return false;
    due = (seconds < due + interval ? due : seconds) + interval;
    return true;
  });
}

/**
 * The frame whose photograph is shown: the latest that has one, or else the first; or -1.
 * @param {StoredFrame[]} frames
 * @param {number} index
 */
export function photographFor(frames, index) {
  for (let earlier = index; earlier >= 0; earlier--) if (frames[earlier].photograph) return earlier;
  return frames.findIndex((frame) => frame.photograph);
}

/**
 * The direction in the sensor's pictures (x right, y down) that was mostly down in the world.
 * A phone held upright stores its pictures on their side.
 * @param {StoredFrame[]} frames
 */
export function pictureDown(frames) {
  const [x, y] = [0, 1].map((axis) =>
    frames.reduce((sum, frame) => sum - columnsOf(frame.pose)[axis][1], 0));
  return Math.abs(x) > Math.abs(y) ? [Math.sign(x), 0] : [0, Math.sign(y) || 1];
}
