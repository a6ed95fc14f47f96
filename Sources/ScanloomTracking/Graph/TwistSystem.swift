import ScanloomCore

/// A sparse least-squares problem in one twist for each pose, all in the world's axes.
///
/// In those axes a relative measurement depends only on the difference of two twists, so the matrix
/// is a graph Laplacian of 6×6 blocks. It is solved by conjugate gradients and never formed.
package struct TwistSystem {
  private struct Link {
    var first, second: Int
    var information: Matrix6
  }

  private var links: [Link] = []
  private var absolute: [Matrix6]
  private var gradient: [Twist]

  package init(count: Int) {
    absolute = Array(repeating: .zero, count: count)
    gradient = Array(repeating: .zero, count: count)
  }

  /// Adds a cost of twist `first` minus twist `second`.
  package mutating func add(_ cost: Quadratic, of first: Int, minus second: Int) {
    links.append(Link(first: first, second: second, information: cost.information))
    gradient[first] += cost.gradient
    gradient[second] -= cost.gradient
  }

  package mutating func add(_ cost: Quadratic, of node: Int) {
    absolute[node] = absolute[node].adding(cost.information)
    gradient[node] += cost.gradient
  }

  /// The twists of least cost. The costs must fix every twist.
  package func solved() -> [Twist] {
    let preconditioner = preconditioner
    var solution = [Twist](repeating: .zero, count: gradient.count)
    var residual = gradient.map { -$0 }
    var direction = preconditioner.applied(to: residual)
    var energy = Self.dot(residual, direction)
    let enough = max(energy * 1e-9, 1e-9)
    for _ in 0..<1000 where energy > enough {
      let product = multiplied(by: direction)
      let step = energy / Self.dot(direction, product)
      guard step.isFinite, step > 0 else { break }
      for node in solution.indices {
        solution[node] += direction[node] * step
        residual[node] -= product[node] * step
      }
      let descent = preconditioner.applied(to: residual)
      let nextEnergy = Self.dot(residual, descent)
      let carried = nextEnergy / energy
      for node in solution.indices { direction[node] = descent[node] + direction[node] * carried }
      energy = nextEnergy
    }
    return solution
  }

  private static func dot(_ left: [Twist], _ right: [Twist]) -> Double {
    left.indices.reduce(0) { $0 + left[$1].dot(right[$1]) }
  }

  private func multiplied(by twists: [Twist]) -> [Twist] {
    var product = twists.indices.map { absolute[$0].combiningRows(twists[$0]) }
    for index in links.indices {
      let (first, second) = (links[index].first, links[index].second)
      let force = links[index].information.combiningRows(twists[first] - twists[second])
      product[first] += force
      product[second] -= force
    }
    return product
  }

  /// Moves each pose alone, which suits a room seen many times, and each pose with all that follow
  /// it, which solves a plain chain at once.
  private struct Preconditioner {
    var alone, withFollowers: [Matrix6]

    func applied(to residual: [Twist]) -> [Twist] {
      var result = residual
      for node in result.indices.dropLast().reversed() { result[node] += result[node + 1] }
      var shared = Twist.zero
      for node in result.indices {
        shared += withFollowers[node].combiningRows(result[node])
        result[node] = shared + alone[node].combiningRows(residual[node])
      }
      return result
    }
  }

  private var preconditioner: Preconditioner {
    var (alone, cut) = (absolute, absolute)
    // A link crosses the cuts after its earlier end up to its later one: summed from the back.
    for link in links {
      let (earlier, later) = (min(link.first, link.second), max(link.first, link.second))
      alone[earlier] = alone[earlier].adding(link.information)
      alone[later] = alone[later].adding(link.information)
      cut[later] = cut[later].adding(link.information)
      cut[earlier] = cut[earlier].adding(link.information.scaled(by: -1))
    }
    for node in cut.indices.dropLast().reversed() { cut[node] = cut[node].adding(cut[node + 1]) }
    return Preconditioner(alone: alone.map(\.inverse), withFollowers: cut.map(\.inverse))
  }
}
