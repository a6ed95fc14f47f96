import { decodeBase64 } from "../data/blocks.js";
import { fanTriangles } from "../data/parts.js";
import { areaVector, clamp, clipPolygon, meanOf, plus } from "../graphics/math.js";
import { offWall } from "./building.js";
import { faceTriangles } from "./dollsHouse.js";

/**
 * @typedef {import("../data/parts.js").Part} Part
 * @typedef {import("./building.js").Wall} Wall
 * @typedef {ReturnType<typeof faceTriangles>} FaceTriangles
 */

const COAT_METERS = 0.003;
const LIGHT_CELL_METERS = 0.3;
/** How much of the scanned wall's light and shade shows in the paint, and within what range. */
const LIGHT = { contrast: 0.14, usual: 0.97, least: 0.84 };
/** Shade on side walls and along edges keeps the corners of a room that is all one colour. */
const SHADE = { side: 0.09, edge: 0.07, edgeMeters: 0.25 };
const THUMBNAIL_PIXELS = 512;

/** @type {WeakMap<object, Uint8ClampedArray>} */
const thumbnails = new WeakMap();

/**
 * A coat over a wall's face, around its doors and windows. Its grey image holds the room's light,
 * and is to be multiplied by the paint.
 * @param {Part[]} parts
 * @param {Wall} wall
 * @param {number} azimuth The direction of the walls that get the most light.
 * @returns {Part | null}
 */
export function coatOf(parts, wall, azimuth) {
  const triangles = faceTriangles(parts, wall);
  const patches = wall.openings.reduce(
    (polygons, opening) => polygons.flatMap((polygon) => around(opening, polygon)),
    triangles.map(({ corners }) => corners));
  if (patches.length === 0) return null;
  let count = 0;
  const indices = patches.flatMap((patch) => fanTriangles(patch.map(() => count++)));
  const corners = patches.flat();
  const lifted = corners.flatMap((corner) => offWall(wall, plus(corner, [0, 0, COAT_METERS])));
  const uvs = corners.flatMap(([along, up]) => [along / wall.length, up / wall.height]);
  return {
    positions: new Float32Array(lifted), uvs: new Float32Array(uvs).map((uv) => clamp(uv, 0, 1)),
    indices: new Uint32Array(indices), image: lightImage(triangles, wall, azimuth),
  };
}

/**
 * What is left of a convex polygon outside an opening.
 * @param {import("./building.js").Opening} opening
 * @param {number[][]} polygon
 */
function around({ from, to, bottom, top }, polygon) {
  return [[0, from, 1], [0, to, -1], [1, bottom, 1], [1, top, -1]].map(([axis, edge, way]) => {
    const outside = clipPolygon(polygon, (corner) => way * (edge - corner[axis]));
    polygon = clipPolygon(polygon, (corner) => way * (corner[axis] - edge));
    return outside;
  }).filter((patch) => Math.hypot(...areaVector(patch)) > 1e-8);
}

/**
 * The wall's brightness, so blurred that its old pattern is gone.
 * @param {FaceTriangles} triangles
 * @param {Wall} wall
 * @param {number} azimuth
 * @returns {import("../data/parts.js").PartImage}
 */
function lightImage(triangles, wall, azimuth) {
  const [width, height] = [wall.length, wall.height].map((meters) =>
    Math.ceil((2 * meters) / LIGHT_CELL_METERS) || 1);
  const samples = lightSamples(triangles);
  const usual = samples.reduce((sum, { level, area }) => sum + level * area, 0)
    / samples.reduce((sum, { area }) => sum + area, 0);
  const picture = new ImageData(width, height);
  const turn = Math.atan2(wall.normal[0], wall.normal[2]) - azimuth;
  for (let cell = 0; cell < width * height; cell++) {
    const along = (((cell % width) + 0.5) / width) * wall.length;
    const up = ((Math.floor(cell / width) + 0.5) / height) * wall.height;
    let [sum, weights] = [1e-4 * usual, 1e-4];
    for (const { place, level, area } of samples) {
      const weight = area * Math.exp(-((place[0] - along) ** 2) - (place[1] - up) ** 2);
      [sum, weights] = [sum + weight * level, weights + weight];
    }
    const light = LIGHT.usual * (sum / weights / usual || 1) ** LIGHT.contrast;
    const shade = [along, wall.length - along, up, wall.height - up].reduce(
      (sum, meters) => sum + SHADE.edge * Math.exp(-meters / SHADE.edgeMeters),
      SHADE.side * Math.sin(turn) ** 2);
    const level = 255 * clamp(light, LIGHT.least, 1) * (1 - shade);
    picture.data.set([level, level, level, 255], 4 * cell);
  }
  const context = scratchCanvas(width, height);
  context.putImageData(picture, 0, 0);
  const bytes = decodeBase64(context.canvas.toDataURL().split(",")[1]);
  return { bytes, type: "image/png", bitmap: picture, hasHoles: false };
}

/**
 * Places all over the triangles, with the brightness there and the area that each stands for.
 * @param {FaceTriangles} triangles
 */
function lightSamples(triangles) {
  return triangles.flatMap(({ part, rows, corners }) => {
    const area = Math.hypot(...areaVector(corners));
    const count = Math.ceil(area / LIGHT_CELL_METERS ** 2);
    return Array.from({ length: count }, (_, index) => {
      const [reach, share] = [Math.sqrt((index + 0.5) / count), (0.618 * index + 0.5) % 1];
      const weights = [1 - reach, reach * share, reach * (1 - share)];
      const blend = (/** @type {number[][]} */ values) =>
        values.reduce((sum, value, at) => plus(sum, value, weights[at]), [0, 0, 0]);
      const { uvs, image, colors } = part;
      const color = image && uvs
        ? texelAt(image, blend(rows.map((row) => [uvs[2 * row], uvs[2 * row + 1], 0])))
        : meanOf(rows.map((row) => [0, 1, 2].map((at) => colors?.[3 * row + at] ?? 255)));
      return { place: blend(corners), level: color[0] + color[1] + color[2], area: area / count };
    });
  });
}

/** @param {import("../data/parts.js").PartImage} image @param {number[]} uv */
function texelAt(image, uv) {
  const side = THUMBNAIL_PIXELS;
  let pixels = thumbnails.get(image);
  if (!pixels) {
    const context = scratchCanvas(side, side);
    context.drawImage(/** @type {ImageBitmap} */ (image.bitmap), 0, 0, side, side);
    pixels = context.getImageData(0, 0, side, side).data;
    thumbnails.set(image, pixels);
  }
  const [x, y] = uv.map((share) => clamp(Math.floor(share * side), 0, side - 1));
  return pixels.subarray(4 * (y * side + x));
}

/** @param {number} width @param {number} height */
export function scratchCanvas(width, height) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  return /** @type {CanvasRenderingContext2D} */ (
    canvas.getContext("2d", { willReadFrequently: true }));
}

/**
 * The levels of a colour such as "#ff8000".
 * @param {string} color
 */
export function levelsOf(color) {
  return [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
}
