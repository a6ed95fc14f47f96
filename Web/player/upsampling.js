// The edge-aware upsampling of docs/filters.md as three passes. The numbers are those of EdgeCosts
// in EdgeSharpening.swift. Each pass writes floats' bits.

const FETCH_SHADER = `
uniform usampler2D source;
out uvec4 result;
vec4 fetch(ivec2 at) {
  return uintBitsToFloat(texelFetch(source, clamp(at, ivec2(0), textureSize(source, 0) - 1), 0));
}`;

/** From metres and confidence to those, with the slopes along x and y, and 4 added at an edge. */
export const SLOPE_SHADER = `${FETCH_SHADER}
// The gentler of the slopes to either side, and how much the two differ.
vec2 profile(ivec2 at, ivec2 step, float meters) {
  float before = fetch(at - step).x, after = fetch(at + step).x;
  float first = before > 0.0 ? meters - before : 0.0, second = after > 0.0 ? after - meters : 0.0;
  return vec2(max(min(first, second), 0.0) + min(max(first, second), 0.0), abs(first - second));
}
void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  vec2 reading = fetch(at).xy;
  vec2 across = profile(at, ivec2(1, 0), reading.x), down = profile(at, ivec2(0, 1), reading.x);
  bool isAtEdge = reading.x > 0.0 && max(across.y, down.y) > 0.04 * reading.x;
  result = floatBitsToUint(vec4(reading.x, reading.y + (isAtEdge ? 4.0 : 0.0), across.x, down.x));
}`;

/** Bilinear on smooth surfaces; at an edge, the cheapest of the 16 readings round the pixel. */
export const ENLARGE_SHADER = `${FETCH_SHADER}
uniform sampler2D photograph;
uniform float factor, colorCost;

vec3 colorAt(vec2 place, float detail) {
  vec2 size = vec2(textureSize(source, 0));
  float level = log2(float(textureSize(photograph, 0).x) / (size.x * detail));
  return 255.0 * textureLod(photograph, (place + 0.5) / size, level).rgb;
}

float sharpened(vec2 place, float bilinear) {
  ivec2 first = ivec2(place) - 1;
  float nearest = 1e9, farthest = 0.0;
  for (int index = 0; index < 16; index++) {
    float meters = fetch(first + ivec2(index & 3, index >> 2)).x;
    if (meters > 0.0) nearest = min(nearest, meters);
    farthest = max(farthest, meters);
  }
  float range = max(farthest - nearest, 1e-6), least = 1e9, chosen = bilinear;
  vec3 color = colorAt(place, factor);
  for (int index = 0; index < 16; index++) {
    ivec2 at = first + ivec2(index & 3, index >> 2);
    vec4 reading = fetch(at);
    if (reading.x <= 0.0) continue;
    float hanging = min(length(reading.zw) / max(0.15 * range, 0.02 * reading.x), 1.0);
    float cost = distance(place, vec2(at)) + 5.0 * hanging + 7.0 * abs(reading.x - bilinear) / range
      + colorCost * dot(abs(color - colorAt(vec2(at), 1.0)), vec3(1));
    if (cost >= least) continue;
    least = cost;
    vec2 slope = clamp(reading.zw, -0.015 * reading.x, 0.015 * reading.x);
    chosen = reading.x + dot(slope, place - vec2(at));
  }
  return abs(chosen - bilinear) < 0.01 * bilinear ? bilinear : chosen;
}

void main() {
  vec2 place = max(gl_FragCoord.xy / factor - 0.5, 0.0);
  float sum = 0.0, coverage = 0.0, level = 0.0;
  bool isAtEdge = false;
  for (int index = 0; index < 4; index++) {
    ivec2 step = ivec2(index & 1, index >> 1);
    vec2 reading = fetch(ivec2(place) + step).xy;
    vec2 shares = mix(1.0 - fract(place), fract(place), vec2(step));
    float weight = shares.x * shares.y;
    sum += weight * reading.x;
    coverage += reading.x > 0.0 ? weight : 0.0;
    level += weight * mod(reading.y, 4.0);
    isAtEdge = isAtEdge || reading.y >= 4.0;
  }
  float meters = coverage > 0.501 ? sum / coverage : 0.0;
  if (isAtEdge && meters > 0.0) meters = sharpened(place, meters);
  result = floatBitsToUint(vec4(meters, floor(level + 0.5), 0, 0));
}`;

/** Gives a pixel that stands out from its 3x3 neighbourhood the median there. */
export const DESPECKLE_SHADER = `${FETCH_SHADER}
vec3 sorted(vec3 v) {
  float low = min(v.x, v.y), high = max(v.x, v.y);
  return vec3(min(low, v.z), max(low, min(high, v.z)), max(high, v.z));
}
vec3 column(ivec2 at) {
  return sorted(vec3(fetch(at - ivec2(0, 1)).x, fetch(at).x, fetch(at + ivec2(0, 1)).x));
}
void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  mat3 ranks = transpose(mat3(column(at - ivec2(1, 0)), column(at), column(at + ivec2(1, 0))));
  vec3 lows = sorted(ranks[0]);
  float median = sorted(vec3(lows.z, sorted(ranks[1]).y, sorted(ranks[2]).x)).y;
  vec4 reading = fetch(at);
  if (lows.x > 0.0 && abs(median - reading.x) > 0.01 * reading.x) reading.x = median;
  result = floatBitsToUint(reading);
}`;
