import ScanloomCore

/// PlayCanvas's compressed PLY. Each splat holds fractions of the ranges that its chunk gives.
enum CompressedSplatReader {
  private static let splatsInChunk = 256

  static func recognizes(_ header: PLYHeader) -> Bool {
    header.encoding != .ascii
      && header.elements.contains { $0.properties.contains { $0.name == "packed_position" } }
  }

  static func read(_ source: ModelSource, header: PLYHeader) throws -> ModelDraft {
    var offset = header.byteCount
    var tables: [String: Table] = [:]
    for element in header.elements {
      guard !element.hasLists else { throw ScanloomError("its \(element.noun) hold lists") }
      try source.checkRoom(for: element.count, element.noun, stride: element.leastBytes, at: offset)
      let size = element.count * element.leastBytes
      if ["chunk", "vertex"].contains(element.name) {
        tables[element.name] = Table(
          element: element, bytes: try source.file.read(offset: offset, count: size),
          isBigEndian: header.encoding == .bigEndian)
      }
      offset += size
    }
    guard let chunks = tables["chunk"], let splats = tables["vertex"],
      let places = splats.words("packed_position"), let colors = splats.words("packed_color"),
      let (low, high) = chunks.ranges(of: ["x", "y", "z"]),
      low.count * splatsInChunk >= places.count
    else { throw ScanloomError("its compressed splats lack their chunks, positions or colours") }
    // Older files have colours from 0 to 1 in every chunk.
    let shades = chunks.ranges(of: ["r", "g", "b"])
    return Splats.draft(count: places.count, origin: source.origin) { index in
      let (chunk, place, color) = (index / splatsInChunk, places[index], colors[index])
      let steps = SIMD3<UInt32>(place >> 21, place >> 11 & 1023, place & 2047)
      let fraction = SIMD3<Double>(steps) / SIMD3(2047, 1023, 2047)
      var shade =
        SIMD3<Double>(SIMD3<UInt32>(color >> 24, color >> 16 & 255, color >> 8 & 255)) / 255
      if let (dark, bright) = shades { shade = dark[chunk] + (bright[chunk] - dark[chunk]) * shade }
      return (
        low[chunk] + (high[chunk] - low[chunk]) * fraction, RGBA(levels: shade.narrowed * 255)
      )
    }
  }

  private struct Table {
    let element: PLYHeader.Element
    let bytes: [UInt8]
    let isBigEndian: Bool

    func words(_ name: String) -> [UInt32]? {
      column(name)?.map { UInt32($0.clamped(to: 0...Double(UInt32.max))) }
    }

    func ranges(of axes: [String]) -> (low: [SIMD3<Double>], high: [SIMD3<Double>])? {
      let columns = ["min_", "max_"].flatMap { end in axes.compactMap { column(end + $0) } }
      guard columns.count == 6 else { return nil }
      func vectors(from first: Int) -> [SIMD3<Double>] {
        (0..<element.count).map { row in SIMD3(columns[first..<first + 3].map { $0[row] }) }
      }
      return (vectors(from: 0), vectors(from: 3))
    }

    private func column(_ name: String) -> [Double]? {
      let (properties, stride) = (element.properties, element.leastBytes)
      guard let index = properties.firstIndex(where: { $0.name == name }) else { return nil }
      let offset = properties[..<index].reduce(0) { $0 + $1.type.byteCount }
      return bytes.withUnsafeBytes { bytes in
        (0..<element.count).map {
          properties[index].type.load(
            bytes.baseAddress! + $0 * stride + offset, isBigEndian: isBigEndian)
        }
      }
    }
  }
}
