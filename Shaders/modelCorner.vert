#version 450
#extension GL_GOOGLE_include_directive : require
// A vertex of the growing mesh, or a point of a cloud.

#include "drawing.glsl"

// x, y and z as floats, then a colour.
layout(std430, binding = 0) readonly buffer Corners { uvec4 corners[]; };

layout(location = 0) out vec4 shade;

void main() {
  uvec4 corner = corners[gl_VertexIndex];
  vec4 world = vec4(uintBitsToFloat(corner.xyz), 1.0);
  float depth = dot(projection.w, world);
  gl_Position = vec4(
      dot(projection.x, world), dot(projection.y, world), dot(projection.z, world), depth);
  gl_PointSize = clamp(projection.pointPixels / max(depth, 0.01), 1.0, 24.0);
  shade = unpackUnorm4x8(corner.w);
}
