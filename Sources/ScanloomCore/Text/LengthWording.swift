extension Float {
  /// A length in metres, in a fitting unit and to three figures: "1.25 mm", "19.7 mm" or "2.50 m".
  package var asLength: String {
    guard self > 0, isFinite else { return "\(self == 0 ? "0" : description) mm" }
    let (value, unit) = self < 1 ? (self * 1000, "mm") : (self, "m")
    return
      "\(value.fixed(Int(2 - log10(value * 1.0001).rounded(.down)).clamped(to: 0...6))) \(unit)"
  }
}
