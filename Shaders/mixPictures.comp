#version 450
#extension GL_GOOGLE_include_directive : require
// Blends an overlay of any size, scaled bilinearly, over a picture.

#include "imaging.glsl"

layout(std430, binding = 0) readonly buffer Picture { uint picture[]; };
layout(std430, binding = 1) readonly buffer Overlay { uint overlay[]; };
layout(std430, binding = 2) writeonly buffer Target { uint target[]; };

layout(push_constant) uniform Job {
  ivec2 overlaySize, size;
  float factor;
} job;

void main() {
  ivec2 pixel, cell;
  int index;
  if (!threadPixel(job.size, pixel, index)) return;
  vec2 fraction;
  locate(pixel, job.size, job.overlaySize, cell, fraction);
  vec4 over = vec4(0.0);
  for (int corner = 0; corner < 4; corner++) {
    ivec2 at = cornerPixel(corner, cell, job.overlaySize);
    over += unpackUnorm4x8(overlay[at.y * job.overlaySize.x + at.x]) * cornerWeight(corner, fraction);
  }
  target[index] = packUnorm4x8(mix(unpackUnorm4x8(picture[index]), over, job.factor));
}
