#version 450
#extension GL_GOOGLE_include_directive : require
// Bi-planar YCbCr or BGRA to RGBA, each pixel being the mean of the area that it covers.

#include "imaging.glsl"

// A camera's planes as they lie in memory.
layout(std430, binding = 0) readonly buffer Source { uint source[]; };
layout(std430, binding = 1) readonly buffer Chroma { uint chroma[]; };
layout(std430, binding = 2) writeonly buffer Target { uint target[]; };

layout(push_constant) uniform Job {
  ivec2 sourceSize, size;
  // In bytes: where each plane's first row starts, and how far apart its rows are.
  ivec2 sourceRows, chromaRows;
  int isBGRA;
  // As in YCbCrFactors, with 16 fraction bits.
  int black, luma, redFromCr, greenFromCb, greenFromCr, blueFromCb;
} job;

float byteOf(uint word, int offset) {
  return float((word >> (8 * (offset & 3))) & 255u);
}

vec3 channelsAt(ivec2 pixel) {
  int row = job.sourceRows.x + pixel.y * job.sourceRows.y;
  if (job.isBGRA != 0) return levels(source[row / 4 + pixel.x]).bgr;
  int gray = row + pixel.x;
  int pair = job.chromaRows.x + pixel.y / 2 * job.chromaRows.y + pixel.x / 2 * 2;
  uint tint = chroma[pair >> 2];
  return vec3(byteOf(source[gray >> 2], gray), byteOf(tint, pair), byteOf(tint, pair + 1));
}

ivec3 areaMean(ivec2 pixel) {
  // In units that divide both a source pixel and a target pixel.
  ivec2 start = pixel * job.sourceSize, end = start + job.sourceSize;
  vec3 sum = vec3(0);
  for (int y = start.y / job.size.y; y * job.size.y < end.y; y++) {
    for (int x = start.x / job.size.x; x * job.size.x < end.x; x++) {
      ivec2 corner = ivec2(x, y) * job.size;
      vec2 share = vec2(min(corner + job.size, end) - max(corner, start)) / vec2(job.sourceSize);
      sum += channelsAt(ivec2(x, y)) * (share.x * share.y);
    }
  }
  return ivec3(roundEven(sum));
}

ivec3 fromYCbCr(ivec3 channels) {
  int gray = (channels.x - job.black) * job.luma + 32768;
  int cb = channels.y - 128, cr = channels.z - 128;
  ivec3 tint = ivec3(
    job.redFromCr * cr, job.greenFromCb * cb + job.greenFromCr * cr, job.blueFromCb * cb);
  return (gray + tint) >> 16;
}

void main() {
  ivec2 pixel;
  int index;
  if (!threadPixel(job.size, pixel, index)) return;
  ivec3 channels = areaMean(pixel);
  target[index] = opaque(uvec3(clamp(job.isBGRA != 0 ? channels : fromYCbCr(channels), 0, 255)));
}
