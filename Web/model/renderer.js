import { newTexture, pixelRatio, Program, uploadPicture, WordTarget } from "../graphics/gpu.js";
import { IDENTITY, multiply, plus } from "../graphics/math.js";
import {
  COLORINGS, MODEL_FRAGMENT_SHADER, MODEL_VERTEX_SHADER, PICK_FRAGMENT_SHADER,
  SHADOW_FRAGMENT_SHADER, SHADOW_VERTEX_SHADER,
} from "./shaders.js";

/**
 * @typedef {import("../graphics/camera.js").Shot} Shot
 * @typedef {import("../graphics/gpu.js").Uniforms} Uniforms
 *
 * Something to draw.
 * @typedef {object} Item
 * @property {import("./drawable.js").Drawable[]} drawables
 * @property {string} coloring One of COLORINGS.
 * @property {number} pointMeters
 * @property {number[]} [worldFromModel]
 * @property {boolean} [cuts] Whether to leave out what the layout's cutaway marks.
 * @property {number} [topY] Where the cutaway ends, if lower than the layout says.
 * @property {import("./drawable.js").SectionFilter} [shows]
 * @property {boolean} [hidesBacks]
 * @property {number[]} [paint] Shares of red, green and blue that multiply its colours.
 * @property {boolean} [clashes]
 * @property {import("../design/design.js").Piece} [piece] Whose it is.
 * @property {boolean} [showsEdges]
 */

/** A tap finds what lies within this many pixels of it, so that gaps in a cloud do not matter. */
const PICK_REACH = 6;
const PICK_SIDE = 2 * PICK_REACH + 1;

