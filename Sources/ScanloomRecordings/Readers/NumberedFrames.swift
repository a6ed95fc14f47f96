import ScanloomCore

/// A layout with a depth image, a text file of its pose and a photograph under each frame's number.
struct NumberedFrames {
  let depths, poses, photographs: [Int: StoredFile]

  /// `paths` gives where a frame's files should lie in `folder`, to name those that are missing.
  func contents(
    in folder: Folder, camera: StoredCamera?, cameraInRig: Pose = .identity,
    paths: (Int) -> (depth: String, pose: String, photograph: String)
  ) -> Contents {
    var numbers = Set(depths.keys).union(poses.keys)
    if Contents.expectsAll(having: depths.count, of: photographs.count) {
      numbers.formUnion(photographs.keys)
    }
    let expectsPhotographs = Contents.expectsAll(having: photographs.count, of: numbers.count)
    var contents = Contents(framesFrom: numbers.sorted()) { number in
      let paths = paths(number)
      guard let depth = depths[number] else { throw folder.missing(paths.depth) }
      let pose = poses.isEmpty ? nil : poses[number] ?? folder.expectedFile(paths.pose)
      let photograph =
        photographs[number] ?? (expectsPhotographs ? folder.expectedFile(paths.photograph) : nil)
      return StoredFrame(
        number: number, worldFromCamera: try pose?.parse { try Pose(text: $0) * cameraInRig },
        camera: camera, depth: depth.blob, photograph: photograph?.photograph)
    }
    if poses.isEmpty, let first = numbers.min() {
      contents.warnings.append(folder.lacksPoses(paths(first).pose))
    }
    return contents
  }
}
