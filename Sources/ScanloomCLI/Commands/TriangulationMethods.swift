import ScanloomCore
import ScanloomSurface

/// `mesh --method ball-pivoting`.
struct BallPivotingMeshing: MeshingMethod {
  static let options = [
    Option("radii", value: "R,R,...", help: "The pivoting balls' radii (default: from the data)")
  ]

  private let radiiMeters: [Float]?
  private let facing: Facing

  var work: MemoryForecast.Work { .ballPivoting }

  init(_ arguments: Arguments, input: CloudInput) throws {
    facing = input.facing
    let expectation = "numbers above 0 with commas between them"
    radiiMeters = try arguments.parsed("radii", expecting: expectation) { text in
      let radii = text.split(separator: ",", omittingEmptySubsequences: false)
        .map { Float($0.filter { $0 != " " }) ?? 0 }
      return radii.allSatisfy { $0 > 0 && $0.isFinite } ? radii : nil
    }
  }

  func mesh(from cloud: PointCloud, console: Console) throws -> Mesh {
    let surface = try cloud.ballPivotingSurface(
      radiiMeters: radiiMeters, facing: facing, reporter: console.reporter)
    console.report(surface, method: "ball-pivoting")
    let radii = surface.radiiMeters
    let noun = radii.count == 1 ? "radius" : "radii"
    console.say("Ball pivoting with \(noun) " + radii.map(\.asLength).joined(separator: ", "))
    console.record("radii", .array(radii.map { JSON($0) }))
    return surface.mesh
  }
}

/// `mesh --method alpha`.
struct AlphaMeshing: MeshingMethod {
  static let options = [
    Option("alpha", value: "R", help: "The alpha shape's carving radius (default: from the data)")
  ]

  private let alphaMeters: Float?
  private let facing: Facing

  var work: MemoryForecast.Work { .alphaShape }

  init(_ arguments: Arguments, input: CloudInput) throws {
    facing = input.facing
    alphaMeters = try arguments.length("alpha")
  }

  func mesh(from cloud: PointCloud, console: Console) throws -> Mesh {
    let surface = try cloud.alphaShape(
      alphaMeters: alphaMeters, facing: facing, reporter: console.reporter)
    console.report(surface, method: "alpha")
    console.say("Alpha shape with alpha \(surface.radiiMeters[0].asLength)")
    console.record("alpha", JSON(surface.radiiMeters[0]))
    return surface.mesh
  }
}

extension Console {
  fileprivate func report(_ surface: TriangulatedSurface, method: String) {
    say("Point spacing \(surface.spacingMeters.asLength)")
    if let facing = surface.facing {
      reportNormals(facing: facing, neighborhood: "each point's neighbours")
    }
    record("method", JSON(method))
    record("spacing", JSON(surface.spacingMeters))
  }
}
