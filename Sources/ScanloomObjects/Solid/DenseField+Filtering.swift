import ScanloomCore
import ScanloomFusion

extension DenseField {
  /// Asks for each voxel's value, from several threads.
  @inline(__always)
  init(size: SIMD3<Int>, valueAt: (_ x: Int, _ y: Int, _ z: Int) -> Float) {
    let values = [Float](count: size.x * size.y * size.z) { values in
      Parallel.forEachRange(size.y * size.z, size: 1 + 65536 / size.x) { rows in
        for row in rows {
          let (z, y) = row.quotientAndRemainder(dividingBy: size.y)
          for x in 0..<size.x { values[row * size.x + x] = valueAt(x, y, z) }
        }
      }
    }
    self.init(size: size, values: values)
  }

  /// The greatest value within `reach` voxels along each axis.
  func dilated(by reach: Int) -> DenseField {
    var (field, reached) = (self, 0)
    while reached < reach {
      let step = min(2 * reached + 1, reach - reached)
      field = field.filtered(step: step) { max($0, $1, $2) }
      reached += step
    }
    return field
  }

  /// The field with its dips filled, where they are up to twice `reach` wide.
  func closed(by reach: Int) -> DenseField { dilated(by: reach).negated.dilated(by: reach).negated }

  func blurred() -> DenseField { filtered(step: 1) { ($0 + $2) / 4 + $1 / 2 } }

  var negated: DenseField { DenseField(size: size, values: values.map { -$0 }) }

  /// Along each axis in turn, combines each value with those `step` before and after it.
  @inline(__always)
  private func filtered(step: Int, _ combine: (Float, Float, Float) -> Float) -> DenseField {
    var field = self
    for axis in 0..<3 where size[axis] > 1 {
      let (source, last, stride) = (
        field.values, size[axis] - 1, [1, size.x, size.x * size.y][axis]
      )
      field = DenseField(size: size) { x, y, z in
        let (index, place) = ((z * size.y + y) * size.x + x, axis == 0 ? x : axis == 1 ? y : z)
        return combine(
          source[index - min(step, place) * stride], source[index],
          source[index + min(step, last - place) * stride])
      }
    }
    return field
  }

  /// The means of eight voxels each.
  func halved() -> DenseField {
    DenseField(size: (size &+ 1) / 2) { x, y, z in
      (0..<8).reduce(0) { sum, corner in
        sum + self[
          min(2 * x + corner & 1, size.x - 1), min(2 * y + corner >> 1 & 1, size.y - 1),
          min(2 * z + corner >> 2, size.z - 1)] / 8
      }
    }
  }

  /// The interpolated value at a voxel of a field that is twice as fine.
  @inline(__always) func doubled(_ x: Int, _ y: Int, _ z: Int) -> Float {
    @inline(__always) func blend(_ fine: Int, _ side: Int, _ value: (Int) -> Float) -> Float {
      0.75 * value(fine / 2) + 0.25
        * value((fine / 2 + 2 * (fine & 1) - 1).clamped(to: 0...side - 1))
    }
    return blend(z, size.z) { z in blend(y, size.y) { y in blend(x, size.x) { self[$0, y, z] } } }
  }
}
