import ScanloomCore
import ScanloomRecordings
import TestSupport
import XCTest

/// A box-shaped room with +Y up, whose depth and colour are known exactly from any pose.
enum Room {
  static let halfSize = Vector3(1.5, 1.2, 2)
  static let camera = Intrinsics(fx: 48, fy: 48.5, cx: 31.8, cy: 23.1, width: 64, height: 48)

  /// A walk that looks down into a corner, so that every frame sees three surfaces.
  static func pose(_ step: Int) -> Pose {
    let phase = Float(step) * 0.12
    let eye = Vector3(0.5 * sin(phase) - 0.2, 0.1 * cos(2 * phase), 0.4 * cos(phase) - 0.5)
    return Pose(eye: eye, target: Vector3(1.2 + 0.7 * sin(2 * phase), -0.9, 2))
  }

  static func depth(along ray: Vector3, from pose: Pose) -> Float {
    let direction = pose.rotation * ray
    let exits = (0..<3).map { (axis: Int) -> Float in
      let wall = direction[axis] < 0 ? -halfSize[axis] : halfSize[axis]
      return abs((wall - pose.translation[axis]) / direction[axis])
    }
    return exits.min() ?? 0
  }

  static func color(at point: Vector3) -> RGBA { RGBA(levels: point / halfSize * 100 + 128) }

  static func frame(_ number: Int, pose: Pose? = nil, camera: Intrinsics = camera) -> Frame {
    let pose = pose ?? self.pose(number)
    let depth = Raster(width: camera.width, height: camera.height) { x, y in
      self.depth(along: camera.unproject(x: Float(x), y: Float(y), depthMeters: 1), from: pose)
    }
    let lens = camera.resized(width: 2 * camera.width, height: 2 * camera.height)
    let photograph = Raster(width: lens.width, height: lens.height) { (x, y) -> RGBA in
      let ray = lens.unproject(x: Float(x), y: Float(y), depthMeters: 1)
      return color(at: pose * (ray * self.depth(along: ray, from: pose)))
    }
    let confidence = Raster(width: depth.width, height: depth.height) { (x, _) -> Confidence in
      x < 2 ? .low : x < 4 ? .medium : .high
    }
    return Frame(
      number: number, timeSeconds: 10 + 0.2 * Double(number), depthMeters: depth,
      confidence: confidence, color: photograph, intrinsics: camera, worldFromCamera: pose)
  }

  /// Asserts that every reading lies on a wall and has that place's colour.
  static func assertSeen(
    by frames: [Frame], within tolerance: Float = 0.001, levels: Float = 8,
    file: StaticString = #filePath, line: UInt = #line
  ) {
    XCTAssertFalse(frames.isEmpty, file: file, line: line)
    for frame in frames {
      var (worstMeters, levelSum, count): (Float, Float, Float) = (0, 0, 0)
      for (index, depth) in frame.depthMeters.pixels.enumerated() where depth > 0 {
        let point = frame.point(at: index)
        worstMeters = max(worstMeters, abs((point.greater(-point) - halfSize).max()))
        levelSum +=
          frame.color.map { ($0.pixels[index].levels - color(at: point).levels).length } ?? 0
        count += 1
      }
      XCTAssertGreaterThan(
        count, 0.5 * Float(frame.depthMeters.pixels.count), file: file, line: line)
      XCTAssertLessThan(worstMeters, tolerance, "frame \(frame.number)", file: file, line: line)
      XCTAssertLessThan(levelSum / count, levels, "frame \(frame.number)", file: file, line: line)
    }
  }
}

extension Frame {
  func point(at index: Int) -> Vector3 {
    let (y, x) = index.quotientAndRemainder(dividingBy: depthMeters.width)
    return worldFromCamera
      * intrinsics.unproject(x: Float(x), y: Float(y), depthMeters: depthMeters[x, y])
  }
}

extension FrameSource {
  func allFrames(_ photographs: PhotographSize = .depth, reporter: Reporter = .init()) throws
    -> [Frame]
  {
    var frames: [Frame] = []
    try forEachFrame(at: Array(headers.indices), photographs: photographs, reporter: reporter) {
      try $1.validate()
      frames.append($1)
    }
    return frames
  }
}

extension XCTestCase {
  /// The room in 3D Scanner App's layout, with a photograph in every other frame.
  func roomRecording(frameCount: Int = 6, change: (inout Frame) -> Void = { _ in }) throws -> URL {
    let folder = try temporaryFolder()
    let writer = try ScannerAppWriter(folder: folder)
    for number in 0..<frameCount {
      var frame = Room.frame(number)
      if number % 2 == 1 { frame.color = nil }
      change(&frame)
      try writer.append(frame)
    }
    return folder
  }
}
