#version 450
#extension GL_GOOGLE_include_directive : require
// Gives each pixel a colour from its own value alone: a colour matrix, or depth in grey or jet.

#include "imaging.glsl"

layout(std430, binding = 0) readonly buffer Source { uint source[]; };
layout(std430, binding = 1) writeonly buffer Target { uint target[]; };

const int byMatrix = 0, inGray = 1;

layout(push_constant) uniform Job {
  vec4 fromRed, fromGreen, fromBlue, offset;
  ivec2 size;
  int painting;
  float nearMeters, rangeMeters;
} job;

uint rounded(vec3 color) {
  return opaque(uvec3(clamp(color, 0.0, 255.0) + 0.5));
}

uint painted(uint word) {
  if (job.painting == byMatrix) {
    vec3 old = levels(word);
    vec4 color = job.fromRed * old.r + job.fromGreen * old.g + job.fromBlue * old.b + job.offset;
    return rounded(color.rgb) & (word | 0x00FFFFFFu);
  }
  float meters = reading(word);
  if (meters == 0.0) return opaque(uvec3(0u));
  float share = (meters - job.nearMeters) / job.rangeMeters;
  if (job.painting == inGray) return rounded(vec3(share * 255.0));
  return rounded((1.5 - abs(min(4.0 * share, 4.0) - vec3(3.0, 2.0, 1.0))) * 255.0);
}

void main() {
  ivec2 pixel;
  int index;
  if (threadPixel(job.size, pixel, index)) target[index] = painted(source[index]);
}