/** Draws clouds and meshes, and finds what lies under a pixel. */
export class ModelRenderer {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {import("../data/parts.js").Layout} layout
   * @param {Uint32Array} cutCells
   */
  constructor(gl, layout, cutCells) {
    this.gl = gl;
    this.layout = layout;
    this.painter = new Program(gl, MODEL_VERTEX_SHADER, MODEL_FRAGMENT_SHADER);
    this.picker = new Program(gl, MODEL_VERTEX_SHADER, PICK_FRAGMENT_SHADER);
    this.shadow = new Program(gl, SHADOW_VERTEX_SHADER, SHADOW_FRAGMENT_SHADER);
    this.blank = uploadPicture(gl, newTexture(gl, true));
    this.cutCells = newTexture(gl, false);
    const width = layout.cutaway?.width ?? 1;
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.R32UI, width, cutCells.length / width, 0, gl.RED_INTEGER,
      gl.UNSIGNED_INT, cutCells);
    this.pickTarget = new WordTarget(gl, PICK_SIDE, PICK_SIDE);
    const depths = gl.createRenderbuffer();
    gl.bindRenderbuffer(gl.RENDERBUFFER, depths);
    gl.renderbufferStorage(gl.RENDERBUFFER, gl.DEPTH_COMPONENT24, PICK_SIDE, PICK_SIDE);
    gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.RENDERBUFFER, depths);
    // A part without colours shows its image as it is.
    gl.vertexAttrib3f(2, 1, 1, 1);
    gl.polygonOffset(1, 1);
  }

  /** @param {Item[]} items @param {Shot} shot */
  draw(items, shot) {
    const { gl, painter } = this;
    const [right, up, back] = shot.axes;
    const lamp = plus(plus(plus([0, 0, 0], right, -0.45), up, 0.65), back, 0.61);
    const { min, max } = this.layout;
    painter.use({ lamp: [...lamp, 0], heights: [min[1], max[1] - min[1] || 1] });
    for (const item of items) {
      this.drawItem(painter, item, shot, pixelRatio());
      if (!item.showsEdges) continue;
      painter.use({ coloring: COLORINGS.indexOf("wire"), hasHoles: false });
      this.blended(() => item.drawables.forEach((drawable) => drawable.drawEdges(item.shows)));
    }
    gl.disable(gl.CULL_FACE);
  }

  /**
   * @param {number[]} worldFromBox
   * @param {number[]} size
   * @param {number} darkness
   * @param {Shot} shot
   */
  drawShadow(worldFromBox, [width, , depth], darkness, shot) {
    const clipFromBox = multiply(shot.clipFromWorld, worldFromBox);
    const halfSize = [width / 2, depth / 2];
    this.blended(() => this.shadow.run({ clipFromBox, halfSize, darkness }));
  }

  /**
   * The visible point nearest to a pixel, and its item.
   * @param {Item[]} items
   * @param {Shot} shot
   * @param {number} x
   * @param {number} y
   */
  pick(items, shot, x, y) {
    const { gl } = this;
    this.pickTarget.bind();
    gl.clearBufferuiv(gl.COLOR, 0, [0, 0, 0, 0]);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    const [width, height] = [Math.round(shot.width), Math.round(shot.height)];
    gl.viewport(PICK_REACH - Math.floor(x), PICK_REACH + Math.floor(y) + 1 - height, width, height);
    items.forEach((item, index) => {
      this.picker.use({ identity: index + 1 });
      this.drawItem(this.picker, item, shot, 1);
    });
    gl.disable(gl.CULL_FACE);
    const words = new Uint32Array(4 * PICK_SIDE ** 2);
    gl.readPixels(0, 0, PICK_SIDE, PICK_SIDE, gl.RGBA_INTEGER, gl.UNSIGNED_INT, words);
    const offCenter = (/** @type {number} */ pixel) =>
      Math.hypot((pixel % PICK_SIDE) - PICK_REACH, Math.floor(pixel / PICK_SIDE) - PICK_REACH);
    const [nearest] = [...Array(PICK_SIDE ** 2).keys()]
      .filter((pixel) => words[4 * pixel + 3] > 0).sort((a, b) => offCenter(a) - offCenter(b));
    if (nearest === undefined) return null;
    const point = [...new Float32Array(words.buffer, 16 * nearest, 3)];
    return { point, item: items[words[4 * nearest + 3] - 1] };
  }

  /** @param {Program} program @param {Item} item @param {Shot} shot @param {number} ratio */
  drawItem(program, item, shot, ratio) {
    const { gl } = this;
    const hidesBacks = Boolean(item.hidesBacks);
    if (hidesBacks) gl.enable(gl.CULL_FACE);
    else gl.disable(gl.CULL_FACE);
    program.use({
      ...this.cutUniforms(item, shot), cuts: Boolean(item.cuts), clipFromWorld: shot.clipFromWorld,
      eye: shot.isFlat ? [...shot.axes[2], 0] : [...shot.eye, 1],
      worldFromModel: item.worldFromModel ?? IDENTITY, paint: [...(item.paint ?? [1, 1, 1]), 1],
      clashes: Boolean(item.clashes),
      pointPixels: (item.pointMeters * shot.focal * shot.height * ratio) / 2,
    });
    if (item.showsEdges) gl.enable(gl.POLYGON_OFFSET_FILL);
    for (const drawable of item.drawables) {
      const { colors, image, indices } = drawable.part;
      const isBare = !colors && !image && ["photo", "lit"].includes(item.coloring);
      program.use({
        coloring: COLORINGS.indexOf(isBare ? "clay" : item.coloring),
        isPoints: !indices, hidesBacks: hidesBacks && !indices, hasImage: Boolean(image),
        image: drawable.texture ?? this.blank, hasHoles: image?.hasHoles ?? false,
      });
      drawable.draw(item.shows);
    }
    gl.disable(gl.POLYGON_OFFSET_FILL);
    // Edges have no faces to cull, so their normals decide.
    program.use({ hidesBacks });
  }

  /** @param {Item} item @param {Shot} shot @returns {Uniforms} */
  cutUniforms({ topY = Infinity }, { axes: [, , back], isFlat }) {
    const { cutCells, layout: { cutaway } } = this;
    if (!cutaway) return { cutCells };
    const turns = Math.atan2(back[0], back[2]) / (2 * Math.PI) + 1;
    const direction = Math.round(turns * cutaway.directions) % cutaway.directions;
    return {
      cutCells, gridFromWorld: cutaway.gridFromModel, cutBit: isFlat ? 0 : 1 << direction,
      cutHeights: [cutaway.bottomY, Math.min(cutaway.topY, topY)],
    };
  }

  /** @param {() => void} draw */
  blended(draw) {
    const { gl } = this;
    gl.enable(gl.BLEND);
    gl.blendFuncSeparate(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    gl.depthMask(false);
    draw();
    gl.depthMask(true);
    gl.disable(gl.BLEND);
  }
}
