// What the image kernels share. Each runs one thread for each pixel that it writes.

layout(local_size_x = 64) in;

// The thread's pixel in an image of `size`; false for the spare threads past its end.
bool threadPixel(ivec2 size, out ivec2 pixel, out int index) {
  // Devices limit each axis of a dispatch, so threads come in lines of 65536.
  index = int(gl_GlobalInvocationID.y << 16 | gl_GlobalInvocationID.x);
  pixel = ivec2(index % size.x, index / size.x);
  return pixel.y < size.y;
}

// The depth if it is a reading, or else zero. It tests the bits, as Metal assumes no NaNs.
float reading(uint bits) {
  return bits < floatBitsToUint(1e9) ? uintBitsToFloat(bits) : 0.0;
}

// Red, green and blue from 0 to 255.
vec3 levels(uint word) {
  return vec3((uvec3(word) >> uvec3(0, 8, 16)) & 255u);
}

uint opaque(uvec3 color) {
  return color.r | color.g << 8 | color.b << 16 | 0xFF000000u;
}

// Where a pixel's centre lies in the same view at `source` size: the source pixel at or before
// it, and the fraction beyond. Whole numbers put it in the same cell as the CPU does.
void locate(ivec2 pixel, ivec2 size, ivec2 source, out ivec2 cell, out vec2 fraction) {
  ivec2 doubled = clamp((2 * pixel + 1) * source - size, ivec2(0), 2 * size * (source - 1));
  cell = doubled / (2 * size);
  fraction = vec2(doubled - cell * 2 * size) / vec2(2 * size);
}

// The bilinear weight of corner 0 to 3 of a cell.
float cornerWeight(int corner, vec2 fraction) {
  vec2 weights = mix(1.0 - fraction, fraction, bvec2(corner & 1, corner & 2));
  return weights.x * weights.y;
}

ivec2 cornerPixel(int corner, ivec2 cell, ivec2 size) {
  return min(cell + ivec2(corner & 1, corner >> 1), size - 1);
}

// Depth from an interpolated sum of readings and the share of it that had a reading.
float meanReading(float sum, float coverage) {
  return coverage > 0.501 ? max(sum / coverage, 0.0) : 0.0;
}
