import { isTiled } from "../data/parts.js";
import { newTexture, uploadPicture } from "../graphics/gpu.js";

/** @typedef {(section: import("../room/dollsHouse.js").Belonging) => boolean} SectionFilter */

/** A part in the GPU's memory. */
export class Drawable {
  /** @param {WebGL2RenderingContext} gl @param {import("../data/parts.js").Part} part */
  constructor(gl, part) {
    this.gl = gl;
    this.part = part;
    this.vertices = gl.createVertexArray();
    gl.bindVertexArray(this.vertices);
    [part.positions, part.normals, part.colors, part.uvs].forEach((values, location) => {
      if (!values) return;
      const isBytes = values instanceof Uint8Array;
      const type = isBytes ? gl.UNSIGNED_BYTE : gl.FLOAT;
      this.upload(gl.ARRAY_BUFFER, values);
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, values === part.uvs ? 2 : 3, type, isBytes, 0, 0);
    });
    this.triangles = part.indices && this.upload(gl.ELEMENT_ARRAY_BUFFER, part.indices);
    /** @type {WebGLBuffer | null} */
    this.edges = null;
    this.texture = part.image && this.uploadImage(part.image.bitmap, isTiled(part));
  }

  /** @param {number} target @param {ArrayBufferView} values */
  upload(target, values) {
    const buffer = this.gl.createBuffer();
    this.gl.bindBuffer(target, buffer);
    this.gl.bufferData(target, values, this.gl.STATIC_DRAW);
    return buffer;
  }

  /** @param {ImageBitmap | ImageData} bitmap @param {boolean} repeats */
  uploadImage(bitmap, repeats) {
    const { gl } = this;
    const texture = newTexture(gl, true, repeats ? gl.REPEAT : gl.CLAMP_TO_EDGE);
    // Smaller copies of an atlas would mix neighbouring charts.
    if (!repeats) gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAX_LEVEL, 2);
    return uploadPicture(gl, texture, bitmap);
  }

  /** @param {SectionFilter} [shows] */
  draw(shows) {
    const { gl, part } = this;
    gl.bindVertexArray(this.vertices);
    if (!part.indices) return gl.drawArrays(gl.POINTS, 0, part.positions.length / 3);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, this.triangles ?? null);
    this.drawRuns(gl.TRIANGLES, 1, shows);
  }

  /** @param {SectionFilter} [shows] */
  drawEdges(shows) {
    const { gl } = this;
    const { indices } = this.part;
    if (!indices) return;
    gl.bindVertexArray(this.vertices);
    if (!this.edges) {
      const corners = [0, 1, 1, 2, 2, 0];
      const ends = new Uint32Array(2 * indices.length)
        .map((_, index) => indices[3 * Math.floor(index / 6) + corners[index % 6]]);
      this.edges = this.upload(gl.ELEMENT_ARRAY_BUFFER, ends);
    }
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, this.edges);
    this.drawRuns(gl.LINES, 2, shows);
  }

  /** @param {number} mode @param {number} indicesPerCorner @param {SectionFilter} [shows] */
  drawRuns(mode, indicesPerCorner, shows) {
    const { gl, part: { sections, indices } } = this;
    const whole = [{ start: 0, count: indices?.length ?? 0 }];
    for (const { start, count } of shows && sections ? sections.filter(shows) : whole) {
      const byteOffset = 4 * start * indicesPerCorner;
      gl.drawElements(mode, count * indicesPerCorner, gl.UNSIGNED_INT, byteOffset);
    }
  }
}
