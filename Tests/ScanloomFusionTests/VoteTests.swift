import ScanloomEngine
import ScanloomSimulation
import XCTest

final class VoteTests: XCTestCase {
  private struct Votes {
    var distanceSum: Float = 0, weight: Float = 0, balance: Float = 0
    /// Hits, misses, recent misses, blanks, returns, and the last frame that hit.
    var counts = [0, 0, 0, 0, 0, -1]
  }

  /// One point's votes, a frame at a time. At 64 x 48, each pixel is a direction of its own.
  private func votes(on point: Vector3, by frames: [Frame]) -> Votes {
    var votes = Votes()
    for (order, frame) in frames.enumerated() {
      let local = frame.worldFromCamera.inverse * point
      let (z, pixel) = (local.z, frame.intrinsics.project(local) + 0.5)
      guard z > 0, z < 5.16, pixel.min() > 0, pixel.x < 64, pixel.y < 48 else { continue }
      let (x, y, oneBinMeters) = (Int(pixel.x), Int(pixel.y), 0.04 * frame.intrinsics.fx)
      let reach = z > oneBinMeters ? 1 : 2 * z > oneBinMeters ? 2 : 4
      let around = (max(y - reach, 0)...min(y + reach, 47)).flatMap { row in
        (max(x - reach, 0)...min(x + reach, 63)).map { frame.depthMeters[$0, row] }
      }
      let (nearest, margin) = (around.filter { $0 > 0.02 }.min() ?? .infinity, 0.064 + 0.02 * z)
      let depth = frame.depthMeters[x, y]
      guard depth > 0, frame.confidence?[x, y] ?? .high == .high else {
        if z < 3.5, nearest > z - margin, depth == 0 || depth > z + margin { votes.counts[3] += 1 }
        continue
      }
      let (ahead, trust) = ((depth - z) / 0.16, 1 / (max(z, 1) * max(depth, 1)))
      guard ahead > (depth < 5 ? -1 : 1) else { continue }
      votes.distanceSum += trust * min(2 * ahead + 2, 1) * min(ahead, 1)
      votes.weight += trust * min(2 * ahead + 2, 1)
      if nearest > z + margin {
        votes.balance -= trust
        votes.counts[1] += 1
        if z < 3.5, nearest > z + 2.5 * margin { votes.counts[2] += 1 }
      } else if min(abs(depth - z), abs(nearest - z)) < margin {
        votes.balance += trust
        votes.counts[0] += 1
        if votes.counts[2] > 0 { votes.counts[4] += 1 }
        (votes.counts[2], votes.counts[5]) = (0, order)
      }
    }
    return votes
  }

  func testVotesAgreeWithTheScalarReference() {
    let scan = SimulatedScan(
      .demoRoom(), realism: .phone, visitors: [.person(at: [2.5, 0, 2], frames: 0..<20)],
      depthWidth: 64)
    var batches = [scan.firstFrames(60).prefix(25), scan.firstFrames(60).dropFirst(25)].map(
      Array.init)
    let space = FreeSpace(voxelMeters: 0.02, limits: DepthLimits())
    for index in batches.indices { _ = space.add(&batches[index]) }
    let frames = Array(batches.joined())
    var (random, seen, differing) = (SeededRandom(seed: 2), 0, 0)
    for _ in 0..<6000 {
      let cell = GridCell(
        Vector3(random.uniform(-3...66), random.uniform(-3...35), random.uniform(-3...56)))
      let (expected, own) = (votes(on: cell.asVector * 0.08, by: frames), space[cell])
      let counts = [own.hits, own.misses, own.recentMisses, own.blanks, own.returns].map(Int.init)
      let sums = Vector3(own.distanceSum, own.weight, own.balance)
      let gap = (sums - Vector3(expected.distanceSum, expected.weight, expected.balance)).length
      seen += expected.weight > 0 ? 1 : 0
      differing += counts + [Int(own.lastHitFrame)] != expected.counts || gap > 0.001 ? 1 : 0
    }
    XCTAssertGreaterThan(seen, 1000)
    XCTAssertLessThan(differing, seen / 100)
  }
}
