import ScanloomCore
import ScanloomFusion

/// Truncated distances in every voxel of a box around an object, so that the space seen through
/// between its parts is known as finely as its surface. The box stands on the ground.
struct ObjectVolume {
  /// The weighted sum of a voxel's distances, in bands; the sum of the weights; and the votes for a
  /// thin part.
  private typealias Sums = SIMD3<Float>

  /// At the far side of the band behind a surface, a vote has lost this much of its weight.
  private static let fadeBehind: Float = 0.75
  /// Along a grazing ray, the band would otherwise reach far beyond the surface's end.
  private static let grazingBands: Float = 2
  /// The guess for unseen space counts as much as this weight of readings.
  private static let guessWeight: Float = 0.3

  let size: SIMD3<Int>
  let voxelMeters: Float
  /// Takes a place in voxels, times their size, into the world.
  private let worldFromBox: Pose
  private let bandMeters: Float
  private var sums: [Sums]

  init(size: SIMD3<Int>, voxelMeters: Float, bandMeters: Float, worldFromBox: Pose) {
    (self.size, self.voxelMeters, self.bandMeters) = (size, voxelMeters, bandMeters)
    self.worldFromBox = worldFromBox
    sums = Array(repeating: .zero, count: size.x * size.y * size.z)
  }

  mutating func integrate(_ view: DepthView) {
    let (size, voxelMeters, perBand) = (size, voxelMeters, 1 / bandMeters)
    let (cameraFromBox, camera) = (view.worldFromCamera.inverse * worldFromBox, view.intrinsics)
    let step = cameraFromBox.rotation.x * voxelMeters
    let (width, height) = (Float(camera.width), Float(camera.height))
    sums.withUnsafeMutableBufferPointer { buffer in
      let sums = buffer
      view.pixels.pixels.withUnsafeBufferPointer { pixels in
        Parallel.forEachRange(size.y * size.z, size: 256) { rows in
          for row in rows {
            let first =
              cameraFromBox
              * ((Vector3(0, Float(row % size.y), Float(row / size.y)) + 0.5) * voxelMeters)
            for x in 0..<size.x {
              let point = first + step * Float(x)
              let place = camera.project(point) + 0.5
              guard point.z > 0, place.x >= 0, place.y >= 0, place.x < width, place.y < height
              else { continue }
              let (column, line) = (Int(place.x), Int(place.y))
              sums[row * size.x + x] += Self.vote(
                of: pixels[line * camera.width + column],
                offset: place - SIMD2(Float(column), Float(line)) - 0.5,
                atDepth: point.z, perBand: perBand)
            }
          }
        }
      }
    }
  }

  /// On a voxel that lies `offset` from the pixel's centre.
  @inline(__always) private static func vote(
    of pixel: DepthView.Pixel, offset: SIMD2<Float>, atDepth z: Float, perBand: Float
  ) -> Sums {
    let ahead =
      (pixel.depthMeters + pixel.slope.x * offset.x + pixel.slope.y * offset.y - z) * perBand
    let distance = ahead * pixel.distancePerDepth
    var vote = Sums.zero
    if distance >= 1 {
      vote = Sums(1, 1, -ThinParts.missWeight) * pixel.freeWeight
    } else if distance > -1, ahead > -grazingBands {
      vote = Sums(distance, 1, 0) * (pixel.surfaceWeight * (1 + fadeBehind * min(distance, 0)))
    }
    guard pixel.thinWeight > 0 else { return vote }
    let along = (1 - z / pixel.depthMeters) / ThinParts.stretchShare
    vote.z = pixel.thinWeight * (along > 1 ? -ThinParts.missWeight : max(0, 1 - along * along))
    return vote
  }

  var thinVotes: DenseField { DenseField(size: size, values: sums.map { $0.z }) }

  /// Distances in bands, negative inside. What no frame saw is parted by the least surface that
  /// agrees with what they did see.
  func completed() -> DenseField {
    @inline(__always) func voxel(_ x: Int, _ y: Int, _ z: Int) -> Sums {
      sums[(z * size.y + y) * size.x + x]
    }
    let evidence = DenseField(size: size) { x, y, z in
      let (sum, weight) = (voxel(x, y, z).x, voxel(x, y, z).y)
      return (3 * sum / max(weight, 1)).clamped(to: -1...1)
    }
    let guess = LeastSurface.sides(given: evidence.halved())
    return DenseField(size: size) { x, y, z in
      let prior = guess.doubled(x, y, z) * Self.guessWeight
      return (voxel(x, y, z).x + prior) / (voxel(x, y, z).y + Self.guessWeight)
    }
  }
}
