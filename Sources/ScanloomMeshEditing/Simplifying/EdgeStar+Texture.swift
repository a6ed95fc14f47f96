import ScanloomCore

// A textured edge collapses onto one of its ends, whose texture coordinates are known exactly.
extension EdgeStar {
  /// Whether each face at the end that goes finds coordinates in its own chart at the end that
  /// stays, without being mirrored. So a seam's vertices can move only along the seam.
  func keepsTexture(of mesh: WorkingMesh, keepingFirst: Bool) -> Bool {
    guard let texture = mesh.texture else { return true }
    return survivors.allSatisfy { face in
      guard face.isAtFirst != keepingFirst else { return true }
      guard let source = sourceCorner(for: face, in: mesh) else { return false }
      guard texture.pages[mesh.inputFace(at: face.corner)] >= 0 else { return true }
      let ahead = texture.uvs[mesh.uvIndex(at: face.corner.nextCorner)]
      let behind = texture.uvs[mesh.uvIndex(at: face.corner.previousCorner)]
      func winding(from corner: UInt32) -> Float {
        let uv = texture.uvs[mesh.uvIndex(at: corner)]
        let (left, right) = (ahead - uv, behind - uv)
        return left.x * right.y - left.y * right.x
      }
      return winding(from: source) * winding(from: face.corner) >= 0
    }
  }

  func moveTexture(of mesh: WorkingMesh, keepingFirst: Bool) {
    guard let texture = mesh.texture else { return }
    for face in survivors where face.isAtFirst != keepingFirst {
      guard let source = sourceCorner(for: face, in: mesh) else { continue }
      texture.uvs[mesh.uvIndex(at: face.corner)] = texture.uvs[mesh.uvIndex(at: source)]
    }
  }

  /// The corner at the edge's other end in the same chart as `face`, if there is just one such.
  private func sourceCorner(for face: Face, in mesh: WorkingMesh) -> UInt32? {
    var source: UInt32?
    for bridge in doomed {
      let atSecond =
        bridge.ahead == second ? bridge.corner.nextCorner : bridge.corner.previousCorner
      let (near, far) = face.isAtFirst ? (bridge.corner, atSecond) : (atSecond, bridge.corner)
      guard mesh.showsSameTexel(near, face.corner) else { continue }
      if let source, !mesh.showsSameTexel(source, far) { return nil }
      source = far
    }
    return source
  }
}
