import ScanloomCore
import ScanloomFormats
import TestSupport
import XCTest

final class PointListTests: XCTestCase {
  func testListsReadAlikeHoweverTheyWereSaved() throws {
    let plain = "1.5,-2,1200.25\n4,5.5,6\n"
    let texts = [
      plain, "1.5 -2 1200.25\r4 5.5 6\r", "\u{FEFF}X,Y,Z\r\n1.5, -2, 1200.25\r\n\r\n4, 5.5, 6",
      "Survey of 12 May 2024;;\n;;\nx;y;z\n1,5;-2;1.200,25\n;;\n4;5,5;6\n",
      "1,5 -2 1200,25\n4 5,5 6\n", "sep=;\n1.5;\u{2212}2;1'200.25\n4;5.5;6;\n",
      "\"1,5\",\"-2\",\"1\u{A0}200,25\"\n\"4\",\"5,5\",\"6\"\n", "1.5,-2,\"1,200.25\"\n4,5.5,6\n",
      "Name,Z (m),\"Y [m]\",X_m\n\"wall, east\",1200.25,-2,1.5\ndoor,6,5.5,4\nTotal,1206.25,3.5,5.5\n",
      "# note\n# z y x\n1200.25 -2 1.5 # first\n6 5.5 4\n", "//X Y Z\n1.5\t-2  1200.25\n4 5.5 6\n",
      "\tx\ty\tz\n\t1.5\t-2\t1200.25\nb\t4\t5.5\t6\n", "A1 1.5 -2 1200.25\nA2 4 5.5 6\n",
      "Point,Northing,Easting,Elevation\n,m,m,m\n7,-2,1.5,1200.25\n9,5.5,4,6\nEnd of list\n",
      "x,y,z\n1.5,-2,1200.25\nx,y,z\n4,5.5,6\n7,,9\n",
      "Scan 2024 05 12\nx y z\n1.5 -2 1200.25\n4 5.5 6",
      "Scan 2024 05 12\n1.5 -2 1200.25\n4 5.5 6", "# columns: x y z\n1.5 -2 1200.25 7\n4 5.5 6 8",
      "Point ID Z Y X\n8 1200.25 -2 1.5\n3 6 5.5 4",
      "List of x y z values\n1.5 -2 1200.25\n4 5.5 6",
      "Scan 12 2024\n1.5 -2 1200.25\n4 5.5 6", "12 05 2024 Survey\n1.5 -2 1200.25\n4 5.5 6",
      "x,y,z\n#N/A,1,2\n1.5,-2,1200.25\n3,#DIV/0!,4\n4,5.5,6\n",
      "\u{FF11}.\u{FF15},-2,1200.25\n4,5.5,6",
    ]
    let utf16: [UInt8] = [0xFF, 0xFE] + plain.utf8.flatMap { [$0, 0] }
    let bigEndian: [UInt8] = [0xFE, 0xFF] + plain.utf8.flatMap { [0, $0] }
    let halfAPair: [UInt8] = utf16 + [0, 0xD8, 10, 0]
    for bytes in [Array(utf16[2...]), Array(bigEndian[2...]), halfAPair] {
      assertError(.unsupportedFormat, mentions: "a.csv", "save it as UTF-8") {
        try read("a.csv", bytes)
      }
    }
    let latin1 = Array("# caf".utf8) + [0xE9, 10] + plain.utf8
    for bytes in texts.map({ Array($0.utf8) }) + [utf16, bigEndian, latin1] {
      XCTAssertEqual(
        try read("a.csv", bytes),
        .cloud(PointCloud(positions: [[1.5, -2, 1200.25], [4, 5.5, 6]])),
        String(decoding: bytes, as: UTF8.self))
    }
  }

