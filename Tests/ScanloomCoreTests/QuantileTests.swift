import ScanloomCore
import XCTest

final class QuantileTests: XCTestCase {
  func testSelectionAgreesWithSorting() {
    var random = SeededRandom(seed: 2)
    for count in 1..<60 {
      let values = (0..<count).map { _ in Int(random.uniform(0...12)) }
      for rank in 0..<count {
        XCTAssertEqual(
          values.quantile(Double(rank) / Double(max(count - 1, 1))), values.sorted()[rank])
      }
    }
    XCTAssertEqual([4, 1, 3, 2].median, 3)
    XCTAssertNil([Float]().median)
  }
}
