import ScanloomCore

extension PhotographHealth.Flaw {
  /// The factor on a poor photograph's quality. It is not zero, so the photograph still paints what
  /// no other shows. A blurred one is worth as much as a sharp one from five times as far.
  var worth: Float { self == .blurred ? 0.008 : 1e-6 }
}

/// The black, blown-out and blurred photographs, judged beside others of the same surfaces.
struct PoorPhotographs {
  private static let maxNodes = 30_000
  /// Narrower edges are ordinary in a hand-held scan.
  private static let blurredRadians: Float = 0.017
  /// A photograph is outdone by one whose edges are this many times narrower.
  private static let sharperFactor: Float = 2
  /// A dark or white picture that is this close to a sound one shows a dark or white thing.
  private static let agreementLevels: Float = 20

  /// For each view.
  let flaws: [PhotographHealth.Flaw?]

  /// Of a view's nodes that sound photographs show too, how many speak against it.
  private struct Votes {
    var cast = 0, against = 0
  }

  init(among views: [View], sightings: [Sightings], nodes: [Node]) {
    var votes = views.map { _ in Votes() }
    for node in stride(from: 0, to: nodes.count, by: nodes.count / Self.maxNodes + 1) {
      let slots = sightings[node]
      let sound = slots.lazy.filter { views[$0.view].health.exposureFlaw == nil }
      for own in slots where sound.contains(where: { $0.view != own.view }) {
        let view = views[own.view]
        let isPoor =
          view.health.exposureFlaw == nil
          ? view.health.edgeRadians ?? 0 > Self.blurredRadians
            && sound.contains { Self.outdoes(views[$0.view], view, at: nodes[node]) }
          : sound.allSatisfy { ($0.color.levels - own.color.levels).length > Self.agreementLevels }
        votes[own.view].cast += 1
        votes[own.view].against += isPoor ? 1 : 0
      }
    }
    flaws = zip(views, votes).map { view, votes in
      guard let flaw = view.health.exposureFlaw else {
        return 2 * votes.against > votes.cast ? .blurred : nil
      }
      return 2 * votes.against >= votes.cast ? flaw : nil
    }
  }

  /// Sharper in the picture and on the surface: a soft pattern looks sharp from afar.
  private static func outdoes(_ other: View, _ view: View, at node: Node) -> Bool {
    guard let own = view.health.edgeRadians, let others = other.health.edgeRadians
    else { return false }
    let distanceRatio =
      (other.camera.cameraFromMesh * node.position).z
      / (view.camera.cameraFromMesh * node.position).z
    return own > sharperFactor * others * max(distanceRatio, 1)
  }

  var warning: ScanWarning? {
    let names: [(PhotographHealth.Flaw, String)] = [
      (.black, "black"), (.blownOut, "blown out"), (.blurred, "blurred"),
    ]
    let counts = names.map { flaw, name in (count: flaws.count { $0 == flaw }, name: name) }
      .filter { $0.count > 0 }
    guard !counts.isEmpty else { return nil }
    let total = counts.reduce(0) { $0 + $1.count }
    let kinds = counts.map { "\($0.count) \($0.name)" }.joined(separator: ", ")
    return ScanWarning(
      .poorPhotographs,
      "passed over \(total) of \(flaws.count.counting("photograph")) (\(kinds)), "
        + "except where no other shows the surface")
  }
}
