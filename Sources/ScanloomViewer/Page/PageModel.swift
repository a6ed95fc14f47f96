import ScanloomCore
import ScanloomFormats
import ScanloomMeshEditing

/// A cloud or mesh for a page, thinned until it fits a budget.
struct PageModel {
  var block: PageBlock
  /// What was left out, in words.
  private(set) var losses: [String] = []
  /// The number of points, if it is shown as a cloud.
  private(set) var pointCount: Int?

  private let bounds: Bounds
  private let maxBytes: Int
  private let reporter: Reporter

  /// `bounds` sets how finely positions are kept.
  init(_ model: Model, bounds: Bounds, as kind: PageBlock.Kind, maxBytes: Int, reporter: Reporter)
    throws
  {
    (self.bounds, self.maxBytes, self.reporter) = (bounds, maxBytes, reporter)
    block = PageBlock(kind)
    if let mesh = model.mesh, !mesh.triangles.isEmpty {
      try fit(mesh)
    } else {
      try fit(model.points)
    }
  }

  private mutating func fit(_ whole: PointCloud) throws {
    // Even the most orderly points take this much, so sorting more of them would be wasted.
    let leastBytesPerPoint = 6
    var random = SeededRandom(seed: 0)
    let share = Float(maxBytes / leastBytesPerPoint) / Float(whole.count)
    let chosen = whole.positions.indices.filter {
      whole.positions[$0].isFinite && (share >= 1 || random.uniform() < share)
    }
    var cloud = whole.selecting(alongCurve(chosen, of: whole.positions))
    if cloud.normals.isEmpty {
      var samples = cloud.positions.map { SurfaceSample(position: $0, normal: .zero) }
      samples.estimateNormals(facing: bounds.center)
      cloud.normals = samples.map(\.normal)
    }
    let ordered = cloud
    while let share = try encode(Mesh(cloud), pages: []), cloud.count > 1 {
      let kept = Array(0..<ordered.count).evenlyThinned(to: Int(Double(cloud.count) * share))
      cloud = ordered.selecting(kept)
    }
    pointCount = cloud.count
    if share < 1 || cloud.count < chosen.count {
      losses.append("\(cloud.count.grouped) of \(whole.count.counting("point"))")
    }
  }

  private mutating func fit(_ whole: Mesh) throws {
    var mesh = whole
    let pages = try fittingPages(whole.texture?.pages ?? [])
    while let share = try encode(mesh, pages: mesh.texture == nil ? [] : pages) {
      let before = mesh.triangles.count
      let target = max(Int(Double(before) * share), 1)
      try reporter.progress(.simplify, 0, of: 1)
      mesh = try reporter.timing(.simplify) { try mesh.simplified(maxTriangles: target) }
      if mesh.triangles.count < before - before / 50 { continue }
      // Seams stop the simplifier, and so do loose triangles, which can only become points.
      guard mesh.texture != nil else {
        losses = ["the mesh's vertices only"]
        return try fit(mesh.vertices)
      }
      (mesh.colors, mesh.texture) = (mesh.colorsFromTexture(), nil)
      losses = ["vertex colours in place of the texture"]
    }
    if mesh.triangles.count < whole.triangles.count {
      losses.append(
        "\(mesh.triangles.count.grouped) of \(whole.triangles.count.counting("triangle"))")
    }
  }

  /// The texture's pages, at a size that leaves room for the triangles.
  private mutating func fittingPages(_ images: [Raster<RGBA>]) throws -> [EncodedPage] {
    let longest = images.map { max($0.width, $0.height) }.max() ?? 0
    // Phones hold no larger texture.
    var side = min(longest, 4096)
    while true {
      let limit = side
      let pages = try Parallel.map(images.count) { index in
        Result { try EncodedPage(images[index].shrunk(toSide: limit), quality: 85) }
      }.map { try $0.get() }
      if side <= 16 || pages.reduce(0, { $0 + $1.bytes.count }) < maxBytes * 2 / 5 {
        if side < longest { losses.append("textures \(side) pixels wide, from \(longest)") }
        return pages
      }
      side = side * 3 / 4
    }
  }

  /// Fills the block. If that is over the budget, returns the share of the model to try next.
  private mutating func encode(_ mesh: Mesh, pages: [EncodedPage]) throws -> Double? {
    let stopwatch = Stopwatch()
    defer { reporter.spent(seconds: stopwatch.seconds, on: .encode) }
    block = PageBlock(block.kind)
    var (parts, imageBytes) = ([JSON](), 0)
    for part in mesh.partsByPage() {
      var json = try addGeometry(of: part.mesh)
      if let page = part.page {
        json["uvs"] = try block.addTable(rows: part.uvs.count, columns: 2, step: 1 / 32768) {
          Double(part.uvs[$0][$1])
        }
        json["image"] = [
          "range": block.add(pages[page].bytes), "type": JSON(pages[page].mediaType),
        ]
        imageBytes += pages[page].bytes.count * 4 / 3
      }
      parts.append(json)
    }
    block.description = ["parts": .array(parts)]
    guard block.pageBytes > maxBytes else { return nil }
    return 0.95 * Double(max(maxBytes - imageBytes, 0)) / Double(block.pageBytes - imageBytes)
  }

  private mutating func addGeometry(of mesh: Mesh) throws -> JSON {
    let (count, center) = (mesh.positions.count, bounds.center.widened)
    let span = Double(bounds.size.max())
    // A power of two keeps round coordinates exact.
    let step = (span > 0 && span.isFinite ? span : 1).binade / 16384
    let offset: SIMD3<Double> = (center / step).rounded(.down) * step
    var json: JSON = ["offset": .array((0..<3).map { JSON(offset[$0]) })]
    json["positions"] = try block.addTable(rows: count, columns: 3, step: step) {
      Double(mesh.positions[$0][$1]) - offset[$1]
    }
    if !mesh.normals.isEmpty {
      let step: Double = mesh.triangles.isEmpty ? 1 / 12 : 1 / 40
      let normals = mesh.normals.map { $0.normalized }
      json["normals"] = try block.addTable(rows: count, columns: 3, step: step) {
        Double(normals[$0][$1])
      }
    }
    if !mesh.colors.isEmpty {
      json["colors"] = try block.addTable(rows: count, columns: 3) {
        Double(mesh.colors[$0].levels[$1])
      }
    }
    if !mesh.triangles.isEmpty {
      json["indices"] = try block.addTable(rows: 3 * mesh.triangles.count) { index, _ in
        Double(mesh.triangles[index / 3][index % 3])
      }
    }
    return json
  }

  /// The indices in Morton order, in which neighbours differ little and every nth is an even sample.
  private func alongCurve(_ indices: [Int], of positions: [Vector3]) -> [Int] {
    let (corner, scale) = (bounds.min, 1023 / bounds.size.max())
    let keys = Parallel.map(indices.count, size: 16384) { place -> UInt64 in
      let cell: Vector3 = (positions[indices[place]] - corner) * scale
      return UInt64(cell.mortonCode(lastCell: 1023)) << 32 | UInt64(place)
    }
    return keys.sorted().map { indices[Int($0 & 0xFFFF_FFFF)] }
  }
}
