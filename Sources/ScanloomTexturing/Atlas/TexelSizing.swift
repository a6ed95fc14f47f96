import ScanloomCore

/// Chooses each chart's texel size: as fine as its photographs, or coarser to meet the budget.
struct TexelSizing {
  /// Photographs are never quite sharp to the pixel, so texels this much larger lose nothing.
  private static let pixelsPerTexel: Float = 1.5
  /// Small photographs are sharp to the pixel, and their texels are this share of one. Within these
  /// limits, nodes, and with them the margins around outlines, stay close together.
  private static let finePixelsPerTexel: Float = 0.65
  private static let fineTexelRadians: ClosedRange<Float> = 0.002...0.003
  /// A chart this large is a backdrop, which must not take the budget from the scene.
  private static let backdropMeters: Float = 100
  /// For charts that no camera faces, which get only a smooth colour.
  private static let unseenTexelMeters: Float = 0.02

  private let charts: [Chart]
  /// For each chart, the texel size that its nearest photographs can fill.
  private let finestMeters: [Float]
  private let pageSide: Int

  /// Occlusion is ignored, which can only make texels finer than they need be.
  init(charts: [Chart], of mesh: Mesh, cameras: [Camera], focalPixels: Float, pageSide: Int) {
    (self.charts, self.pageSide) = (charts, pageSide)
    let texelRadians = min(
      Self.pixelsPerTexel / focalPixels,
      (Self.finePixelsPerTexel / focalPixels).clamped(to: Self.fineTexelRadians))
    let eyes = cameras.map { (frustum: Frustum($0), camera: $0) }
    finestMeters = Parallel.map(charts.count, size: 8) {
      let ball = charts[$0].ball(on: mesh)
      let facing = eyes.filter { $0.frustum.mayHold(ball) }.map(\.camera)
      let depth = Self.viewingDepthMeters(of: charts[$0], in: mesh, cameras: facing)
      return depth.map { $0 * texelRadians } ?? Self.unseenTexelMeters
    }
  }

  /// The charts with their texel sizes, taking about `maxTexels` at most where that is possible.
  func sizedCharts(maxTexels: Int) -> [Chart] {
    var (tooFine, fitting): (Float, Float) = (1e-3, 100)
    for _ in 0..<16 {
      let coarseness = (tooFine * fitting).squareRoot()
      if sized(coarseness).texelCount > maxTexels {
        tooFine = coarseness
      } else {
        fitting = coarseness
      }
    }
    return sized(fitting)
  }

  /// The square root shares a shortage, so that near and far surfaces both give something up.
  private func sized(_ coarseness: Float) -> [Chart] {
    zip(charts, finestMeters).map { chart, finest in
      var chart = chart
      let longest = max(chart.sizeMeters.x, chart.sizeMeters.y)
      let side = longest < Self.backdropMeters ? pageSide : min(pageSide, 256)
      let fillingSide = longest / Float(side - 2 * Chart.gutter - 1)
      chart.texelMeters = max(finest, coarseness * finest.squareRoot(), fillingSide)
      return chart
    }
  }

  /// The depth at which the nearest camera sees a few of the chart's points, on average.
  private static func viewingDepthMeters(of chart: Chart, in mesh: Mesh, cameras: [Camera])
    -> Float?
  {
    var (densitySum, areaSum): (Float, Float) = (0, 0)
    for place in stride(from: 0, to: chart.faces.count, by: chart.faces.count / 24 + 1) {
      let triangle = mesh.triangles[Int(chart.faces[place])]
      let (a, b, c) = mesh.corners(of: triangle)
      let area = mesh.areaNormal(of: triangle).length
      for point in points(
        across: a, b, c, divisions: Int((2 * area.squareRoot()).clamped(to: 1...16)))
      {
        var nearest = Float.infinity
        for camera in cameras {
          let local = camera.cameraFromMesh * point
          if local.z < nearest, camera.sees(local) { nearest = local.z }
        }
        guard nearest.isFinite else { continue }
        densitySum += area / max(nearest, 0.1)
        areaSum += area
      }
    }
    return densitySum > 0 ? areaSum / densitySum : nil
  }

  private static func points(across a: Vector3, _ b: Vector3, _ c: Vector3, divisions: Int)
    -> [Vector3]
  {
    let (along, across) = ((b - a) / Float(divisions), (c - a) / Float(divisions))
    return (0..<divisions).flatMap { row -> [Vector3] in
      let start: Vector3 = a + across * (Float(row) + 0.33)
      return (0..<divisions - row).map { start + along * (Float($0) + 0.33) }
    }
  }
}

extension [Chart] {
  /// The texels in all the charts' rectangles.
  var texelCount: Int { reduce(0) { $0 + $1.columns * $1.rows } * Chart.tileSide * Chart.tileSide }
}
