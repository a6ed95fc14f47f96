import SampleFiles
import ScanloomCodecs
import ScanloomCore
import ScanloomRecordings

extension FuzzTarget {
  static let recordings = [recording, sens]

  private static let tiny = Layouts(count: 2, camera: Room.camera.resized(width: 12, height: 9))

  /// An empty image stands for a sound one, which keeps mutations in the names, tables and JSON.
  private static let imagesBySuffix = Result {
    [".png": try tiny.frames[0].depthPNG(), ".jpg": try tiny.frames[0].jpeg()]
  }

  /// Every layout that is a folder. It is opened as a zip, so no name in the input reaches the disk.
  private static let recording = FuzzTarget(name: "recording") { _ in
    var wall = Room.frame(0, camera: Room.camera.resized(width: 256, height: 192))
    wall.depthMeters = wall.depthMeters.map { _ in 1 }
    let folders = try tiny.all().filter { !["ScanNet++", "ScanNet .sens"].contains($0.format) }
    let others = [try Layouts(frames: [wall]).scanNetPlusPlus(), try tiny.calibratedPair()]
    let suffixes = try imagesBySuffix.get().keys
    return (folders.map(\.files) + others).map { files in
      let images = files.filter { suffixes.contains(String($0.key.suffix(4))) }
      return FileBundle.pack(files.merging(images) { _, _ in [] })
    }
  } parse: { input, scratch in
    // Decoding video is the job of ffmpeg, which is not ours to fuzz.
    var files = FileBundle.unpack(input).filter { !$0.key.lowercased().contains("rgb.m") }
    for (name, bytes) in files where bytes.isEmpty {
      files[name] = try imagesBySuffix.get()[String(name.suffix(4))] ?? []
    }
    try read(scratch.file("scan.zip", holding: zipped(files, deflates: false)))
  }

  private static let sens = FuzzTarget(name: "sens") { _ in
    [try tiny.sens(), try tiny.sens(depthFromColor: Pose(translation: Vector3(0.065, 0, 0)))]
  } parse: { input, scratch in
    try read(scratch.file("scan.sens", holding: input))
  }

  private static func read(_ url: URL) throws {
    let recording = try Recording(contentsOf: url)
    _ = try recording.diagnose(pairCount: 2)
    let positions = Array(recording.headers.indices.prefix(3))
    try recording.forEachFrame(at: positions, photographs: .depth, reporter: .init()) { _, frame in
      try require("a frame's parts fit together, and its time and depth are numbers") {
        try frame.validate()
        return frame.timeSeconds.isFinite && frame.depthMeters.pixels.allSatisfy(\.isFinite)
      }
    }
  }
}
