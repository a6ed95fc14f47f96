import { columnsOf, distanceBetween, minus, plus, transform } from "../graphics/math.js";

const PATH_COLOR = [255, 194, 51];
const CAMERA_COLOR = [95, 180, 255];
/** Cameras are drawn this far apart, as a share of the scene's size. */
const CAMERA_GAP = 0.07;

/**
 * The camera's path with small cameras along it, as close-set points: WebGL has no wide lines.
 * @param {number[][]} poses
 * @param {number} span The size of the scene.
 * @returns {import("../data/parts.js").Part}
 */
export function pathPart(poses, span) {
  /** @type {number[][]} */
  const [positions, colors] = [[], []];
  /** @param {number[]} from @param {number[]} to @param {number[]} color */
  const addLine = (from, to, color) => {
    const steps = Math.min(Math.ceil((distanceBetween(from, to) / span) * 3000), 1000) + 1;
    for (let step = 0; step < steps; step++) {
      positions.push(...plus(from, minus(to, from), step / steps));
      colors.push(...color);
    }
  };
  let lastCamera = [Infinity, 0, 0];
  poses.forEach((pose, index) => {
    const eye = columnsOf(pose)[3];
    addLine(columnsOf(poses[Math.max(index - 1, 0)])[3], eye, PATH_COLOR);
    if (distanceBetween(lastCamera, eye) < CAMERA_GAP * span) return;
    lastCamera = eye;
    const corners = [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([x, y]) =>
      transform(pose, [0.009 * span * x, 0.007 * span * y, 0.014 * span]));
    corners.forEach((corner, side) => {
      addLine(eye, corner, CAMERA_COLOR);
      addLine(corner, corners[(side + 1) % 4], CAMERA_COLOR);
    });
  });
  return { positions: new Float32Array(positions), colors: new Uint8Array(colors) };
}
