import ScanloomCore
import ScanloomMeshEditing
import ScanloomSurface
import XCTest

final class IndicatorFieldTests: XCTestCase {
  /// A sphere in the middle of a grid of `side` cells.
  private func sphere(radius: Float, side: Float, count: Int) -> [PoissonSample] {
    Clouds.sphere(count).normals.map {
      PoissonSample(
        position: $0 * radius + side / 2, normal: $0,
        area: 4 * .pi * radius * radius / Float(count), coarseness: 0)
    }
  }

  func testMultigridMatchesADenseScalarSolve() throws {
    // Samples far enough apart not to be merged, on a bumpy shape that screening must pull into place.
    var samples: [PoissonSample] = []
    for var sample in sphere(radius: 9, side: 32, count: 4000) {
      sample.position += sample.normal * sin(sample.position.x / 2) * 0.7
      sample.area = 2.9
      if samples.allSatisfy({ ($0.position - sample.position).lengthSquared > 3 }) {
        samples.append(sample)
      }
    }
    let mesh = try IndicatorField(samples, levelCount: 3, farValue: 0.5).zeroSet()
    let reference = DenseReference(samples)
    let offsets = mesh.positions.map { abs(reference.value(at: $0)) }
    XCTAssertGreaterThan(offsets.count, 1000)
    // The field rises by about 0.6 a cell.
    XCTAssertLessThan(offsets.reduce(0, +) / Float(offsets.count), 0.02)
    XCTAssertLessThan(offsets.max() ?? 1, 0.06)
  }

  func testAnyMixtureOfLevelsGivesAClosedManifold() throws {
    var random = SeededRandom(seed: 5)
    for _ in 0..<12 {
      // Random normals make a foam that crosses every kind of border between levels.
      let samples = (0..<400).map { number -> PoissonSample in
        let coarseness = Int32(number % 40 == 0 ? 0 : number % 8 == 0 ? 1 : 2 + number % 2)
        return PoissonSample(
          position: random.gaussianVector() * 14 + 64, normal: random.gaussianVector().normalized,
          area: 12 * Float(1 << (2 * coarseness)), coarseness: coarseness)
      }
      let mesh = try IndicatorField(samples, levelCount: 5, farValue: 0.5).zeroSet()
      let measures = try mesh.measures()
      XCTAssertGreaterThan(mesh.triangles.count, 2000)
      XCTAssertTrue(measures.isClosed && measures.isConsistentlyWound, "\(measures)")
    }
  }

  func testSparseSamplesGetLargerTrianglesOnTheSameSurface() throws {
    var samples = sphere(radius: 50, side: 128, count: 40_000)
    for index in samples.indices where samples[index].position.x > 64 {
      samples[index].coarseness = 2
    }
    let mesh = try IndicatorField(samples, levelCount: 5, farValue: 0).zeroSet()
    XCTAssertLessThan(mesh.positions.map { abs(($0 - 64).length - 50) }.max() ?? 9, 0.9)
    let (fine, coarse) = (mesh.positions.count { $0.x < 44 }, mesh.positions.count { $0.x > 84 })
    XCTAssertEqual(Float(fine) / Float(coarse), 16, accuracy: 2)
    XCTAssertTrue(try mesh.measures().isClosed)
  }
}

/// The same equations on one dense grid of 32³ cells, solved by damped Jacobi steps.
private struct DenseReference {
  private var field = [Float](repeating: 0.5, count: 32 * 32 * 32)

  init(_ samples: [PoissonSample]) {
    var divergence = [Float](repeating: 0, count: field.count)
    for sample in samples {
      for (place, offset) in Self.cells(around: sample.position, reach: 2) {
        let ahead = Self.spline(offset + sample.normal * 0.01)
        divergence[place] +=
          sample.area * (ahead - Self.spline(offset - sample.normal * 0.01)) * -50
      }
    }
    let ties = samples.map { (Self.weights(at: $0.position), IndicatorField.screening * $0.area) }
    for _ in 0..<1500 {
      var residual = divergence
      for (weights, strength) in ties {
        let value = weights.reduce(0) { $0 + field[$1.place] * $1.weight }
        for (place, weight) in weights { residual[place] -= strength * weight * value }
      }
      let old = field
      for place in 1024..<31 * 1024 where (place + 1) & 30 != 0 && (place >> 5 + 1) & 30 != 0 {
        var around: Float = old[place - 1] + old[place + 1] + old[place - 32]
        around += old[place + 32] + old[place - 1024] + old[place + 1024]
        field[place] += (residual[place] + around - 6 * old[place]) / 11
      }
    }
  }

  func value(at point: Vector3) -> Float {
    Self.weights(at: point).reduce(0) { $0 + field[$1.place] * $1.weight }
  }

  private static func weights(at point: Vector3) -> [(place: Int, weight: Float)] {
    cells(around: point, reach: 1).map { place, offset in
      (place, (0..<3).reduce(1) { $0 * (1 - abs(offset[$1])) })
    }
  }

  /// The cells within `reach`, each with its centre less `point`.
  private static func cells(around point: Vector3, reach: Int) -> [(Int, Vector3)] {
    let side = 2 * reach
    let first: Vector3 = (point - 0.5).rounded(.down) - Float(reach - 1)
    return (0..<side * side * side).map { step in
      let cell =
        first + Vector3(Float(step % side), Float(step / side % side), Float(step / side / side))
      return (Int(cell.dot(Vector3(1, 32, 1024))), cell + 0.5 - point)
    }
  }

  private static func spline(_ offset: Vector3) -> Float {
    (0..<3).reduce(1) { product, axis in
      let (far, near) = (max(0, 2 - abs(offset[axis])), max(0, 1 - abs(offset[axis])))
      let sixfold: Float = far * far * far - 4 * near * near * near
      return product * sixfold / 6
    }
  }
}
