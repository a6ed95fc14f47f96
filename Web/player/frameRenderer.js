import {
  drawUnder, newTexture, pixelRatio, Program, QUAD_SHADER, uploadPicture, WordTarget,
} from "../graphics/gpu.js";
import { fromAxes, invertPose, multiply } from "../graphics/math.js";
import { FRAME_FRAGMENT_SHADER, FRAME_VERTEX_SHADER, PANEL_SHADER } from "./shaders.js";
import { DESPECKLE_SHADER, ENLARGE_SHADER, SLOPE_SHADER } from "./upsampling.js";

/**
 * @typedef {import("../data/frames.js").StoredFrame} StoredFrame
 * @typedef {import("../graphics/gpu.js").Uniforms} Uniforms
 * @typedef {{ camera: StoredFrame, bitmap: ImageBitmap }} Photograph
 */

/** Holds one frame on the GPU, and draws its cloud and its pictures. */
export class FrameRenderer {
  /** @param {WebGL2RenderingContext} gl @param {number[]} down In the sensor's pictures. */
  constructor(gl, down) {
    this.gl = gl;
    this.down = down;
    this.cloud = new Program(gl, FRAME_VERTEX_SHADER, FRAME_FRAGMENT_SHADER);
    this.panel = new Program(gl, QUAD_SHADER, PANEL_SHADER);
    this.passes = [SLOPE_SHADER, ENLARGE_SHADER, DESPECKLE_SHADER]
      .map((shader) => new Program(gl, QUAD_SHADER, shader));
    /**
     * One for each pass.
     * @type {WordTarget[]}
     */
    this.targets = [];
    this.readings = newTexture(gl, false);
    this.photograph = uploadPicture(gl, newTexture(gl, true));
    /**
     * The loaded frame, as the shaders take it.
     * @type {Uniforms | null}
     */
    this.frame = null;
    this.pointCount = 0;
  }

  /**
   * @param {import("../data/frames.js").Depth} depth
   * @param {Photograph | null} photograph
   * @param {number} factor How many times to enlarge the depth.
   */
  load({ camera, meters, levels }, photograph, factor) {
    const { gl } = this;
    const pairs = new Float32Array(2 * meters.length)
      .map((_, index) => (index % 2 ? levels : meters)[index >> 1]);
    gl.bindTexture(gl.TEXTURE_2D, this.readings);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RG32UI, camera.width, camera.height, 0, gl.RG_INTEGER,
      gl.UNSIGNED_INT, new Uint32Array(pairs.buffer));
    if (photograph) uploadPicture(gl, this.photograph, photograph.bitmap);
    const taken = photograph?.camera ?? camera;
    const isGuided = photograph?.camera === camera;
    this.pointCount = meters.length * factor * factor;
    this.frame = {
      depth: factor > 1 ? this.upsample(camera, factor, isGuided) : this.readings,
      photograph: this.photograph, hasPhotograph: photograph !== null, down: this.down,
      lens: unitLens(camera), photographLens: unitLens(taken),
      photographFromCamera: multiply(invertPose(taken.pose), camera.pose),
    };
  }

  /** @param {StoredFrame} camera @param {number} factor @param {boolean} isGuided */
  upsample({ width, height }, factor, isGuided) {
    const settings = { photograph: this.photograph, factor, colorCost: isGuided ? 0.04 : 0 };
    return this.passes.reduce((source, pass, index) => {
      const [columns, rows] = index === 0 ? [width, height] : [width * factor, height * factor];
      const old = this.targets[index];
      if (old?.width !== columns || old.height !== rows) {
        old?.dispose();
        this.targets[index] = new WordTarget(this.gl, columns, rows);
      }
      this.targets[index].bind();
      pass.run({ ...settings, source });
      return this.targets[index].texture;
    }, this.readings);
  }

  /**
   * The shot's world is the sensor's, turned upright, with the view along -z.
   * @param {DOMRect} box
   * @param {import("../graphics/camera.js").Shot} shot
   * @param {Uniforms} settings
   */
  drawCloud(box, shot, settings) {
    if (!this.frame) return;
    const [x, y] = this.down;
    const uprightFromCamera = fromAxes([[y, -x, 0], [-x, -y, 0], [0, 0, -1]], [0, 0, 0]);
    drawUnder(this.gl, box);
    this.cloud.run({
      ...this.frame, ...settings, clipFromCamera: multiply(shot.clipFromWorld, uprightFromCamera),
      pixelsPerRadian: (shot.focal * shot.height * pixelRatio()) / 2,
    }, this.gl.POINTS, this.pointCount);
  }

  /** @param {DOMRect} box @param {number} panel @param {Uniforms} settings */
  drawPanel(box, panel, settings) {
    if (!this.frame) return;
    drawUnder(this.gl, box);
    // A large point at the cloud's edge may reach under a panel.
    this.gl.clear(this.gl.DEPTH_BUFFER_BIT);
    this.panel.run({ ...this.frame, ...settings, panel });
  }
}

/**
 * The lens in widths and heights from the picture's corner.
 * @param {StoredFrame} camera
 */
function unitLens({ lens: [fx, fy, cx, cy], width, height }) {
  return [fx / width, fy / height, (cx + 0.5) / width, (cy + 0.5) / height];
}
