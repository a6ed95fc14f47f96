// What the fusion kernels share. BatchUpload.swift writes these layouts, and docs/fusion.md gives
// the formulas.

// How one frame's camera lies in its batch's grid.
struct View {
  mat3 cameraFromVoxel;
  vec3 firstVoxelInCamera;
  mat3 placeFromCamera;
  vec3 cameraPlace;
  vec4 camera;  // fx, fy, cx, cy
  float edgeRatio;
  uint raysPerPixelSide;
  uint searchedRowStep;
  uint hasConfidence;
  uint hasColor;
};

layout(std430, binding = 0) readonly buffer Views { View views[]; };

layout(push_constant) uniform Constants {
  ivec2 size;
  uint firstFrameWord;
  uint wordsPerFrame;
  uint minConfidence;
  float minDepthMeters;
  float maxDepthMeters;
  float absurdDepthMeters;
  float minDistanceScale;
  float narrowBandDepthMeters;
  float fullWeightDepthMeters;
  float truncationMeters;
  float searchStepMeters;
  int searchSteps;
  uint tableBits;
  uint firstWorkItem;
} constants;

uint pixelCount() { return uint(constants.size.x * constants.size.y); }

uint pixelIndex(ivec2 pixel) { return uint(pixel.y * constants.size.x + pixel.x); }

bool isInImage(ivec2 pixel) {
  return all(greaterThanEqual(pixel, ivec2(0))) && all(lessThan(pixel, constants.size));
}

// Two floats in one word, each cut to its upper 16 bits.
uint pair(vec2 values) {
  uvec2 bits = floatBitsToUint(values);
  return (bits.x & 0xFFFF0000u) | (bits.y >> 16);
}

vec2 unpair(uint word) { return uintBitsToFloat(uvec2(word & 0xFFFF0000u, word << 16)); }
