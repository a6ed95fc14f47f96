#version 450
#extension GL_GOOGLE_include_directive : require
// Bi-planar YCbCr or BGRA to RGBA, each pixel being the mean of the area that it covers.

#include "imaging.glsl"

// Rows without padding. The chroma plane follows the luma plane.
layout(std430, binding = 0) readonly buffer Source { uint source[]; };
layout(std430, binding = 1) writeonly buffer Target { uint target[]; };

layout(push_constant) uniform Job {
  ivec2 sourceSize, size;
  int isBGRA;
  // As in YCbCrFactors, with 16 fraction bits.
  int black, luma, redFromCr, greenFromCb, greenFromCr, blueFromCb;
} job;

float byteAt(int offset) {
  return float((source[offset >> 2] >> (8 * (offset & 3))) & 255u);
}

vec3 channelsAt(ivec2 pixel) {
  int index = pixel.y * job.sourceSize.x + pixel.x;
  if (job.isBGRA != 0) return levels(source[index]).bgr;
  int pair = pixel.y / 2 * ((job.sourceSize.x + 1) / 2) + pixel.x / 2;
  int chroma = job.sourceSize.x * job.sourceSize.y + 2 * pair;
  return vec3(byteAt(index), byteAt(chroma), byteAt(chroma + 1));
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
