import ScanloomCore

/// The fast way through binary faces: if all are triangles, their records have one size, and so
/// can be read on all cores.
struct PLYTriangles {
  /// Something that the general reader must look at: a polygon, or a fault to report.
  private struct Irregularity: Error {}

  let stride: Int
  private let count: Int
  private let listOffset: Int

  /// Nil unless the element's only list is the usual one, a byte and 32-bit indices, and it has
  /// no colours.
  init?(_ element: PLYHeader.Element) {
    let properties = element.properties
    let lists = properties.indices.filter { properties[$0].lengthType != nil }
    guard element.name == "face", element.color == nil, lists.count == 1,
      case let list = properties[lists[0]],
      list.holdsVertexIndices, list.lengthType == .uint8, [.int32, .uint32].contains(list.type)
    else { return nil }
    (stride, count) = (element.leastBytes + 12, element.count)
    listOffset = properties[..<lists[0]].reduce(0) { $0 + $1.type.byteCount }
  }

  /// The triangles from `offset` on, or nil if there is anything else among them.
  func read(_ source: ModelSource, at offset: Int, vertexCount: Int, isBigEndian: Bool) throws
    -> [Triangle]?
  {
    guard count <= (source.file.byteCount - offset) / stride else { return nil }
    do {
      return try [Triangle](count: count) { triangles in
        try source.readRecords(count: count, stride: stride, at: offset) { bytes, first in
          let piece = UnsafeMutableBufferPointer(rebasing: triangles[first...])
          let largest = bytes.withUnsafeBytes { decode($0, into: piece, isBigEndian: isBigEndian) }
          guard largest < vertexCount else { throw Irregularity() }
        }
      }
    } catch is Irregularity {
      return nil
    }
  }

  /// Returns the largest index, or `max` on meeting a face that is not a triangle.
  private func decode(
    _ bytes: UnsafeRawBufferPointer, into triangles: UnsafeMutableBufferPointer<Triangle>,
    isBigEndian: Bool
  ) -> UInt32 {
    var largest: UInt32 = 0
    for face in 0..<bytes.count / stride {
      let list = face * stride + listOffset
      guard bytes[list] == 3 else { return .max }
      @inline(__always) func corner(_ offset: Int) -> UInt32 {
        let stored = bytes.loadUnaligned(fromByteOffset: list + offset, as: UInt32.self)
        return isBigEndian ? stored.byteSwapped : stored
      }
      let triangle = Triangle(corner(1), corner(5), corner(9))
      largest = max(max(largest, triangle.x), max(triangle.y, triangle.z))
      triangles[face] = triangle
    }
    return largest
  }
}
