import ScanloomCore
import ScanloomFusion

/// Parts a box into solid and empty with as little surface as the evidence allows: total variation
/// with a linear cost, by the primal-dual method (Chambolle and Pock, 2011), from coarse to fine.
///
/// The box's floor costs nothing, so a shape may stand on it. Beyond its other sides all is empty.
enum LeastSurface {
  /// A voxel of sure evidence is worth this many faces of a voxel.
  private static let evidenceWeight: Float = 3
  /// The product of the two steps must be at most 1/12 in three dimensions.
  private static let step: Float = 0.288
  private static let (rounds, coarsestSide) = (60, 12)

  /// From −1 for solid to 1 for empty, as `evidence` is; 0 there means that nothing is known.
  static func sides(given evidence: DenseField) -> DenseField {
    let size = evidence.size
    let coarse = size.max() > coarsestSide ? sides(given: evidence.halved()) : nil
    var sides = DenseField(size: size) { x, y, z in coarse?.doubled(x, y, z) ?? 0 }
    var (ahead, flows) = (sides.values, [Vector3](repeating: .zero, count: sides.values.count))
    let (row, layer) = (size.x, size.x * size.y)
    sides.values.withUnsafeMutableBufferPointer { sides in
      ahead.withUnsafeMutableBufferPointer { ahead in
        flows.withUnsafeMutableBufferPointer { flows in
          let (sides, ahead, flows) = (sides, ahead, flows)
          for _ in 0..<rounds {
            forEachVoxel(of: size) { x, y, z, index in
              let next = Vector3(
                x + 1 < size.x ? ahead[index + 1] : 1, y + 1 < size.y ? ahead[index + row] : 1,
                z + 1 < size.z ? ahead[index + layer] : 1)
              let flow = flows[index] + (next - ahead[index]) * step
              flows[index] = flow / max(1, flow.length)
            }
            forEachVoxel(of: size) { x, y, z, index in
              guard x > 0, z > 0 else {
                (sides[index], ahead[index]) = (1, 1)
                return
              }
              let inflow =
                flows[index - 1].x + (y > 0 ? flows[index - row].y : 0) + flows[index - layer].z
              let force = flows[index].sum() - inflow + evidenceWeight * evidence.values[index]
              let side = (sides[index] + step * force).clamped(to: -1...1)
              (sides[index], ahead[index]) = (side, 2 * side - sides[index])
            }
          }
        }
      }
    }
    return sides
  }

  @inline(__always) private static func forEachVoxel(
    of size: SIMD3<Int>, _ body: (_ x: Int, _ y: Int, _ z: Int, _ index: Int) -> Void
  ) {
    Parallel.forEachRange(size.z, size: 1 + 16384 / (size.x * size.y)) { layers in
      for z in layers {
        for y in 0..<size.y {
          for x in 0..<size.x { body(x, y, z, (z * size.y + y) * size.x + x) }
        }
      }
    }
  }
}
