import ScanloomCore

extension Quilt {
  /// Detail passes from one patch to the next over this share of a step, and broad colour over all of it.
  private static let seamShare: Float = 0.25
  /// What was seen gives way to the patches over these distances, in detail and in broad colour.
  private static let (detailFadeMeters, broadFadeMeters): (Float, Float) = (0.04, 0.2)
  private static let broadReach = 2
  /// Draws the patches to the usual look far from what was seen, so that no shadow is carried across a gap.
  private static let gainDecay: Float = 0.04
  private static let relaxingRounds = 200

  /// Paints the patches over the gap, and changes nothing but `cells`.
  func sew(into picture: inout FacePicture, over gap: Mask, within cells: Mask) {
    let numbers = patchNumbers()
    let (gains, offsets, step) = (evenGains(numbers: numbers), patches.map(\.offset), step)
    let (scale, source, gapMeters) = (picture.scale, picture.texels, gap.distancesMeters())
    /// The patches over a place in cells, with their shares where they change over `seam` of a step.
    @inline(__always) func blend<Value: Blendable>(
      at place: Vector2, seam: Float, _ value: (Int) -> Value
    ) -> Value? {
      let steps = place / Float(step)
      let first = SIMD2(Int(steps.x), Int(steps.y))
      let ramp: Vector2 = (steps - Vector2(Float(first.x), Float(first.y)) - 0.5) / seam + 0.5
      let along = Vector2(ramp.x.clamped(to: 0...1), ramp.y.clamped(to: 0...1))
      var (sum, total) = (Value.zero, Float(0))
      for corner in 0..<4 {
        let weight =
          (corner & 1 == 0 ? 1 - along.x : along.x) * (corner < 2 ? 1 - along.y : along.y)
        let number = numbers[first.x + corner & 1, first.y + corner >> 1]
        if weight > 0, number >= 0 {
          (sum, total) = (sum + value(Int(number)) * weight, total + weight)
        }
      }
      return total > 0 ? sum * (1 / total) : nil
    }
    let detailShares = gapMeters.map { max(1 - $0 / Self.detailFadeMeters, 0) }
    let broad = looks.blurred(reach: Self.broadReach, within: anchors)
    let evening = Raster<Look>(width: looks.width, height: looks.height) { x, y in
      func value(_ index: Int) -> Look {
        (offsets[index].map { broad[x + $0.x, y + $0.y] } ?? plain) + gains[index]
      }
      let place = Vector2(Float(x), Float(y)) + 0.5
      guard gapMeters[x, y] < Self.broadFadeMeters, gap[x, y] || lit[x, y],
        let wide = blend(at: place, seam: 1, value),
        let narrow = blend(at: place, seam: Self.seamShare, value)
      else { return .one }
      let (detail, share) = (detailShares[x, y], 1 - gapMeters[x, y] / Self.broadFadeMeters)
      let change: Look = (wide - broad[x, y]) * share - (narrow - broad[x, y]) * detail
      return Look(change.factors, 0)
    }
    let factors = gains.map { Look($0.factors, 0) }
    let plainLevels = Look(plain.factors, 0)
    @inline(__always) func texel(_ x: Int, _ y: Int, column: Int, row: Int) -> RGBA {
      var levels = Look(source[x, y].levels + Look.blackLevel, 0)
      let share = detailShares[column, row]
      if share > 0,
        let sewn = blend(
          at: (Vector2(Float(x), Float(y)) + 0.5) / Float(scale), seam: Self.seamShare,
          { index in
            let copied = offsets[index].map {
              Look(source[x + $0.x * scale, y + $0.y * scale].levels + Look.blackLevel, 0)
            }
            return (copied ?? plainLevels) * factors[index]
          })
      {
        levels += (sewn - levels) * share
      }
      levels = levels * evening[column, row] - Look.blackLevel
      return RGBA(levels: Vector3(levels.x, levels.y, levels.z))
    }
    picture.texels.pixels.withUnsafeMutableBufferPointer { texels in
      for row in 0..<cells.height {
        for column in 0..<cells.width
        where gapMeters[column, row] < Self.broadFadeMeters && cells[column, row] {
          for y in row * scale..<(row + 1) * scale {
            for x in column * scale..<(column + 1) * scale {
              texels[y * source.width + x] = texel(x, y, column: column, row: row)
            }
          }
        }
      }
    }
  }

  /// For each node, the patch around it, or -1.
  private func patchNumbers() -> Raster<Int32> {
    var numbers = Raster<Int32>(
      width: looks.width / step + 2, height: looks.height / step + 2, repeating: -1)
    for (index, patch) in patches.enumerated() {
      numbers[patch.node.x, patch.node.y] = Int32(index)
    }
    return numbers
  }

  /// The gains at which the patches agree best with the anchors and with one another. Those that
  /// were found one by one would leave a step wherever two fronts met.
  private func evenGains(numbers: Raster<Int32>) -> [Look] {
    var held = [(sum: Look, weight: Float)](
      repeating: (.zero, Self.gainDecay), count: patches.count)
    var links = [[(other: Int, gap: Look, weight: Float)]](repeating: [], count: patches.count)
    let perCell = 1 / Float(4 * step * step)
    for (index, patch) in patches.enumerated() {
      patch.box.forEachCell {
        held[index].sum +=
          (plain - look(of: patch, $0, $1)) * (Self.gainDecay / Float(patch.box.area))
        guard lit[$0, $1] else { return }
        held[index].sum += (looks[$0, $1] - look(of: patch, $0, $1)) * (4 * perCell)
        held[index].weight += 4 * perCell
      }
      for shift in [SIMD2(1, 0), SIMD2(0, 1)] {
        let other = Int(numbers[nearest: patch.node.x + shift.x, patch.node.y + shift.y])
        guard other >= 0, other != index else { continue }
        let shared = patch.box.clamped(to: patches[other].box)
        guard shared.area > 0 else { continue }
        var gap = Look.zero
        shared.forEachCell { gap += look(of: patches[other], $0, $1) - look(of: patch, $0, $1) }
        gap /= Float(shared.area)
        let weight = Float(shared.area) * perCell
        links[index].append((other, gap, weight))
        links[other].append((index, -gap, weight))
      }
    }
    var gains = patches.map(\.gain)
    for _ in 0..<Self.relaxingRounds {
      for index in gains.indices {
        var (sum, weight) = held[index]
        for link in links[index] {
          (sum, weight) = (sum + (gains[link.other] + link.gap) * link.weight, weight + link.weight)
        }
        gains[index] = sum / weight
      }
    }
    return gains
  }
}
