import ScanloomCodecs
import ScanloomCore

package func raw<Value: BitwiseCopyable>(_ values: [Value]) -> [UInt8] {
  values.withUnsafeBytes(Array.init)
}

package func json(_ numbers: [Float]) -> JSON { .array(numbers.map { JSON($0) }) }

package func joined(_ numbers: [Float], _ separator: String = " ") -> String {
  numbers.map(\.description).joined(separator: separator)
}

package func text(_ lines: [String]) -> [UInt8] { lines.flatMap { ($0 + "\n").utf8 } }

package func text(_ numbers: [Float], perLine: Int, separator: String = " ") -> [UInt8] {
  let starts = stride(from: 0, to: numbers.count, by: perLine)
  return text(starts.map { joined(Array(numbers[$0..<$0 + perLine]), separator) })
}

extension Intrinsics {
  package var matrix: [Float] { [fx, 0, cx, 0, fy, cy, 0, 0, 1] }
  package var columns: [Float] { [fx, 0, 0, 0, fy, 0, cx, cy, 1] }
  package var matrix4: [Float] { [fx, 0, cx, 0, 0, fy, cy, 0, 0, 0, 1, 0, 0, 0, 0, 1] }
}

extension Pose {
  package var matrix: [Float] {
    let (byRows, shift) = (rotation.transposed, translation)
    let rows = [SIMD4(byRows.x, shift.x), SIMD4(byRows.y, shift.y), SIMD4(byRows.z, shift.z)]
    return rows.flatMap { [$0.x, $0.y, $0.z, $0.w] } + [0, 0, 0, 1]
  }

  package var tum: [Float] {
    let turn = rotation.quaternion
    return [translation.x, translation.y, translation.z, turn.x, turn.y, turn.z, turn.w]
  }
}

extension Frame {
  package var confidenceBytes: Raster<UInt8> {
    confidence?.map(\.rawValue) ?? depthMeters.map { _ in 2 }
  }

  package func depthUnits(_ perMeter: Float) -> Raster<UInt16> {
    depthMeters.map { UInt16($0 * perMeter + 0.5) }
  }

  package func depthPNG(_ perMeter: Float = 1000) throws -> [UInt8] {
    try ImageCodec.encodePNG(depthUnits(perMeter))
  }

  /// Black where the frame has none.
  package var photograph: Raster<RGBA> { color ?? depthMeters.map { _ in RGBA(0, 0, 0) } }

  package func jpeg() throws -> [UInt8] { try ImageCodec.encodeJPEG(photograph, quality: 90) }
}

/// A zip whose entries are deflated and stored by turns, or all stored.
package func zipped(_ files: Files, deflates: Bool = true) throws -> [UInt8] {
  var (body, directory) = ([UInt8](), [UInt8]())
  for (index, name) in files.keys.sorted().enumerated() {
    let (bytes, method) = (files[name] ?? [], UInt16(deflates && index % 2 == 0 ? 8 : 0))
    let packed = method == 8 ? try Deflate.pack(bytes, wrapper: .raw) : bytes
    let sizes = [Deflate.crc32(bytes[...]), UInt32(packed.count), UInt32(bytes.count)]
    let shared = raw([20, 0, method, 0, 0]) + raw(sizes) + raw([UInt16(name.utf8.count), 0])
    let place = raw([0, 0, 0, 0, 0] as [UInt16]) + raw([UInt32(body.count)])
    directory += [[0x50, 0x4B, 1, 2, 20, 0], shared, place, Array(name.utf8)].joined()
    body += [[0x50, 0x4B, 3, 4], shared, Array(name.utf8), packed].joined()
  }
  let counts = raw([0, 0, UInt16(files.count), UInt16(files.count)])
  let end = [
    [0x50, 0x4B, 5, 6], counts, raw([UInt32(directory.count), UInt32(body.count)]), [0, 0],
  ]
  return body + directory + end.flatMap { $0 }
}
