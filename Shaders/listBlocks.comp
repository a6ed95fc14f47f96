#version 450
// Gathers the entries of the table that findBlocks filled into a list that the host can read.

layout(local_size_x = 128) in;

layout(std430, binding = 0) buffer Table {
  uint foundCount;
  uint overflowed;
  uvec2 entries[];
};
layout(std430, binding = 1) writeonly buffer Visits { uvec2 visits[]; };

layout(push_constant) uniform Constants { uint tableBits; } constants;

void main() {
  uint stride = gl_NumWorkGroups.x * gl_WorkGroupSize.x;
  for (uint slot = gl_GlobalInvocationID.x; slot < 1u << constants.tableBits; slot += stride) {
    uvec2 entry = entries[slot];
    if (entry.x != 0u) visits[atomicAdd(foundCount, 1u)] = uvec2(entry.x - 1u, entry.y);
  }
}
