import ScanloomCore
import ScanloomMeshEditing
import ScanloomRooms
import ScanloomTexturing

/// A face of the room seen square on.
struct FacePicture {
  /// Texels to a cell's side.
  let scale: Int
  var texels: Raster<RGBA>
  /// The cells whose texels a photograph showed.
  private(set) var isSeen: Mask

  init(on grid: FaceGrid, scale: Int, of scan: Mesh, unseen: [UnseenSpot]) {
    let (width, height) = (grid.width * scale, grid.height * scale)
    var nearest = Raster(width: width, height: height, repeating: -Float.infinity)
    var texels = Raster(width: width, height: height, repeating: RGBA.neutral)
    let texture = scan.texture
    grid.rasterize(scan, depths: Relief.flattenedDepths, scale: scale) {
      index, triangle, x, y, depth in
      guard depth > nearest[x, y] else { return }
      nearest[x, y] = depth
      texels[x, y] =
        texture?.levels(of: index, triangle, x, y).map { RGBA(levels: $0) }
        ?? scan.color(ofTriangle: index, at: triangle.weights(x, y))
    }
    var isSeen = grid.raster(of: true)
    nearest.box.forEachCell {
      if !nearest[$0, $1].isFinite { isSeen[$0 / scale, $1 / scale] = false }
    }
    let normal = grid.faceFromPlan.rotation.transposed.z
    for spot in unseen where spot.normal.dot(normal) > 0.5 {
      let pixel = grid.pixel(of: spot.position)
      guard Relief.flattenedDepths.contains(pixel.z) else { continue }
      let cell = SIMD2<Int>(Vector2(pixel.x, pixel.y), rounding: .toNearestOrEven)
      // A spot on a surface behind the one that shows says nothing of it.
      guard abs(nearest[nearest: cell.x * scale, cell.y * scale] - pixel.z) < 0.02 else { continue }
      let reach = Int(FaceGrid.cells(spot.radiusMeters).rounded(.up))
      isSeen.set(CellBox(low: cell, high: cell &+ 1).widened(by: reach), to: false)
    }
    (self.scale, self.texels, self.isSeen) = (scale, texels, isSeen)
  }

  /// The median colour of some cells; nil if there are none.
  func usualColor(of cells: Mask) -> RGBA? {
    let colors = cells.pixels.indices.filter { cells.pixels[$0] }.spread(2000).map {
      texels[$0 % cells.width * scale, $0 / cells.width * scale]
    }
    return colors.sorted { $0.levels.sum() < $1.levels.sum() }.dropFirst(colors.count * 2 / 5)
      .prefix((colors.count + 4) / 5).meanColor
  }
}

extension Collection<RGBA> {
  var meanColor: RGBA? {
    isEmpty ? nil : RGBA(levels: reduce(Vector3.zero) { $0 + $1.levels } / Float(count))
  }
}
