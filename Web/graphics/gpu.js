/** @typedef {WebGL2RenderingContext} GL */
/** @typedef {Record<string, number | boolean | number[] | WebGLTexture | null>} Uniforms */

const SHADER_HEADER = `#version 300 es
precision highp float; precision highp int;
precision highp sampler2D; precision highp usampler2D;
`;

/** A vertex shader that covers the viewport with a strip of four vertices. */
export const QUAD_SHADER = `
out vec2 corner;
void main() {
  corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
  gl_Position = vec4(corner, 0, 1);
}`;

/** Linked shaders, whose uniforms are set by name. */
export class Program {
  /** @param {GL} gl @param {string} vertexSource @param {string} fragmentSource */
  constructor(gl, vertexSource, fragmentSource) {
    const program = /** @type {WebGLProgram} */ (gl.createProgram());
    const logs = [vertexSource, fragmentSource].map((source, index) => {
      const type = index === 0 ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER;
      const shader = /** @type {WebGLShader} */ (gl.createShader(type));
      gl.shaderSource(shader, SHADER_HEADER + source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
      return gl.getShaderInfoLog(shader);
    });
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
      throw new Error(logs.join("") + gl.getProgramInfoLog(program));
    }
    this.gl = gl;
    this.program = program;
    /** @type {Map<string, (value: any) => void>} */
    this.setters = new Map();
    this.textureCount = 0;
    for (let index = 0; index < gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS); index++) {
      const { name, type } = /** @type {WebGLActiveInfo} */ (gl.getActiveUniform(program, index));
      this.setters.set(name, this.setter(gl.getUniformLocation(program, name), type));
    }
  }

  /** @param {WebGLUniformLocation | null} at @param {number} type @returns {(_: any) => void} */
  setter(at, type) {
    const { gl } = this;
    switch (type) {
      case gl.FLOAT: return (value) => gl.uniform1f(at, value);
      case gl.FLOAT_VEC2: return (value) => gl.uniform2fv(at, value);
      case gl.FLOAT_VEC4: return (value) => gl.uniform4fv(at, value);
      case gl.FLOAT_MAT4: return (value) => gl.uniformMatrix4fv(at, false, value);
      case gl.INT: case gl.BOOL: return (value) => gl.uniform1i(at, Number(value));
    }
    const unit = this.textureCount++;
    return (texture) => {
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.uniform1i(at, unit);
    };
  }

  /** @param {Uniforms} uniforms */
  use(uniforms) {
    this.gl.useProgram(this.program);
    for (const [name, value] of Object.entries(uniforms)) this.setters.get(name)?.(value);
  }

  /**
   * Draws vertices that have no attributes.
   * @param {Uniforms} uniforms
   */
  run(uniforms, mode = this.gl.TRIANGLE_STRIP, count = 4) {
    this.use(uniforms);
    this.gl.bindVertexArray(null);
    this.gl.drawArrays(mode, 0, count);
  }
}

/**
 * Makes and binds a texture.
 * @param {GL} gl
 * @param {boolean} isPicture Whether to filter it.
 */
export function newTexture(gl, isPicture, wrap = gl.CLAMP_TO_EDGE) {
  const texture = /** @type {WebGLTexture} */ (gl.createTexture());
  const [shrink, grow] = isPicture
    ? [gl.LINEAR_MIPMAP_LINEAR, gl.LINEAR] : [gl.NEAREST, gl.NEAREST];
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, shrink);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, grow);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, wrap);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, wrap);
  return texture;
}

/** @param {GL} gl @param {WebGLTexture} texture @param {ImageBitmap | ImageData} picture */
export function uploadPicture(gl, texture, picture = new ImageData(1, 1)) {
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, picture);
  gl.generateMipmap(gl.TEXTURE_2D);
  return texture;
}

/** Four 32-bit words a pixel to draw into. Unlike floats, they need no extension. */
export class WordTarget {
  /** @param {GL} gl @param {number} width @param {number} height */
  constructor(gl, width, height) {
    this.gl = gl;
    this.width = width;
    this.height = height;
    this.texture = newTexture(gl, false);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA32UI, width, height);
    this.framebuffer = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.framebuffer);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, this.texture, 0);
  }

  bind() {
    this.gl.bindFramebuffer(this.gl.FRAMEBUFFER, this.framebuffer);
    this.gl.viewport(0, 0, this.width, this.height);
  }

  dispose() {
    this.gl.deleteFramebuffer(this.framebuffer);
    this.gl.deleteTexture(this.texture);
  }
}

/**
 * Sizes and clears the canvas.
 * @param {GL} gl
 */
export function beginPicture(gl) {
  const canvas = /** @type {HTMLCanvasElement} */ (gl.canvas);
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
    Math.max(Math.round(side * pixelRatio()), 1));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  gl.bindFramebuffer(gl.FRAMEBUFFER, null);
  gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
}

/** Canvas pixels in a CSS pixel. More than two would cost a phone much and show little. */
export function pixelRatio() {
  return Math.min(devicePixelRatio, 2);
}

/**
 * Directs drawing to the part of the canvas under a box.
 * @param {GL} gl
 * @param {DOMRect} box
 */
export function drawUnder(gl, box) {
  const whole = /** @type {HTMLCanvasElement} */ (gl.canvas).getBoundingClientRect();
  const [x, y, width, height] =
    [box.left - whole.left, whole.bottom - box.bottom, box.width, box.height]
      .map((length) => Math.round(length * pixelRatio()));
  gl.bindFramebuffer(gl.FRAMEBUFFER, null);
  gl.viewport(x, y, width, height);
}
