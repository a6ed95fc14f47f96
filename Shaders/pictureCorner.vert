#version 450
#extension GL_GOOGLE_include_directive : require
// One triangle that covers the view.

#include "drawing.glsl"

layout(location = 0) out vec2 pixel;

void main() {
  vec3 place = vec3((gl_VertexIndex & 1) * 4 - 1, (gl_VertexIndex >> 1) * 4 - 1, 1);
  pixel = vec2(dot(projection.column.xyz, place), dot(projection.row.xyz, place));
  gl_Position = vec4(place.xy, 0.0, 1.0);
}
