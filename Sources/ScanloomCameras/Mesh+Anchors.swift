#if os(iOS) || os(Linux)
  import ScanloomCore
  import ScanloomLive

  extension Mesh {
    /// ARKit's own mesh: every `ARMeshAnchor` among `anchors`, in world coordinates and without
    /// colour. Neighbouring anchors are not joined.
    public init(anchors: [ARAnchor]) throws {
      self.init()
      for case let anchor as ARMeshAnchor in anchors {
        let geometry = anchor.geometry
        let worldFromAnchor = Pose(columns: anchor.transform.columns)
        let first = UInt32(positions.count)
        triangles += try geometry.faces.triangles(below: geometry.vertices.count).map {
          $0 &+ first
        }
        positions += try geometry.vertices.vectors().map { worldFromAnchor * $0 }
        normals += try geometry.normals.vectors().map { worldFromAnchor.rotation * $0 }
      }
      if normals.count != positions.count { normals = [] }
    }
  }

  private let unreadableAnchor = ScanloomError(
    .unsupportedFormat, "a mesh anchor is not laid out as triangles")

  extension ARGeometrySource {
    /// They are packed in 12 bytes, so they cannot be read as `SIMD3`, which has 16.
    fileprivate func vectors() throws -> [Vector3] {
      guard format == .float3, count == 0 || offset + (count - 1) * stride + 12 <= buffer.length
      else { throw unreadableAnchor }
      return (0..<count).map { index in
        let start = buffer.contents() + offset + index * stride
        let (x, y, z) = UnsafeRawPointer(start).loadUnaligned(as: (Float, Float, Float).self)
        return Vector3(x, y, z)
      }
    }
  }

  extension ARGeometryElement {
    fileprivate func triangles(below vertexCount: Int) throws -> [Triangle] {
      guard indexCountPerPrimitive == 3, bytesPerIndex == 2 || bytesPerIndex == 4,
        3 * count * bytesPerIndex <= buffer.length
      else { throw unreadableAnchor }
      return try (0..<count).map { face in
        let triangle = Triangle(index(3 * face), index(3 * face + 1), index(3 * face + 2))
        guard Int(triangle.max()) < vertexCount else { throw unreadableAnchor }
        return triangle
      }
    }

    private func index(_ place: Int) -> UInt32 {
      let start = UnsafeRawPointer(buffer.contents() + place * bytesPerIndex)
      return bytesPerIndex == 2 ? UInt32(start.load(as: UInt16.self)) : start.load(as: UInt32.self)
    }
  }
#endif
