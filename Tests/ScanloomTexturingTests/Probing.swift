import ScanloomCore
import ScanloomSimulation

extension Mesh {
  /// Two triangles from `corner` along two sides; they face `first × second`.
  static func quad(_ corner: Vector3, _ first: Vector3, _ second: Vector3) -> Mesh {
    Mesh(
      positions: [corner, corner + first, corner + first + second, corner + second],
      triangles: [[0, 1, 2], [0, 2, 3]])
  }

  /// The middle of `SimulatedScene.wall`, which `CameraPath.sweep` sees whole.
  static let wall = quad([-1, -0.5, 0], [2, 0, 0], [0, 1, 0])

  /// Six quads that share no vertices.
  static func cube(center: Vector3, side: Float) -> Mesh {
    let (x, y, z) = (Vector3(side, 0, 0), Vector3(0, side, 0), Vector3(0, 0, side))
    let (low, high) = (center - side / 2, center + side / 2)
    return joining([
      quad(low, y, x), quad(low, z, y), quad(low, x, z),
      quad(high, -x, -y), quad(high, -y, -z), quad(high, -z, -x),
    ])
  }

  static func joining(_ parts: [Mesh]) -> Mesh {
    var whole = Mesh()
    for part in parts {
      whole.triangles += part.triangles.map { $0 &+ UInt32(whole.positions.count) }
      whole.positions += part.positions
    }
    return whole
  }
}

/// A place on a textured mesh.
struct Probe {
  let point: Vector3
  let normal: Vector3
  let page: Int
  let uv: SIMD2<Float>
}

extension Mesh {
  /// Random places, spread evenly over the area.
  func probes(count: Int = 4000) -> [Probe] {
    var random = SeededRandom(seed: 7)
    let areas = triangles.map { areaNormal(of: $0).length }.map { $0.isFinite ? $0 : 0 }
    let perArea = Float(count) / areas.reduce(0, +)
    return triangles.indices.flatMap { face in
      (0..<Int(areas[face] * perArea + random.uniform())).map { _ in
        let (first, second) = (random.uniform(), random.uniform())
        let isInside = first + second < 1
        return probe(face: face, isInside ? first : 1 - first, isInside ? second : 1 - second)
      }
    }
  }

  func probe(face: Int, _ towardSecond: Float, _ towardThird: Float) -> Probe {
    let (a, b, c) = corners(of: triangles[face])
    let uvs = Array(texture!.cornerUVs[3 * face..<3 * face + 3])
    let offset: Vector3 = (b - a) * towardSecond + (c - a) * towardThird
    let shift: SIMD2<Float> = (uvs[1] - uvs[0]) * towardSecond + (uvs[2] - uvs[0]) * towardThird
    return Probe(
      point: a + offset, normal: areaNormal(of: triangles[face]).normalized,
      page: Int(texture!.trianglePages[face]), uv: uvs[0] + shift)
  }

  /// What a GPU's bilinear filter shows there, from a level of the mipmap.
  func color(at probe: Probe, level: Int = 0) -> Vector3 {
    let (page, block) = (texture!.pages[probe.page], 1 << level)
    let x = probe.uv.x * Float(page.width / block) - 0.5
    let y = probe.uv.y * Float(page.height / block) - 0.5
    var sum = Vector3.zero
    for row in Int(y)...Int(y) + 1 {
      for column in Int(x)...Int(x) + 1 {
        let weight = max(1 - abs(x - Float(column)), 0) * max(1 - abs(y - Float(row)), 0)
        for texel in 0..<block * block where weight > 0 {
          sum += page[column * block + texel % block, row * block + texel / block].levels * weight
        }
      }
    }
    return sum / Float(block * block)
  }

  /// The root mean square difference in levels from the scene's true colours.
  func colorError(against scene: SimulatedScene, where isCounted: (Probe) -> Bool = { _ in true })
    -> Float
  {
    let errors = probes().filter(isCounted).map {
      (color(at: $0) - scene.color(at: $0.point).levels).lengthSquared / 3
    }
    return (errors.reduce(0, +) / Float(errors.count)).squareRoot()
  }
}

func sweep(_ scene: SimulatedScene, frameCount: Int = 8, width: Int = 320) -> [Frame] {
  SimulatedScan(
    scene, poses: CameraPath.sweep(frameCount: frameCount), depthWidth: 128, photographWidth: width
  ).frames()
}

extension [Frame] {
  /// Each pose turned and shifted by these amounts, in directions that cancel on average.
  func withPoseErrors(radians: Float, meters: Float) -> [Frame] {
    enumerated().map { index, frame in
      let angle = 2 * Float.pi * Float(3 * index) / Float(count)
      let direction = Vector3(cos(angle), sin(angle), 0)
      var frame = frame
      frame.worldFromCamera =
        frame.worldFromCamera
        * Pose(
          rotation: Matrix3(rotationVector: direction * radians), translation: direction * meters)
      return frame
    }
  }
}
