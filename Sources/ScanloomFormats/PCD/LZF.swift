import ScanloomCore

/// LZF, the compression inside PCD: runs of literal bytes, and copies from up to 8 kB back.
package enum LZF {
  private static let maxRun = 32
  private static let maxCopy = 264
  private static let window = 1 << 13

  package static func unpack(_ packed: [UInt8], count: Int) throws -> [UInt8] {
    // A copy takes three bytes.
    guard count <= packed.count * (maxCopy / 3) else {
      throw ScanloomError("\(packed.count) compressed bytes cannot hold the \(count) declared")
    }
    var bytes = [UInt8](repeating: 0, count: count)
    var (input, output) = (0, 0)
    var damage: ScanloomError {
      ScanloomError("the compressed data is damaged \(input) bytes after its start")
    }
    while input < packed.count {
      let control = Int(packed[input])
      input += 1
      if control < maxRun {
        guard control < packed.count - input, control < count - output else { throw damage }
        for index in 0...control { bytes[output + index] = packed[input + index] }
        (input, output) = (input + control + 1, output + control + 1)
        continue
      }
      let isLong = control >> 5 == 7
      guard input + (isLong ? 1 : 0) < packed.count else { throw damage }
      let length = control >> 5 + 2 + (isLong ? Int(packed[input]) : 0)
      input += isLong ? 2 : 1
      let distance = (control & 31) << 8 + Int(packed[input - 1]) + 1
      guard distance <= output, length <= count - output else { throw damage }
      for index in output..<output + length { bytes[index] = bytes[index - distance] }
      output += length
    }
    guard output == count else { throw damage }
    return bytes
  }

  /// Pieces are packed on all cores: none copies from another, so their streams simply join.
  package static func pack(_ bytes: [UInt8]) -> [UInt8] {
    Parallel.mapRanges(bytes.count, size: 1 << 20) { pack(bytes, range: $0) }
      .reduce(into: []) { $0 += $1 }
  }

  private static func pack(_ bytes: [UInt8], range: Range<Int>) -> [UInt8] {
    var packed: [UInt8] = []
    packed.reserveCapacity(range.count + range.count / maxRun + 1)
    var lastSeen = [Int](repeating: -window - 1, count: 1 << 14)
    var (place, pending) = (range.lowerBound, range.lowerBound)
    func flushLiterals(upTo end: Int) {
      for first in stride(from: pending, to: end, by: maxRun) {
        let run = bytes[first..<min(end, first + maxRun)]
        packed.append(UInt8(run.count - 1))
        packed += run
      }
    }
    while place + 2 < range.upperBound {
      let triple = Int(bytes[place]) << 16 | Int(bytes[place + 1]) << 8 | Int(bytes[place + 2])
      let slot = (triple &* 0x9E37_79B1) >> 18 & (lastSeen.count - 1)
      let earlier = lastSeen[slot]
      lastSeen[slot] = place
      let limit = place - earlier <= window ? min(maxCopy, range.upperBound - place) : 0
      var length = 0
      while length < limit, bytes[earlier + length] == bytes[place + length] { length += 1 }
      guard length >= 3 else {
        place += 1
        continue
      }
      flushLiterals(upTo: place)
      let distance = place - earlier - 1
      packed.append(UInt8(min(length - 2, 7) << 5 | distance >> 8))
      if length >= 9 { packed.append(UInt8(length - 9)) }
      packed.append(UInt8(distance & 255))
      place += length
      pending = place
    }
    flushLiterals(upTo: range.upperBound)
    return packed
  }
}
