import ScanloomCore
import ScanloomSurface

/// `scanloom filter`: a cloud cropped, thinned, cleaned and given normals.
struct FilterCommand: Command {
  let name = "filter"
  let summary = "Crop, thin and clean a point cloud, and estimate its normals"
  let operands = ["CLOUD"]
  let options =
    ModelOutput.options + CloudInput.options + [
      Option("normals", help: "Estimate normals, from neighbourhoods chosen from the data"),
      Option("normal-radius", value: "R", help: "Fit normals to the points within R metres"),
      Option("normal-neighbors", value: "N", help: "Fit normals to at most N points (default 30)"),
    ]
  let examples = [
    "scanloom filter scan.ply -o clean.ply --voxel 0.01 --outliers --normals",
    "scanloom filter scan.las -o room.ply --crop 0,0,0,5,4,3 --viewpoint 2,2,1.5",
  ]

  func run(_ arguments: Arguments, console: Console) throws {
    let input = try CloudInput(arguments)
    let normalOptions = NormalOptions(
      neighbors: try arguments.integer("normal-neighbors", in: 3...1000),
      radiusMeters: try arguments.length("normal-radius"), facing: input.facing)
    let output = try ModelOutput(arguments, example: "clean.ply")
    try output.requireCloudFormats()
    let needsNormals =
      arguments.has("normals") || arguments.has("facing") || normalOptions != NormalOptions()
    var cloud = try input.load(for: needsNormals ? .normals : .nothing, console: console)
    if needsNormals {
      let estimate = try ScanloomError.naming(input.url.path) {
        try NormalEstimate(of: cloud, options: normalOptions, reporter: console.reporter)
      }
      cloud.normals = estimate.normals
      console.reportNormals(
        facing: estimate.facing, neighborhood: neighborhood(normalOptions, estimate: estimate))
    }
    try output.write(.cloud(cloud), console: console)
  }

  private func neighborhood(_ options: NormalOptions, estimate: NormalEstimate) -> String {
    guard let count = options.neighborLimit else {
      return "neighbourhoods of about \(estimate.radiusMeters.asLength)"
    }
    return "up to \(count) points" + (options.radiusMeters.map { " within \($0.asLength)" } ?? "")
  }
}
