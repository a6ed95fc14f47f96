import ScanloomCore

/// Compresses the photographs that a scan keeps for texturing. Any thread may call it.
public protocol PhotographCodec: Sendable {
  /// The photograph as bytes, which stay in memory and go to this codec alone. Alpha may be lost.
  func encode(_ photograph: Raster<RGBA>) throws -> [UInt8]

  /// The whole view, edge to edge. It may be smaller than it was, down to a longer side of
  /// `longSideAtLeast` pixels; nil asks for the full size.
  func decode(_ bytes: [UInt8], longSideAtLeast: Int?) throws -> Raster<RGBA>
}
