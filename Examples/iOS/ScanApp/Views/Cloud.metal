#include <metal_stdlib>
using namespace metal;

// Viewpoint.Uniforms
struct Uniforms {
  float4 x, y, z, w;
  float2 pictureReach;
  float pointPixels;
};

// LiveCloud.Point
struct CloudPoint {
  packed_float3 position;
  uchar4 color;
};

struct PictureCorner {
  float4 position [[position]];
  float2 uv;
};

struct Dot {
  float4 position [[position]];
  float size [[point_size]];
  float4 color;
};

vertex PictureCorner pictureVertex(uint corner [[vertex_id]],
                                   constant Uniforms &uniforms [[buffer(0)]]) {
  float2 uv = float2(float(corner & 1), float(corner >> 1));
  PictureCorner result;
  result.position = float4(float2(2 * uv.x - 1, 1 - 2 * uv.y) * uniforms.pictureReach, 0, 1);
  result.uv = uv;
  return result;
}

fragment float4 pictureFragment(PictureCorner corner [[stage_in]],
                                texture2d<float> picture [[texture(0)]]) {
  constexpr sampler bilinear(filter::linear);
  return picture.sample(bilinear, corner.uv);
}

vertex Dot pointVertex(uint index [[vertex_id]], constant Uniforms &uniforms [[buffer(0)]],
                       const device CloudPoint *points [[buffer(1)]]) {
  float4 world = float4(float3(points[index].position), 1);
  Dot result;
  result.position = float4(dot(uniforms.x, world), dot(uniforms.y, world), dot(uniforms.z, world),
                           dot(uniforms.w, world));
  result.size = clamp(uniforms.pointPixels / result.position.w, 2.0f, 24.0f);
  // Tinted, since a point's own colour would vanish against the picture.
  result.color = mix(float4(points[index].color) / 255.0f, float4(0.2f, 0.9f, 1, 1), 0.35f);
  return result;
}

fragment float4 pointFragment(Dot drawn [[stage_in]]) { return drawn.color; }
