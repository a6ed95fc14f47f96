extension SIMD3 where Scalar == UInt32 {
  /// The low ten bits of each axis, interleaved. Cells with near codes are near in space.
  @inlinable @inline(__always)
  package var mortonCode: UInt32 {
    var bits = SIMD4(self, 0) & 1023
    bits = (bits | bits &<< 16) & 0x0300_00FF
    bits = (bits | bits &<< 8) & 0x0300_F00F
    bits = (bits | bits &<< 4) & 0x030C_30C3
    bits = (bits | bits &<< 2) & 0x0924_9249
    return bits.x | bits.y << 1 | bits.z << 2
  }
}

extension SIMD3 where Scalar == Float {
  /// The code of the unit cell that holds the point, or of the nearest from zero to `lastCell`.
  @inlinable @inline(__always)
  package func mortonCode(lastCell: Float) -> UInt32 {
    let cell = Self.zero.greater(self).lesser(Self(repeating: lastCell))
    return SIMD3<UInt32>(UInt32(cell.x), UInt32(cell.y), UInt32(cell.z)).mortonCode
  }
}
