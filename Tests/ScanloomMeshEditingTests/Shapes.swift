import ScanloomCore
import ScanloomMeshEditing

/// A surface over the unit square, of `cells` × `cells` pairs of triangles, less those cut out.
func sheet(
  cells: Int, cutOut: (_ u: Float, _ v: Float) -> Bool = { _, _ in false },
  at place: (_ u: Float, _ v: Float) -> Vector3 = { Vector3($0, $1, 0) }
) -> Mesh {
  var mesh = Mesh()
  let size = Float(cells)
  for row in 0...cells {
    for column in 0...cells {
      mesh.positions.append(place(Float(column) / size, Float(row) / size))
      guard row < cells, column < cells else { continue }
      if cutOut((Float(column) + 0.5) / size, (Float(row) + 0.5) / size) { continue }
      let (low, high) = (
        UInt32(row * (cells + 1) + column), UInt32((row + 1) * (cells + 1) + column)
      )
      mesh.triangles += [Triangle(low, low + 1, high + 1), Triangle(low, high + 1, high)]
    }
  }
  return mesh
}

/// The cube from −1 to 1 as six unwelded sides, with `transform` applied to each vertex.
func cube(cells: Int, _ transform: (Vector3) -> Vector3 = { $0 }) -> Mesh {
  joined(
    (0..<6).map { side in
      sheet(cells: cells) { _, _ in
        false
      } at: { u, v in
        var point = Vector3(repeating: side < 3 ? 1 : -1)
        point[(side + 1) % 3] = 2 * (side < 3 ? u : v) - 1
        point[(side + 2) % 3] = 2 * (side < 3 ? v : u) - 1
        return transform(point)
      }
    })
}

func sphere(cells: Int) -> Mesh { cube(cells: cells) { $0.normalized } }

func joined(_ parts: [Mesh]) -> Mesh {
  var mesh = Mesh()
  for part in parts {
    mesh.triangles += part.triangles.map { $0 &+ UInt32(mesh.positions.count) }
    mesh.positions += part.positions
  }
  return mesh
}

/// Random faces over few vertices, some of them repeated or not finite.
func tangle(seed: UInt64) -> Mesh {
  var random = SeededRandom(seed: seed)
  var mesh = sheet(cells: 6) { _, _ in random.uniform() < 0.2 }
  let count = UInt32(mesh.positions.count)
  func vertex() -> UInt32 { UInt32(random.next() % UInt64(count)) }
  for _ in 0..<seed % 40 {
    let face = mesh.triangles[Int(vertex()) % mesh.triangles.count]
    mesh.triangles += [Triangle(face.x, face.y, vertex()), Triangle(vertex(), vertex(), vertex())]
    mesh.positions[Int(vertex())].z = seed % 2 == 0 ? random.uniform() : 0
  }
  mesh.positions[Int(vertex())] = mesh.positions[Int(vertex())]
  mesh.positions[Int(vertex())].x = [.nan, .infinity, 3e38, 0][Int(seed % 4)]
  return mesh
}

extension Mesh {
  /// From 0 for a needle to 1 for an equilateral triangle.
  func shape(of triangle: Triangle) -> Float {
    let (a, b, c) = corners(of: triangle)
    let sides = (a - b).lengthSquared + (b - c).lengthSquared + (c - a).lengthSquared
    return 3.4641 * areaNormal(of: triangle).length / sides
  }

  func distances(from points: [Vector3]) -> [Float] {
    let tree = TriangleTree(self)
    return points.map { tree.nearest(to: $0)?.distance ?? .infinity }
  }
}
