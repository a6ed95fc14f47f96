import { OrbitCamera } from "../graphics/camera.js";
import { cheapest, clamp, midpoint } from "../graphics/math.js";
import { choice, choose, element, input, isNarrow, mayMove } from "../ui/controls.js";
import { sheetName } from "../ui/sheets.js";
import { Walker } from "../walk/walker.js";

/**
 * A view and its camera, as plain data.
 * @typedef {object} Outlook
 * @property {string} view
 * @property {number} storey
 * @property {number} aspect Of the window in which it was taken.
 * @property {any} [camera] None where the view is as it starts.
 */

const GLIDE_SECONDS = 0.5;
const ORBIT_FOCAL = 2.6;
/** From where a room is seen: on an upright screen more steeply, which makes it taller. */
const ROOM_ANGLES = {
  wide: { elevation: 0.62, slant: 0.45 }, upright: { elevation: 0.95, slant: 0.2 },
};
/**
 * In pixels, at the sides, the top and the bottom. The controls float over a wide picture, and
 * stand beside a narrow one.
 */
const MARGINS = { wide: [24, 68, 100], narrow: [8, 12, 40], forLengths: 24, forSheet: 320 };
const NO_MARGINS = { left: 0, right: 0, top: 0, bottom: 0 };

/** The camera of each view. The top view and the plan share one. */
export class Cameras {
  /**
   * @param {import("./scene.js").Scene} scene
   * @param {import("../design/design.js").Design} design
   * @param {import("../walk/ground.js").Ground} ground
   */
  constructor(scene, design, ground) {
    this.scene = scene;
    this.design = design;
    this.orbit = new OrbitCamera(scene.span, ORBIT_FOCAL);
    this.top = Object.assign(new OrbitCamera(scene.span, ORBIT_FOCAL), { isTop: true });
    this.walker = new Walker(ground);
    /**
     * For each camera that stands where it starts, the picture that it was fitted to; for one that
     * was moved, nothing.
     * @type {Map<OrbitCamera | Walker, string>}
     */
    this.fitted = new Map();
    /**
     * An orbit that is on its way to where it now stands.
     * @type {{ from: OrbitCamera, share: number } | null}
     */
    this.glide = null;
    input("storey").addEventListener("input", () => this.fitted.clear());
  }

  get current() {
    const view = choice("view");
    return view === "walk" ? this.walker : view === "orbit" ? this.orbit : this.top;
  }

  get storey() {
    return Number(input("storey").value);
  }

  get size() {
    const { width, height } = element("stage").getBoundingClientRect();
    return { width: width || 1, height: height || 1 };
  }

  /** @returns {import("./scene.js").Look} */
  get look() {
    const { current, storey, size } = this;
    this.fit();
    const isOpen = this.scene.isRoom && current !== this.walker
      && (current === this.top || input("cuts").checked);
    const { glide } = this;
    const isGliding = glide && current instanceof OrbitCamera && current.isTop === glide.from.isTop;
    const camera = isGliding ? glide.from.towards(current, glide.share) : current;
    return { shot: camera.shot(size), storey, isOpen };
  }

  /** Has the picture follow the camera smoothly from where it is now. */
  startGlide() {
    const { current } = this;
    const glides = current instanceof OrbitCamera && mayMove();
    this.glide = glides ? { from: current.towards(current, 0), share: 0 } : null;
  }

  /**
   * Returns whether the camera still moves.
   * @param {number} seconds
   */
  advance(seconds) {
    const { glide, walker } = this;
    this.fit();
    if (glide) glide.share += seconds / GLIDE_SECONDS;
    if (glide && glide.share >= 1) this.glide = null;
    return this.current === walker ? walker.advance(seconds) : Boolean(this.glide);
  }

  /** The current camera, which from now on stays where the user puts it. */
  take() {
    this.fit();
    this.glide = null;
    this.fitted.set(this.current, "");
    return this.current;
  }

  reset() {
    this.fitted.delete(this.current);
  }

