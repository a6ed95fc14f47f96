import ScanloomCore
import ScanloomMeshEditing
import ScanloomRooms

/// Sorts the surface that stands clear of a room's faces into things, and into what is built in.
struct Furnishings {
  /// Segments that may be one thing.
  private struct Group {
    var faces: [Int]
    var squareMeters: Float
    /// That of its first segment, which the others were smaller than.
    let look: Look
    var bounds: Bounds
    /// The columns of air that it lies in, and those next to them.
    var columns: Set<SIMD2<Int32>>, shadow: Set<SIMD2<Int32>>
    /// How far it stands out from the nearest face, at most.
    var prominenceMeters: Float
    /// Whether it touches no face of the room.
    var floats: Bool
  }

  /// What stands out less is a skirting board, a frame or a bump, and is drawn on its face.
  private static let leastProminenceMeters: Float = 0.07
  /// A segment with less surface is no thing of its own, and with still less a crumb.
  private static let (leastThingSquareMeters, crumbSquareMeters): (Float, Float) = (0.2, 0.06)
  /// A small segment belongs to a larger one this near to it.
  private static let fragmentReachMeters: Float = 0.08
  private static let columnMeters: Float = 0.05
  /// A segment belongs to one that it lies over or under with this share of its footprint, unless
  /// this much height parts them, as it does a lamp from the table below it.
  private static let (stackedShare, widestStackGapMeters): (Float, Float) = (0.6, 0.35)
  /// With less of its surface near the room's faces, a segment neither stands nor hangs.
  private static let touchingShare: Float = 0.03
  /// Of a shade only the near half may be scanned, and end this far short of its pole.
  private static let widestOverhangMeters: Float = 0.1
  private static let likenessWeight: Float = 2
  /// A roof slope or a soffit is at least this large, and a level one is above this height.
  private static let (leastSoffitSquareMeters, lowestSoffitMeters): (Float, Float) = (1.5, 2)

  /// The faces of each thing, from the largest.
  let things: [[Int]]
  /// The faces of stairs, partitions, roof slopes and soffits.
  let builtIn: [Int]

  init(of mesh: Mesh, in enclosure: Enclosure) {
    let isBuiltIn = Self.builtInFaces(of: mesh, in: enclosure)
    let loose = mesh.triangles.indices.filter { !isBuiltIn[$0] }
    let part = mesh.keeping(loose)
    let segmentation = Segmentation(of: part)
    var groups: [Group?] = zip(segmentation.segments, segmentation.looks).map {
      Self.group(of: $0, look: $1, in: part, enclosure)
    }
    var owners = Array(groups.indices)
    func owner(of segment: Int) -> Int {
      owners[segment] == segment ? segment : owner(of: owners[segment])
    }
    let points = part.triangles.indices.map(part.centroid)
    var segmentOf = [Int](repeating: 0, count: points.count)
    for (segment, faces) in segmentation.segments.enumerated() {
      for face in faces { segmentOf[face] = segment }
    }
    let tree = KDTree(points)

    // A host grows by what it takes, and may then cover more.
    var hasMerged = true
    while hasMerged {
      hasMerged = false
      let living = groups.indices.filter { groups[$0] != nil }
      for index in living.sorted(by: {
        groups[$0]?.squareMeters ?? 0 < groups[$1]?.squareMeters ?? 0
      }) {
        guard let group = groups[index] else { continue }
        var host = Self.stackedHost(of: index, among: groups)
        if group.squareMeters < Self.leastThingSquareMeters, host == nil {
          var (found, nearest) = ([Neighbor](), Float.infinity)
          for face in group.faces.spread(64) {
            tree.neighbors(of: points[face], within: Self.fragmentReachMeters, into: &found)
            for near in found where near.distanceSquared < nearest {
              let other = owner(of: segmentOf[near.index])
              if other != index { (host, nearest) = (other, near.distanceSquared) }
            }
          }
        }
        guard let host, var joined = groups[host].take() else { continue }
        joined.faces += group.faces
        joined.squareMeters += group.squareMeters
        joined.bounds = Bounds(
          min: joined.bounds.min.lesser(group.bounds.min),
          max: joined.bounds.max.greater(group.bounds.max))
        joined.columns.formUnion(group.columns)
        // Crumbs cast none, or a table would gather every chair by way of them.
        if group.squareMeters > Self.leastThingSquareMeters {
          joined.shadow.formUnion(group.shadow)
        }
        joined.prominenceMeters = max(joined.prominenceMeters, group.prominenceMeters)
        joined.floats = joined.floats && group.floats
        (groups[host], groups[index], owners[index], hasMerged) = (joined, nil, host, true)
      }
    }
    things = groups.compactMap { $0 }
      .filter {
        $0.prominenceMeters > Self.leastProminenceMeters && $0.squareMeters > Self.crumbSquareMeters
      }
      .sorted { $0.squareMeters > $1.squareMeters }.map { $0.faces.sorted().map { loose[$0] } }
    builtIn = mesh.triangles.indices.filter { isBuiltIn[$0] }
  }

