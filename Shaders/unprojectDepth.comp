#version 450
#extension GL_GOOGLE_include_directive : require
// The point that each depth pixel sees, or NaNs where it has no reading.

#include "imaging.glsl"

layout(std430, binding = 0) readonly buffer Depth { uint depth[]; };
layout(std430, binding = 1) writeonly buffer Points { uvec4 points[]; };

layout(push_constant) uniform Job {
  // A pixel's ray is x * across + y * down + corner.
  vec4 across, down, corner, origin;
  ivec2 size;
} job;

void main() {
  ivec2 pixel;
  int index;
  if (!threadPixel(job.size, pixel, index)) return;
  float meters = reading(depth[index]);
  vec4 ray = job.across * float(pixel.x) + (job.down * float(pixel.y) + job.corner);
  points[index] = meters > 0.0 ? floatBitsToUint(ray * meters + job.origin) : uvec4(0x7FC00000u);
}
