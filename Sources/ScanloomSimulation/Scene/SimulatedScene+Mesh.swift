import ScanloomCore

extension SimulatedScene {
  /// The surface in its true colours, with vertices about `spacingMeters` apart, and closer on
  /// curves. Triangles that are buried, or outside the layout's rooms, are left out. Faces are
  /// not welded to one another.
  package func surfaceMesh(spacingMeters: Float = 0.05) -> Mesh {
    let patches = Parallel.map(6 * solids.count) { index in
      patch(side: index % 6, of: index / 6, spacingMeters: spacingMeters)
    }
    var mesh = Mesh()
    for patch in patches {
      let first = UInt32(mesh.positions.count)
      mesh.triangles += patch.triangles.map { $0 &+ first }
      mesh.positions += patch.positions
      mesh.normals += patch.normals
      mesh.colors += patch.colors
    }
    return mesh
  }

  private func patch(side: Int, of index: Int, spacingMeters: Float) -> Mesh {
    let solid = solids[index]
    let (axis, across, down) = (side / 2, (side / 2 + 1) % 3, (side / 2 + 2) % 3)
    var onBox = Vector3.zero
    onBox[axis] = side % 2 == 0 ? -solid.halfSize[axis] : solid.halfSize[axis]
    // Mirroring the far side's columns keeps its triangles facing outwards.
    var columns = solid.gridLines(axis: across, spacingMeters: spacingMeters)
    if side % 2 == 0 { columns.reverse() }
    let rows = solid.gridLines(axis: down, spacingMeters: spacingMeters)
    var mesh = Mesh()
    for row in rows {
      for column in columns {
        (onBox[across], onBox[down]) = (column, row)
        let (point, normal) = solid.surfacePoint(under: onBox, axis: axis)
        mesh.positions.append(solid.worldFromSolid * point)
        mesh.normals.append(solid.worldFromSolid.rotation * normal)
        // Just under the surface the nearest face is this one, even at an edge.
        let inset = point * 0.998 + normal * (0.002 * point.dot(normal))
        mesh.colors.append(RGBA(levels: levels(of: index, atLocal: inset)))
      }
    }
    let isExposed = zip(mesh.positions, mesh.normals).map { position, normal in
      let lifted: Vector3 = position + normal * 0.0005
      return layout?.contains(lifted, margin: 0.001) ?? true && signedDistance(to: lifted) > -1e-4
    }
    let width = UInt32(columns.count)
    for corner in 0..<UInt32(mesh.positions.count) - width where corner % width < width - 1 {
      mesh.triangles.append(Triangle(corner, corner + 1, corner + width + 1))
      mesh.triangles.append(Triangle(corner, corner + width + 1, corner + width))
    }
    let triangles = mesh.triangles
    mesh.keepTriangles { face in (0..<3).contains { isExposed[Int(triangles[face][$0])] } }
    return mesh
  }
}

extension Solid {
  /// Ascending coordinates along one axis of the solid's box.
  fileprivate func gridLines(axis: Int, spacingMeters: Float) -> [Float] {
    let curved = shape == .cylinder && axis == 1 ? 0 : radius
    let flat = halfSize[axis] - curved
    let flatSteps = flat > 1e-5 ? Int((flat / spacingMeters).rounded(.up)) : 0
    // A chord of angle a strays by r a² / 8; keep that to about 0.2 mm.
    let stepsForShape = (20 * curved.squareRoot()).rounded(.up)
    let curvedSteps = Int(max(stepsForShape, (curved / spacingMeters).rounded(.up)))
    var half: [Float] = (0..<flatSteps).map { flat * Float($0 + 1) / Float(flatSteps) }
    for step in 0..<curvedSteps {
      half.append(flat + curved * tan(.pi / 4 * Float(step + 1) / Float(curvedSteps)))
    }
    return half.reversed().map { -$0 } + [0] + half
  }

  /// The surface point and normal that stand for a point on the side of the box across `axis`.
  fileprivate func surfacePoint(under point: Vector3, axis: Int) -> (Vector3, Vector3) {
    var facing = Vector3.zero
    facing[axis] = point[axis] < 0 ? -1 : 1
    guard radius > 0 else { return (point, facing) }
    guard shape == .cylinder else {
      let (distance, normal) = nearestSurface(toLocal: point)
      return (point - normal * distance, normal)
    }
    let radial = Vector3(point.x, 0, point.z).normalized
    let onDisc: Vector3 = radial * max(abs(point.x), abs(point.z))
    return (onDisc + Vector3(0, point.y, 0), axis == 1 ? facing : radial)
  }
}
