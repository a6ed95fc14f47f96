#version 450
#extension GL_GOOGLE_include_directive : require
// Gives each pixel that stands out from its 3x3 neighbourhood the median there.

#include "imaging.glsl"

layout(std430, binding = 0) readonly buffer Depth { float depth[]; };
layout(std430, binding = 1) writeonly buffer Target { float target[]; };

layout(push_constant) uniform Job {
  ivec2 size;
  float agreement;
} job;

vec3 sorted(float a, float b, float c) {
  float lower = min(a, b), higher = max(a, b);
  return vec3(min(lower, c), max(lower, min(higher, c)), max(higher, c));
}

vec3 sortedColumn(int index) {
  return sorted(depth[index - job.size.x], depth[index], depth[index + job.size.x]);
}

void main() {
  ivec2 pixel;
  int index;
  if (!threadPixel(job.size, pixel, index)) return;
  float meters = depth[index];
  if (all(greaterThan(pixel, ivec2(0))) && all(lessThan(pixel, job.size - 1))) {
    vec3 a = sortedColumn(index - 1), b = sortedColumn(index), c = sortedColumn(index + 1);
    vec3 lows = sorted(a.x, b.x, c.x);
    float median = sorted(lows.z, sorted(a.y, b.y, c.y).y, sorted(a.z, b.z, c.z).x).y;
    if (lows.x > 0.0 && abs(median - meters) > job.agreement * meters) meters = median;
  }
  target[index] = meters;
}
