import ScanloomCore

/// Writes LAS 1.2, the version that everything opens: point format 2 with colours, 0 without.
enum LASWriter {
  static func write(_ mesh: Mesh, to target: ModelTarget) throws {
    let bounds = mesh.bounds
    let centre = (mesh.origin + bounds.center.widened).rounded(.toNearestOrEven)
    // The finest decimal step, down to a micrometre, at which every point fits in 32 bits.
    let reach = (bounds.max.widened - bounds.min.widened).max() / 2 + 1
    var step = SIMD3(repeating: pow(10, max(-6, log10(reach / 2e9).rounded(.up))))
    // Only degrees give a small origin with a fraction, and they need finer steps.
    let span = Double(max(bounds.size.x, bounds.size.y))
    if mesh.origin.x != mesh.origin.x.rounded(), max(abs(mesh.origin.x), abs(mesh.origin.y)) <= 360
    {
      let finest = pow(10, log10((span / 2 + 1) / 2e9).rounded(.up))
      (step.x, step.y) = (finest, finest)
    }
    let shift = mesh.origin - centre
    @inline(__always) func stored(_ position: Vector3) -> SIMD3<Double> {
      let steps = (position.widened + shift) / step
      return SIMD3(steps.x.rounded(), steps.y.rounded(), steps.z.rounded())
    }
    let file = target.files.main
    let recordBytes = mesh.colors.isEmpty ? 20 : 26
    try file.append(header(pointCount: mesh.positions.count, recordBytes: recordBytes))
    let (low, high) = (stored(bounds.min) * step + centre, stored(bounds.max) * step + centre)
    try file.append([step.x, step.y, step.z, centre.x, centre.y, centre.z])
    try file.append([high.x, low.x, high.y, low.y, high.z, low.z])
    try file.appendRows(mesh.positions.count, maxRowBytes: recordBytes, reporter: target.reporter) {
      index, row in
      let steps = stored(mesh.positions[index])
      for axis in 0..<3 { row.put(Int32(steps[axis].clamped(to: -2.1e9...2.1e9))) }
      // No intensity, then "return 1 of 1", then no class, angle or source.
      row.put(UInt64(0b1001) << 16)
      guard !mesh.colors.isEmpty else { return }
      let color = mesh.colors[index]
      row.pack(SIMD3(UInt16(color.r) * 257, UInt16(color.g) * 257, UInt16(color.b) * 257))
    }
  }

  /// The header as far as its scales. It has no date, so that the same input gives the same bytes.
  private static func header(pointCount: Int, recordBytes: Int) -> [UInt8] {
    var bytes = Array("LASF".utf8) + [UInt8](repeating: 0, count: 20) + [1, 2]
    for name in ["OTHER", "Scanloom"] {
      bytes += name.utf8
      bytes += repeatElement(0, count: 32 - name.count)
    }
    bytes.put(UInt32(0))
    bytes.put(UInt16(LASReader.leastHeaderBytes))
    bytes.put(UInt32(LASReader.leastHeaderBytes), 0)
    bytes.append(recordBytes == 20 ? 0 : 2)
    bytes.put(UInt16(recordBytes))
    bytes.put(UInt32(clamping: pointCount), UInt32(clamping: pointCount), 0, 0, 0, 0)
    return bytes
  }
}
