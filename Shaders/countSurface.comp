#version 450
#extension GL_GOOGLE_include_directive : require
// Finds the edges that the surface crosses, and numbers each block's vertices and triangles.

#include "surface.glsl"

// For each case, in 16 words: the number of triangle corners, then the edge under each.
layout(std430, binding = 3) readonly buffer Cases { uint cases[]; };

// For each row: its vertices along each axis, and its triangles.
shared uvec4 counts[64];

void main() {
  uint corners[8];
  for (uint corner = 0u; corner < 8u; corner++) corners[corner] = signsAtCorner(corner);
  uvec3 start = uvec3(corners[0]);
  uvec3 end = uvec3(corners[1], corners[2], corners[4]);
  uvec3 crossed = start & end & ((start ^ end) >> 8);
  uint triangleCount = 0u;
  for (uint x = 0u; x < 8u; x++) triangleCount += cases[16u * cubeCase(corners, x)] / 3u;
  counts[ownRow()] = uvec4(bitCount(crossed), triangleCount);
  barrier();

  uvec4 earlier = uvec4(0u);
  uvec4 total = uvec4(0u);
  for (uint row = 0u; row < 64u; row++) {
    if (row == ownRow()) earlier = total;
    total += counts[row];
  }
  uvec3 edges = crossed | ((earlier.xyz + uvec3(0u, total.x, total.x + total.y)) << 8);
  for (uint axis = 0u; axis < 3u; axis++) rows[ownSlot()].edges[axis][ownRow()] = edges[axis];
  rows[ownSlot()].firstTriangle[ownRow()] = earlier.w;
  if (ownRow() == 0u) starts[ownSlot()] = uvec2(total.x + total.y + total.z, total.w);
}