  func testUnnamedColumnsAreToldApartByTheirValues() throws {
    let (color, normal) = ([RGBA(51, 102, 153)], [Vector3(0, 0.6, -0.8)])
    let cases: [(String, [RGBA], [Vector3])] = [
      ("51 102 153", color, []), ("0.2 0.4 0.6", color, []), ("0 0.6 -0.8", [], normal),
      ("-900 51 102 153", color, []), ("51 102 153 255", color, []), ("17.5", [], []),
      ("51 102 153 0 0.6 -0.8", color, normal), ("0 0.6 -0.8 51 102 153", color, normal),
      ("0 0 0 51 102 153", color, []), ("51 102 153 0 0 0", color, []), ("0 0 0", [], []),
      ("0 0 1 0 0 255", [RGBA(0, 0, 255)], [Vector3(0, 0, 1)]), ("12000 1 2", [], []),
    ]
    for (rest, colors, normals) in cases {
      let expected = PointCloud(positions: [[1, 2, 3]], normals: normals, colors: colors)
      XCTAssertEqual(try read("a.xyz", "1 2 3 \(rest)\n").points, expected, rest)
    }
  }

  func testGuessesAndSkippedLinesAreReported() throws {
    for (text, first, warning) in [
      ("1 7.5 8 9\n2 6.5 8 9\n3 5 8 9\n", Vector3(7.5, 8, 9), "point numbers"),
      ("1007 7.5 8.5 9.5\n1002 6.5 8 9\n", Vector3(7.5, 8.5, 9.5), "point numbers"),
      ("1 7.5 8 9 0.1 7\n2 7.5 6 9 0.2 7\n3 5 8 9 0.3 7\n", Vector3(7.5, 8, 9), "point numbers"),
      ("640 480 1 0\n1.5 2 3\n4.5 5 6\n", Vector3(1.5, 2, 3), "line 1 for a title"),
      ("#REF!,2,3\n1,2,3\n#N/A,5,6\n", Vector3(1, 2, 3), "2 lines without a point, first line 1"),
      ("1,250;2,500;3\n", Vector3(1.25, 2.5, 3), "'1,250' as 1.25"),
      ("1 2 3\n\nnan 0 0\nthe end\n", Vector3(1, 2, 3), "2 lines without a point, first line 3"),
    ] {
      let log = WarningLog()
      XCTAssertEqual(try read("a.txt", text, reporter: log.reporter).points.positions[0], first)
      XCTAssertTrue(log.warnings.joined().contains(warning), "\(log.warnings)")
    }
  }

  func testWholeCoordinatesAreNotTakenForNumbering() throws {
    for text in [
      "0 0 5 17\n1 0 6 18\n2 0 7 19\n", "0 0 5 17\n1 1 6 18\n2 0 7 19\n0 1 5 3\n1 2 4 4\n",
      "0 0 5 9 8 7\n1 0.5 6 9 8 7\n2 1.5 7 9 8 7\n",
    ] {
      XCTAssertEqual(try read("a.xyz", text).points.positions[0], [0, 0, 5], text)
    }
  }

  func testTheExtensionTellsPureColoursFromNormals() throws {
    XCTAssertEqual(try read("a.xyzrgb", "1 2 3 1 0 0\n").points.colors, [RGBA(255, 0, 0)])
    XCTAssertEqual(try read("a.xyzn", "1 2 3 1 0 0\n").points.normals, [[1, 0, 0]])
  }

  func testAFaultyPointIsAnErrorWithItsLine() {
    assertError(mentions: "line 3", "column 2", "'5o'") {
      try read("a.csv", "x,y,z\n1,2,3\n4,5o,6")
    }
    assertError(mentions: "line 1", "'2o'") { try read("a.xyz", "1 2o 3\n4 5 6\n") }
    assertError(mentions: "line 2", "column 3 is missing") { try read("a.xyz", "1 2 3\n4 5\n") }
  }

  func testPTSMayHoldSeveralScans() throws {
    let cloud = try read("a.pts", "1\n1 2 3 100 101 102 3\n1\n4 5 6 7 8 9 200\n").points
    XCTAssertEqual(cloud.colors, [RGBA(101, 102, 3), RGBA(8, 9, 200)])
  }

  func testAMissedReturnAtZeroDoesNotCostTheMillimetres() throws {
    let cloud = try read("a.xyz", "0 0 0\n665171.001 5648340.002 3\n665175 5648349 4\n").points
    let error = cloud.origin + cloud.positions[1].widened - [665_171.001, 5_648_340.002, 3]
    XCTAssertLessThan(error.length, 1e-5)
  }
}
