import ScanloomCore

/// For each pixel of a depth image, the nearest outline.
struct Outlines {
  private static let farPixels: Float = 1e3

  var distancePixels: [Float]
  /// Of its near side.
  var inverseDepths: [Float]
  private let width, height: Int

  /// Inverse depth changes evenly across a plane at any slant, so an outline is a step that the
  /// steps on either side do not both continue. Only their own pixels have them, until `spread`.
  init(in image: Raster<Float>) {
    let (width, height) = (image.width, image.height)
    var distances = [Float](repeating: Self.farPixels, count: width * height)
    var nearSides = [Float](repeating: 0, count: width * height)
    image.pixels.withUnsafeBufferPointer { values in
      guard let values = values.baseAddress else { return }
      for first in stride(from: width, through: width * (height - 2) - 8, by: 8) {
        for axis in 0..<2 {
          let (step, own) = (axis == 0 ? 1 : width, values + first)
          let (here, next) = (Lanes(loading: own), Lanes(loading: own + step))
          let (rise, nearer) = (next - here, here.greater(next))
          let isStep = rise.magnitudes .> nearer * 0.03
          guard isStep.isAny else { continue }
          let before: Lanes = here - Lanes(loading: own - step) - rise
          let after: Lanes = Lanes(loading: own + 2 * step) - next - rise
          (isStep .& (before.magnitudes.greater(after.magnitudes) .> nearer * 0.025)).forEachLane {
            guard (1..<width - 2).contains((first + $0) % width) else { return }
            let pixel = first + $0 + (rise[$0] > 0 ? step : 0)
            (distances[pixel], nearSides[pixel]) = (0, nearer[$0])
          }
        }
      }
    }
    (self.width, self.height, distancePixels, inverseDepths) = (width, height, distances, nearSides)
  }

  /// A chamfer distance transform: one sweep forwards and one backwards.
  mutating func spread() {
    let (width, height) = (width, height)
    distancePixels.withUnsafeMutableBufferPointer { distances in
      inverseDepths.withUnsafeMutableBufferPointer { nearSides in
        guard let distances = distances.baseAddress, let nearSides = nearSides.baseAddress else {
          return
        }
        @inline(__always) func take(_ pixels: Range<Int>, from offset: Int, _ length: Float) {
          for pixel in pixels {
            let (own, other) = (distances[pixel], distances[pixel &+ offset] + length)
            let (ownSide, otherSide) = (nearSides[pixel], nearSides[pixel &+ offset])
            distances[pixel] = other < own ? other : own
            nearSides[pixel] = other < own ? otherSide : ownSide
          }
        }
        @inline(__always) func sweep(_ direction: Int) {
          for row in 0..<height {
            let first = (direction > 0 ? row : height - 1 - row) * width
            if row > 0 {
              take(first..<first + width, from: -direction * width, 1)
              take(first + 1..<first + width, from: -direction * width - 1, 1.4)
              take(first..<first + width - 1, from: -direction * width + 1, 1.4)
            }
            var pixel = direction > 0 ? first : first + width - 1
            var (distance, side) = (distances[pixel], nearSides[pixel])
            for _ in 1..<width {
              pixel &+= direction
              let (own, ownSide) = (distances[pixel], nearSides[pixel])
              side = distance + 1 < own ? side : ownSide
              distance = distance + 1 < own ? distance + 1 : own
              (distances[pixel], nearSides[pixel]) = (distance, side)
            }
          }
        }
        sweep(1)
        sweep(-1)
      }
    }
  }
}
