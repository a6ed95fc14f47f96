import ScanloomCore

extension ScanloomError {
  static var corruptCompression: ScanloomError {
    ScanloomError("its compressed data is corrupt or cut short")
  }
}

/// Runs a system codec that expands its input `maxRatio` times at most, and so refuses an
/// impossible `count` before any allocation.
func unpackExactly(
  _ count: Int, from bytes: ArraySlice<UInt8>, maxRatio: Int,
  _ unpack: (UnsafeRawBufferPointer, UnsafeMutableRawBufferPointer) -> Int?
) throws -> [UInt8] {
  guard count >= 0, count / maxRatio <= bytes.count else {
    throw ScanloomError("\(bytes.count) compressed bytes cannot hold the \(count) it claims")
  }
  return try [UInt8](unsafeUninitializedCapacity: count) { output, filled in
    let target = UnsafeMutableRawBufferPointer(start: output.baseAddress, count: count)
    guard bytes.withUnsafeBytes({ unpack($0, target) }) == count else {
      throw ScanloomError.corruptCompression
    }
    filled = count
  }
}

/// The output of a decoder that copies literals and repeats earlier bytes, with every copy checked.
struct MatchOutput {
  private(set) var bytes: [UInt8] = []
  private(set) var count = 0

  var isFull: Bool { count == bytes.count }

  /// Makes room for `more` bytes, and no others can be written.
  mutating func grow(by more: Int) { bytes += repeatElement(0, count: more) }

  @inline(__always)
  mutating func copy(_ length: Int, from source: [UInt8], at start: Int) throws {
    guard length <= bytes.count - count, length <= source.count - start else {
      throw ScanloomError.corruptCompression
    }
    let first = count
    bytes.withUnsafeMutableBufferPointer { bytes in
      source.withUnsafeBufferPointer { source in
        for index in 0..<length { bytes[first &+ index] = source[start &+ index] }
      }
    }
    count += length
  }

  /// The stretch may overlap its own copy, which is how runs are stored.
  @inline(__always)
  mutating func `repeat`(_ length: Int, from distance: Int) throws {
    guard length <= bytes.count - count, length == 0 || (distance > 0 && distance <= count) else {
      throw ScanloomError.corruptCompression
    }
    let first = count
    bytes.withUnsafeMutableBufferPointer { bytes in
      for index in first..<first + length { bytes[index] = bytes[index &- distance] }
    }
    count += length
  }
}
