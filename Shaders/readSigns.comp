#version 450
#extension GL_GOOGLE_include_directive : require
// Reduces each voxel of one page to two bits.

#include "surface.glsl"

layout(std430, binding = 3) readonly buffer Page { float voxels[]; };

void main() {
  uint first = 2048u * gl_WorkGroupID.x + 8u * ownRow();
  uint signs = 0u;
  for (uint x = 0u; x < 8u; x++) {
    float share = voxels[first + x];
    if (voxels[first + x + 512u] > 0.0 && share < constants.emptySpaceDistance) signs |= 1u << x;
    if (share < 0.0) signs |= 256u << x;
  }
  rows[ownSlot()].signs[ownRow()] = signs;
}
