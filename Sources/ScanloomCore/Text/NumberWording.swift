extension BinaryFloatingPoint {
  /// The number with exactly this many decimals, whatever the locale.
  package func fixed(_ decimals: Int) -> String {
    let scaled = (Double(self) * pow(10, Double(decimals))).rounded()
    guard let whole = Int(exactly: scaled) else { return "\(Double(self))" }
    var digits = String(whole.magnitude)
    digits = String(repeating: "0", count: max(0, decimals + 1 - digits.count)) + digits
    if decimals > 0 { digits.insert(".", at: digits.index(digits.endIndex, offsetBy: -decimals)) }
    return (whole < 0 ? "-" : "") + digits
  }
}

extension Int {
  /// The number with commas between thousands.
  package var grouped: String {
    var text = ""
    for (place, digit) in String(magnitude).reversed().enumerated() {
      if place > 0 && place % 3 == 0 { text.append(",") }
      text.append(digit)
    }
    return (self < 0 ? "-" : "") + text.reversed()
  }

  /// "1 frame" or "1,200 frames".
  package func counting(_ singular: String, plural: String? = nil) -> String {
    "\(grouped) \(self == 1 ? singular : plural ?? singular + "s")"
  }
}
