import ScanloomCore

/// `bytes` cut short at up to `cuts` lengths, and then with a few bytes changed in seeded ways.
/// Half of the changes fall in the first bytes, where headers are.
package func damagedCopies(of bytes: [UInt8], cuts: Int = .max, corruptions: Int) -> [[UInt8]] {
  var random = SeededRandom(seed: UInt64(bytes.count))
  let lengths = stride(from: 0, to: bytes.count, by: max(1, bytes.count / cuts))
  let awkward: [UInt8] = [0, 1, 0x7F, 0x80, 0xFF] + "-9e. \n".utf8
  let corrupted = (0..<corruptions).map { trial in
    var copy = bytes
    let reach = trial % 2 == 0 ? copy.count : min(copy.count, 400)
    for _ in 0...trial % 3 {
      let pick = Int(random.next() % UInt64(2 * awkward.count))
      copy[Int(random.next() % UInt64(reach))] =
        pick < awkward.count ? awkward[pick] : UInt8(truncatingIfNeeded: random.next())
    }
    return copy
  }
  return lengths.map { Array(bytes[..<$0]) } + corrupted
}