  /// Of the groups that cover enough of this one's footprint, the most like it: leaves that hang
  /// over a sofa are still the plant's.
  private static func stackedHost(of index: Int, among groups: [Group?]) -> Int? {
    guard let group = groups[index] else { return nil }
    var (host, best, isStacked): (Int?, Float, Bool) = (nil, 0, false)
    for other in groups.indices where other != index {
      guard let bounds = groups[other]?.bounds else { continue }
      let gap = (bounds.min - group.bounds.max).greater(group.bounds.min - bounds.max)
      guard gap.y < widestStackGapMeters, max(gap.x, gap.z) < widestOverhangMeters,
        let candidate = groups[other]
      else { continue }
      let share =
        Float(group.columns.count(where: candidate.shadow.contains)) / Float(group.columns.count)
      let score = max(share, 0.01) * exp(-likenessWeight * (group.look - candidate.look).size)
      // A shade rests on its pole, however little of it that covers.
      let isBorne = group.floats && candidate.bounds.max.y < group.bounds.min.y + columnMeters
      isStacked = isStacked || isBorne || share > stackedShare
      if isBorne || share > stackedShare / 3, score > best { (host, best) = (other, score) }
    }
    return isStacked ? host : nil
  }

  private static func group(of faces: [Int], look: Look, in mesh: Mesh, _ enclosure: Enclosure)
    -> Group
  {
    var (bounds, columns) = (Bounds.empty, Set<SIMD2<Int32>>())
    for face in faces {
      mesh.forEachPoint(on: face, spacingMeters: columnMeters / 2) {
        bounds.include($0)
        columns.insert(SIMD2<Int32>(Vector2($0.x, $0.z) / columnMeters, rounding: .down))
      }
    }
    let depths = faces.spread(2000).map {
      enclosure.nearestFace(to: mesh.centroid(of: $0)).depthMeters
    }
    let around = (0..<9).map { SIMD2<Int32>($0 % 3 - 1, $0 / 3 - 1) }
    return Group(
      faces: faces, squareMeters: faces.reduce(0) { $0 + mesh.areaSquareMeters(of: $1) },
      look: look, bounds: bounds, columns: columns,
      shadow: Set(columns.flatMap { column in around.map { column &+ $0 } }),
      prominenceMeters: depths.max() ?? 0,
      floats: Float(depths.count { $0 < leastProminenceMeters }) < touchingShare
        * Float(depths.count))
  }

  private static func builtInFaces(of mesh: Mesh, in enclosure: Enclosure) -> [Bool] {
    let (slopeSines, lowestSlopeMeters): (ClosedRange<Float>, Float) = (0.3...0.97, 0.8)
    let kinds = Parallel.map(mesh.triangles.count, size: 2048) {
      face -> (isFixed: Bool, isOverhead: Bool) in
      let place = mesh.centroid(of: face)
      let room = enclosure.rooms[enclosure.reliefs[enclosure.nearestFace(to: place).face].face.room]
      let (down, height) = (
        -mesh.areaNormal(of: mesh.triangles[face]).normalized.y, place.y - room.heights.lowerBound
      )
      return (
        enclosure.plan.isOnStairOrPartition(place.widened, storey: room.shape.storey),
        down > slopeSines.lowerBound
          && height > (slopeSines.contains(down) ? lowestSlopeMeters : lowestSoffitMeters)
      )
    }
    var isBuiltIn = kinds.map(\.isFixed)
    let overhead = kinds.indices.filter { kinds[$0].isOverhead }
    let part = mesh.keeping(overhead)
    let sheets = part.pieces()
    let areas = sheets.areasSquareMeters(in: part)
    for (face, triangle) in zip(overhead, part.triangles)
    where Float(areas[sheets.piece(of: triangle)]) > leastSoffitSquareMeters {
      isBuiltIn[face] = true
    }
    return isBuiltIn
  }
}

extension Mesh {
  /// Points all over a face, corners included, no farther apart than `spacingMeters`.
  @inline(__always) func forEachPoint(on face: Int, spacingMeters: Float, _ body: (Vector3) -> Void)
  {
    let (a, b, c) = corners(of: triangles[face])
    let steps = Int(max((b - a).length, (c - a).length, (c - b).length) / spacingMeters) + 1
    let (first, second) = ((b - a) / Float(steps), (c - a) / Float(steps))
    for row in 0...steps {
      let start: Vector3 = a + second * Float(row)
      for column in 0...steps - row { body(start + first * Float(column)) }
    }
  }
}