  /** Puts the current camera where it starts, unless the user has moved it. */
  fit() {
    const { current, walker, size, fitted } = this;
    // These tools need all of the scan in reach, so it makes way for their sheets.
    const makesWay = !isNarrow() && ["measure", "paint"].includes(sheetName());
    const frame = [size.width, size.height, this.storey].join();
    const picture = current === walker ? "" : `${frame} ${makesWay}`;
    if (fitted.get(current) === "" || fitted.get(current) === picture) return;
    if (fitted.get(current)?.startsWith(`${frame} `)) this.startGlide();
    fitted.set(current, picture);
    if (current instanceof Walker) return walker.standAt(walker.ground.bestStand(this.storey));
    const extra = current.isTop && this.scene.building ? MARGINS.forLengths : 0;
    const [left, top, bottom] = MARGINS[isNarrow() ? "narrow" : "wide"].map((at) => at + extra);
    const right = left + (makesWay ? MARGINS.forSheet : 0);
    this.frame(current, size, { left, right, top, bottom });
  }

  /**
   * Fits a camera to a picture. Its direction depends only on the window's shape.
   * @param {OrbitCamera} camera
   * @param {{ width: number, height: number }} size
   * @param {import("../graphics/camera.js").Margins} margins
   */
  frame(camera, size, margins) {
    const { scene, scene: { layout } } = this;
    const isUpright = innerHeight > innerWidth;
    const { elevation, slant } = ROOM_ANGLES[isUpright ? "upright" : "wide"];
    camera.elevation = scene.isRoom ? elevation : layout.elevation;
    /** @param {number} azimuth @param {typeof size} picture @param {typeof margins} clear */
    const distanceAt = (azimuth, picture, clear) => {
      Object.assign(camera, { azimuth, target: midpoint(layout.min, layout.max) });
      camera.frame(scene.outlinePoints(this.design, this.storey, camera.axes[2]), picture, clear);
      return camera.distance;
    };
    // Of the directions that show it nearly as large, the one nearest its best side.
    const squares = [0, 1, 2, 3].map((turns) => scene.wallAzimuth + (turns * Math.PI) / 2);
    const slanted = squares.flatMap((square) => [square - slant, square + slant]);
    const azimuths = camera.isTop ? squares : scene.building ? slanted : [layout.azimuth];
    const preferred = scene.isRoom ? layout.azimuth : 0;
    const shape = { width: isUpright ? 1000 : 1600, height: isUpright ? 1600 : 1000 };
    const best = cheapest(azimuths, (azimuth) =>
      distanceAt(azimuth, shape, NO_MARGINS) * (1 - 0.15 * Math.cos(azimuth - preferred)));
    distanceAt(best ?? layout.azimuth, size, margins);
  }

  /**
   * A storey from the top, facing as the top view does.
   * @param {{ width: number, height: number }} size
   * @param {number} margin In pixels.
   */
  mapShot(size, margin) {
    const camera = Object.assign(new OrbitCamera(this.scene.span, ORBIT_FOCAL), { isTop: true });
    this.frame(camera, size, { left: margin, right: margin, top: margin, bottom: margin });
    return camera.shot(size);
  }

  /** @returns {Outlook} */
  get outlook() {
    const { current, storey } = this;
    const { azimuth, elevation } = current;
    const place = current instanceof Walker
      ? { feet: current.feet } : { target: current.target, distance: current.distance };
    const camera = this.fitted.get(current) === "" ? { azimuth, elevation, ...place } : undefined;
    return { view: choice("view"), storey, aspect: innerWidth / innerHeight, camera };
  }

  set outlook({ view, storey, aspect, camera }) {
    choose("view", view);
    if (storey !== this.storey) this.fitted.clear();
    input("storey").value = String(storey);
    const { current } = this;
    if (!camera) this.reset();
    else this.fitted.set(current, "");
    if (camera && current instanceof Walker) current.standAt(camera);
    if (!camera || current instanceof Walker) return;
    // What filled a wide screen would lose its sides on an upright one.
    const widening = clamp(aspect, 1, 1.4) / clamp(innerWidth / innerHeight, 1, 1.4);
    Object.assign(current, camera, { distance: camera.distance * Math.max(widening, 1) });
  }
}
