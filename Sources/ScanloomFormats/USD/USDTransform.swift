import ScanloomCore

extension USDStage.Prim {
  /// The prim's placement, from that of its parent and its own `xformOpOrder`.
  func placement(under parent: Placement, root: Placement) throws -> Placement {
    var result = parent
    let inverse = "!invert!"
    for entry in self["xformOpOrder"]?.items.compactMap(\.text) ?? [] {
      guard entry != "!resetXformStack!" else {
        result = root
        continue
      }
      let name = entry.hasPrefix(inverse) ? String(entry.dropFirst(inverse.count)) : entry
      guard let numbers = self[name]?.numbers else { continue }
      let kind = name.split(separator: ":").dropFirst().first ?? ""
      guard let step = Self.operation(kind, numbers) else {
        throw ScanloomError("'\(name)' is not a transform that can be read")
      }
      result = result.after(entry == name ? step : step.inverse)
    }
    return result
  }

  private static func operation(_ kind: Substring, _ numbers: [Double]) -> Placement? {
    // A kind may end in the axes that its numbers are for, as in "rotateZYX" or "scaleX".
    let verb = kind.prefix { $0.isLowercase }
    let axes = kind.dropFirst(verb.count).compactMap { ["X", "Y", "Z"].firstIndex(of: $0) }
    func vector(otherwise value: Double) -> SIMD3<Double>? {
      if numbers.count == 3 { return SIMD3(numbers) }
      guard numbers.count == 1, axes.count == 1 else { return nil }
      var vector = SIMD3(repeating: value)
      vector[axes[0]] = numbers[0]
      return vector
    }
    switch verb {
    case "translate": return vector(otherwise: 0).map { Placement(translation: $0) }
    case "scale": return vector(otherwise: 1).map { Placement(translation: .zero, scale: $0) }
    case "transform" where numbers.count == 16: return Placement(columns: numbers)
    case "orient" where numbers.count == 4:
      return Placement(translation: .zero, quaternion: SIMD4(SIMD3(numbers[1...]), numbers[0]))
    case "rotate":
      guard let degrees = vector(otherwise: 0) else { return nil }
      return axes.reduce(Placement(translation: .zero)) { earlier, axis in
        var quaternion = SIMD4(0, 0, 0, cos(degrees[axis] * .pi / 360))
        quaternion[axis] = sin(degrees[axis] * .pi / 360)
        return Placement(translation: .zero, quaternion: quaternion).after(earlier)
      }
    default: return nil
    }
  }
}
