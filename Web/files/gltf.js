// What reading and writing glTF 2.0 share.

export const GLB_MAGIC = 0x46546c67;
export const [GLB_JSON_CHUNK, GLB_BINARY_CHUNK] = [0x4e4f534a, 0x004e4942];
export const GLTF_MODES = { points: 0, triangles: 4, strip: 5, fan: 6 };

/**
 * glTF's colours are linear.
 * @param {number} level An sRGB level up to 255.
 */
export function linearFromLevel(level) {
  const value = level / 255;
  return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
}

/** @param {number} linear */
export function levelFromLinear(linear) {
  const value = linear <= 0.0031308 ? 12.92 * linear : 1.055 * linear ** (1 / 2.4) - 0.055;
  return Math.min(Math.max(Math.round(255 * value), 0), 255);
}
