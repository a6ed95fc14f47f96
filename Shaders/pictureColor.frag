#version 450
#extension GL_GOOGLE_include_directive : require
// The camera's picture, scaled bilinearly, with red stripes while a scan has yet to cover it.

#include "drawing.glsl"

layout(std430, binding = 0) readonly buffer Picture { uint picture[]; };

layout(location = 0) in vec2 pixel;
layout(location = 0) out vec4 color;

vec3 colorAt(ivec2 cell) {
  ivec2 inside = clamp(cell, ivec2(0), projection.pictureSize - 1);
  return unpackUnorm4x8(picture[inside.y * projection.pictureSize.x + inside.x]).rgb;
}

void main() {
  ivec2 cell = ivec2(floor(pixel));
  vec2 share = fract(pixel);
  vec3 upper = mix(colorAt(cell), colorAt(cell + ivec2(1, 0)), share.x);
  vec3 lower = mix(colorAt(cell + ivec2(0, 1)), colorAt(cell + 1), share.x);
  float stripe = step(0.5, fract((gl_FragCoord.x + gl_FragCoord.y) / 48.0));
  vec3 seen = mix(upper, lower, share.y);
  color = vec4(mix(seen, vec3(0.9, 0.1, 0.2), stripe * projection.hatching), 1.0);
}
