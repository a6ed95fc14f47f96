import ScanloomCore
import ScanloomMeshEditing

extension Model {
  /// An object has ground in at least this share of the directions around it.
  private static let leastEnclosure: Float = 0.5
  /// The cut lies this share of the object's height up, clear of the fillet that joins it to the
  /// ground. A cloud is cut lower, as it gets no skirt to make up for that.
  private static let (meshCutShare, cloudCutShare): (Float, Float) = (0.02, 0.005)
  /// A fillet slopes by under 45°, and is no higher than this or this share of the object.
  private static let (filletCosine, mostFilletMeters, mostFilletShare): (Float, Float, Float) = (
    0.7, 0.02, 0.4
  )

  /// The largest thing that stands free on the ground, on y = 0, centred and square. A mesh gets a
  /// flat base. The model's origin is ignored.
  func cutOut(_ sampled: ModelSamples, up: Vector3) throws -> (model: Model, objectFromModel: Pose)
  {
    let (groundFromModel, plane) = try sampled.ground(up: up)
    let cellMeters = sampled.linkMeters
    let clearance = max(4 * plane.roughnessMeters, cellMeters / 10)
    let samples = sampled.samples.map { $0.transformed(by: groundFromModel) }
    let object = try Self.object(among: samples, clearanceMeters: clearance, cellMeters: cellMeters)
    let cells = object.cells(of: cellMeters, reach: 1)
    func belongs(_ point: Vector3) -> Bool { cells[point.cell(of: cellMeters).gridKey] != nil }
    let kept: Model
    switch transformed(by: groundFromModel) {
    case .cloud(let cloud):
      let level = max(clearance, Self.cloudCutShare * object.bounds.max.y)
      kept = .cloud(
        cloud.selecting(
          cloud.positions.indices.filter {
            cloud.positions[$0].y > level && belongs(cloud.positions[$0])
          }))
    case .mesh(let whole):
      var mesh = try whole.welded()
      let level = max(
        clearance, Self.meshCutShare * object.bounds.max.y, Self.filletMeters(of: object))
      mesh.cutAndCap(below: level, along: 1, baseLevel: 0)
      let pieces = mesh.pieces()
      let votes = pieces.sums(over: mesh.triangles) { belongs(mesh.positions[Int($0.x)]) ? 1 : -1 }
      let tops = pieces.sums(over: mesh.triangles) {
        mesh.positions[Int($0.x)].y > 2 * clearance ? 1 : 0
      }
      mesh.remove(pieces) { votes[$0] < 0 || tops[$0] == 0 }
      kept = .mesh(mesh)
    }
    guard kept.points.count > 0 else { throw Self.noObject }
    let objectFromGround = kept.points.positions.centringAndSquaring(front: Vector3(0, 0, 1))
    return (kept.transformed(by: objectFromGround), objectFromGround * groundFromModel)
  }

  /// How high the ground runs up the object's sides, as it does by about a voxel in a fused mesh.
  private static func filletMeters(of object: Cluster) -> Float {
    let limit = min(mostFilletMeters, mostFilletShare * object.bounds.max.y)
    return object.samples.filter { $0.position.y < limit && abs($0.normal.y) > filletCosine }
      .map(\.position.y).roughQuantile(0.9)
  }

  private static var noObject: ScanloomError {
    let setting = Setting(.crop)
    return ScanloomError(
      .noObject, "nothing stands by itself on the model's ground",
      remedy: "cut away what touches the object with \(setting)", settings: [setting])
  }

  private static func object(
    among samples: [SurfaceSample], clearanceMeters: Float, cellMeters: Float
  ) throws -> Cluster {
    guard cellMeters > 0 else { throw noObject }
    let ground = samples.map(\.position).filter { abs($0.y) <= clearanceMeters }.thinned(to: 20_000)
    let clusters = Cluster.all(
      in: samples.filter { $0.position.y > clearanceMeters }, cellMeters: cellMeters,
      leastSamples: 1)
    let scores = clusters.map { cluster -> Float in
      // What is hardly higher than the ground is rough, or thinly sampled, is part of it.
      guard cluster.samples.count >= 50, cluster.bounds.max.y > 3 * clearanceMeters else {
        return 0
      }
      let (box, middle) = (cluster.bounds, cluster.bounds.center)
      let around = ground.filter { !box.contains(Vector3($0.x, middle.y, $0.z)) }
      let enclosure = around.shareOfDirections(from: middle, within: 0...box.size.length)
      return enclosure < leastEnclosure ? 0 : Float(cluster.samples.count) * pow(enclosure, 4)
    }
    guard let best = scores.indices.max(by: { scores[$0] < scores[$1] }), scores[best] > 0 else {
      throw noObject
    }
    return clusters[best].withParts(among: clusters, cellMeters: cellMeters)
  }
}
