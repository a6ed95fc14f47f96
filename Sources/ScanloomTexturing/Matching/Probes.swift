import ScanloomCore
import ScanloomMeshEditing

/// The nodes at which photographs are compared, as each photograph shows them.
package struct Probes {
  private static let probesPerView = 5000
  /// Only the photographs that may give a node its detail have to agree there.
  private static let viewsPerNode = 3
  /// Nodes are probed in proportion to their contrast in levels, within this range. A sign on a
  /// plain wall has few of the nodes, but all of the evidence.
  private static let contrasts: ClosedRange<Float> = 2...30
  private static let nodesPerTask = 4096

  /// Eight probes of one photograph. Unused lanes have no weight.
  package struct Group: BitwiseCopyable {
    /// In the axes of the camera as it was given.
    package fileprivate(set) var point = LaneVector(x: .zero, y: .zero, z: .one)
    package fileprivate(set) var weight = Lanes.zero
    /// The numbers of the same node's probes in two other photographs, or of an unused lane.
    package fileprivate(set) var partner = LaneBits.zero, otherPartner = LaneBits.zero
    /// The low byte is 4 plus how many bands coarser this photograph is read, to show the surface at
    /// the others' scale. Above it is the count of bands that may be read: in coarser ones, the
    /// detail is that of something in front, which moves differently.
    package fileprivate(set) var bands = LaneBits.zero
  }

  /// `View` in Shaders/matching.glsl.
  package struct ViewHeader: BitwiseCopyable {
    package let camera: Camera
    package let bands: Thumbnail.Layout
    package let firstGroup, endGroup: UInt32
  }

  /// The first is unused, and then come each view's.
  package let groups: [Group]
  package let views: [ViewHeader]
  /// For each view, its thumbnail's bytes.
  package let details: [[UInt8]]

  init(at nodes: [Node], seenIn visibility: Visibility, thumbnails: [Thumbnail]) {
    let (sightings, cameras) = (visibility.sightings, visibility.views.map(\.camera))
    let layouts = thumbnails.map(\.layout)
    let probed = Self.chosen(among: nodes, seenIn: visibility, thumbnails: thumbnails)
    // A slot is a probed node's rank.
    let slotViews = Parallel.map(probed.count * Self.viewsPerNode, size: 1 << 14) {
      slot -> UInt32 in
      let (node, rank) = (Int(probed[slot / Self.viewsPerNode]), slot % Self.viewsPerNode)
      return sightings[node].qualities[rank] > 0 ? sightings[node].tags[rank] & 0xFFFF : .max
    }
    let slotsByView = Buckets(keys: slotViews, keyCount: cameras.count)
    var (numbers, firstGroups) = ([UInt32](repeating: 0, count: slotViews.count), [1])
    for view in cameras.indices {
      for (place, slot) in slotsByView[view].enumerated() {
        numbers[Int(slot)] = UInt32(8 * firstGroups[view] + place)
      }
      firstGroups.append(firstGroups[view] + (slotsByView[view].count + 7) / 8)
    }
    groups = Array(count: firstGroups[cameras.count]) { [numbers] groups in
      groups.initializeElement(at: 0, to: Group())
      Parallel.forEach(cameras.count) { view in
        groups[firstGroups[view]..<firstGroups[view + 1]].initialize(repeating: Group())
        for slot in slotsByView[view].lazy.map({ Int($0) }) {
          let (place, rank) = slot.quotientAndRemainder(dividingBy: Self.viewsPerNode)
          let (node, seen) = (nodes[Int(probed[place])], sightings[Int(probed[place])])
          let (group, lane) = Int(numbers[slot]).quotientAndRemainder(dividingBy: 8)
          let zoom = cameras[view].zoom(on: node) / cameras[seen.view(at: 1)].zoom(on: node)
          let octaves = (zoom * Float(2).squareRoot()).clamped(to: 0x1p-4...0x1p4).bitPattern >> 23
          let clearShare = Float(seen[rank].clearance) / Float(Occlusion.longSide)
          groups[group].point[lane] = cameras[view].cameraFromMesh * node.position
          groups[group].weight[lane] = (seen.qualities[rank] / seen.qualities[0]).squareRoot()
          groups[group].partner[lane] = numbers[slot - rank + (rank + 1) % Self.viewsPerNode]
          groups[group].otherPartner[lane] = numbers[slot - rank + (rank + 2) % Self.viewsPerNode]
          groups[group].bands[lane] = octaves - 123 | layouts[view].count(clearBy: clearShare) << 8
        }
      }
    }
    views = cameras.indices.map {
      ViewHeader(
        camera: cameras[$0], bands: layouts[$0], firstGroup: UInt32(firstGroups[$0]),
        endGroup: UInt32(firstGroups[$0 + 1]))
    }
    details = thumbnails.map(\.details)
  }

  private static func chosen(
    among nodes: [Node], seenIn visibility: Visibility, thumbnails: [Thumbnail]
  ) -> [UInt32] {
    let (sightings, cameras) = (visibility.sightings, visibility.views.map(\.camera))
    // In each node's best photograph; zero unless two show it.
    let levels = Parallel.map(nodes.count, size: nodesPerTask) { node -> Float in
      guard sightings[node].qualities[1] > 0 else { return 0 }
      let view = sightings[node].view(at: 0)
      let spot = cameras[view].spot(of: cameras[view].cameraFromMesh * nodes[node].position)
      return thumbnails[view].contrast(at: spot)?.clamped(to: contrasts) ?? 0
    }
    let wanted = Double(probesPerView * cameras.count) / Double(viewsPerNode)
    let chancePerLevel = Float(wanted / levels.reduce(1) { $0 + Double($1) })
    return Array(
      joining: Parallel.mapRanges(nodes.count, size: nodesPerTask) { range in
        var random = SeededRandom(seed: UInt64(range.lowerBound))
        return range.filter { random.uniform() < chancePerLevel * levels[$0] }.map { UInt32($0) }
      })
  }
}
