import ScanloomCodecs
import ScanloomCore

/// A recording's files by path.
package typealias Files = [String: [UInt8]]

/// The room as each recorder would store it, written from the formats' descriptions.
package struct Layouts {
  package static let zUpFromRoom = Pose(
    rotation: Matrix3(rows: Vector3(1, 0, 0), Vector3(0, 0, -1), Vector3(0, 1, 0)))

  package let frames: [Frame]

  package init(count: Int = 3, camera: Intrinsics = Room.camera) {
    self.init(frames: (0..<count).map { Room.frame($0, camera: camera) })
  }

  package init(frames: [Frame]) { self.frames = frames }

  /// By the name that `Recording` gives the format.
  package func all() throws -> [(format: String, files: Files)] {
    [
      ("Stray Scanner", try stray()), ("Record3D", try record3D()), ("Polycam", try polycam()),
      ("ARKitScenes", try arkitScenes()), ("ScanNet .sens", ["scene.sens": try sens()]),
      ("ScanNet frames", try scanNetFrames()), ("nerfstudio", try nerfstudio()),
      ("TUM RGB-D", try tum()), ("7-Scenes / 3DMatch", try sevenScenes()),
      ("Redwood", try redwood()), ("RTAB-Map", try rtabMap()), ("3D Scanner App", try scannerApp()),
      (
        "ScanNet++",
        try Layouts(camera: Room.camera.resized(width: 256, height: 192)).scanNetPlusPlus()
      ),
    ]
  }

  private var camera: Intrinsics { frames[0].intrinsics }
  private var photoCamera: Intrinsics {
    camera.resized(width: 2 * camera.width, height: 2 * camera.height)
  }

  package func scannerApp() throws -> Files {
    var files = Files()
    for frame in frames {
      let description: JSON = [
        "time": JSON(frame.timeSeconds), "intrinsics": json(photoCamera.matrix),
        "cameraPoseARFrame": json(frame.worldFromCamera.flippingCameraAxes.matrix),
      ]
      let digits = String(100_000 + frame.number).dropFirst()
      files["frame_\(digits).json"] = text([description.text])
      files["frame_\(digits).jpg"] = try frame.jpeg()
      files["depth_\(digits).png"] = try frame.depthPNG()
      files["conf_\(digits).png"] = try ImageCodec.encodePNG(frame.confidenceBytes)
    }
    return files
  }

  /// The first frame, with a calibration whose colour camera has distortion and stands aside.
  package func calibratedPair() throws -> Files {
    let matrices: KeyValuePairs = [
      "IR_intrinsic_params": camera.matrix, "RGB_intrinsic_params": photoCamera.matrix,
      "RGB_distortion_coefficients": [0.1, 0, 0, 0, 0], "Rotation": [1, 0, 0, 0, 1, 0, 0, 0, 1],
      "Translation": [25, 0, 0],
    ]
    return [
      "calib.xml": text(matrices.map { "<\($0)><data>\(joined($1))</data></\($0)>" }),
      "depth_0.png": try frames[0].depthPNG(), "rgb_0.jpg": try frames[0].jpeg(),
    ]
  }

  package func stray() throws -> Files {
    var files = ["camera_matrix.csv": text(photoCamera.matrix, perLine: 3, separator: ", ")]
    var lines = ["timestamp, frame, x, y, z, qx, qy, qz, qw"]
    for frame in frames {
      let name = String(String(1_000_000 + frame.number).dropFirst())
      lines.append("\(frame.timeSeconds), \(name), " + joined(frame.worldFromCamera.tum, ", "))
      files["depth/\(name).png"] = try frame.depthPNG()
      files["confidence/\(name).png"] = try ImageCodec.encodePNG(frame.confidenceBytes)
    }
    files["odometry.csv"] = text(lines)
    return files
  }

  package func record3D(statesDepthSize: Bool = true, isTracked: Bool = true) throws -> Files {
    func lzfse(_ bytes: [UInt8]) -> [UInt8] {
      [Array("bvx-".utf8), raw([UInt32(bytes.count)]), bytes, Array("bvx$".utf8)].flatMap { $0 }
    }
    var files = Files()
    for frame in frames {
      files["rgbd/\(frame.number).depth"] = lzfse(raw(frame.depthMeters.pixels))
      files["rgbd/\(frame.number).conf"] = lzfse(frame.confidenceBytes.pixels)
      files["rgbd/\(frame.number).jpg"] = try frame.jpeg()
    }
    let poses = frames.map {
      isTracked ? $0.worldFromCamera.flippingCameraAxes.tum : Pose.identity.tum
    }
    var metadata: JSON = [
      "w": JSON(photoCamera.width), "h": JSON(photoCamera.height), "K": json(photoCamera.columns),
      "poses": .array(poses.map { json(Array($0[3...] + $0[..<3])) }),
    ]
    if statesDepthSize {
      (metadata["dw"], metadata["dh"]) = (JSON(camera.width), JSON(camera.height))
    }
    files["metadata"] = text([metadata.text])
    return files
  }

  package func polycam(prefix: String = "", shift: Vector3 = .zero) throws -> Files {
    var files = Files()
    for frame in frames {
      let (time, lens) = (999_800_000 + 200_000 * frame.number, photoCamera)
      var description: JSON = [
        "fx": JSON(lens.fx), "fy": JSON(lens.fy), "cx": JSON(lens.cx), "cy": JSON(lens.cy),
        "width": JSON(lens.width), "height": JSON(lens.height),
      ]
      let pose = Pose(translation: shift) * frame.worldFromCamera.flippingCameraAxes
      for index in 0..<12 { description["t_\(index / 4)\(index % 4)"] = JSON(pose.matrix[index]) }
      let levels: [UInt8] = [0, 54, 255]
      files["keyframes/\(prefix)cameras/\(time).json"] = text([description.text])
      files["keyframes/\(prefix)images/\(time).jpg"] = try frame.jpeg()
      files["keyframes/depth/\(time).png"] = try frame.depthPNG()
      files["keyframes/confidence/\(time).png"] = try ImageCodec.encodePNG(
        frame.confidenceBytes.map { levels[Int($0)] })
    }
    return files
  }

  package func arkitScenes() throws -> Files {
    var (files, lines) = (Files(), [String]())
    for frame in frames {
      let time = 99.9 + 0.1 * Double(frame.number)
      let (name, pose) = ("7_" + time.fixed(3), (Self.zUpFromRoom * frame.worldFromCamera).inverse)
      let (turn, shift) = (pose.rotation.rotationVector, pose.translation)
      lines.append(
        "\(time + 0.0006) " + joined([turn.x, turn.y, turn.z, shift.x, shift.y, shift.z]))
      files["7_frames/lowres_depth/\(name).png"] = try frame.depthPNG()
      files["7_frames/lowres_wide/\(name).png"] = try ImageCodec.encodePNG(frame.photograph)
      files["7_frames/lowres_wide_intrinsics/7_\((time + 0.001).fixed(3)).pincam"] = text([
        "\(camera.width) \(camera.height) " + joined([camera.fx, camera.fy, camera.cx, camera.cy])
      ])
    }
    files["7_frames/lowres_wide.traj"] = text(lines)
    return files
  }

  package func scanNetPlusPlus(asOneStream: Bool = false) throws -> Files {
    let lens = camera.resized(width: 1920, height: 1440)
    let entries = frames.map { frame -> JSON.Member in
      let pose = Self.zUpFromRoom * frame.worldFromCamera
      return .init(
        "frame_00000\(frame.number)",
        ["intrinsic": json(lens.matrix), "aligned_pose": json(pose.matrix)])
    }
    let depths = frames.map { raw($0.depthMeters.pixels) }
    let blocks = try depths.map { try Deflate.pack($0, wrapper: .raw) }
    return [
      "iphone/pose_intrinsic_imu.json": text([JSON.object(entries).text]),
      "iphone/depth.bin": asOneStream
        ? try Deflate.pack(depths.flatMap { $0 }, wrapper: .raw)
        : blocks.flatMap { raw([UInt32($0.count)]) + $0 },
    ]
  }

  /// The colour camera has a wider lens, and stands at `depthFromColor`.
  package func sens(depthFromColor: Pose = .identity) throws -> [UInt8] {
    var lens = camera
    (lens.fx, lens.fy, lens.cx) = (
      camera.fx * 15 / 16, camera.fx * 15 / 16, Float(camera.width) / 2
    )
    let colorCamera = lens.resized(width: photoCamera.width, height: photoCamera.height)
    let sizes = [colorCamera.width, colorCamera.height, camera.width, camera.height]
    var parts = [raw([UInt32(4)]), raw([UInt64(3)]), Array("rig".utf8)]
    parts += [
      colorCamera.matrix4, Pose.identity.matrix, camera.matrix4, depthFromColor.inverse.matrix,
    ].map(raw)
    parts += [
      raw(([2, 1] + sizes).map(UInt32.init)), raw([Float(1000)]), raw([UInt64(frames.count)]),
    ]
    for frame in frames {
      let colorPose = frame.worldFromCamera * depthFromColor
      let color = try Room.frame(frame.number, pose: colorPose, camera: lens).jpeg()
      let depth = try Deflate.pack(raw(frame.depthUnits(1000).pixels), wrapper: .zlib)
      let fields = [frame.number, frame.number, color.count, depth.count].map(UInt64.init)
      parts += [raw((Self.zUpFromRoom * colorPose).matrix), raw(fields), color, depth]
    }
    return parts.flatMap { $0 }
  }

  package func scanNetFrames() throws -> Files {
    var files = [
      "intrinsic/intrinsic_depth.txt": text(
        camera.resized(width: 640, height: 480).matrix4, perLine: 4),
      "intrinsic/intrinsic_color.txt": text(
        camera.resized(width: 1296, height: 968).matrix4, perLine: 4),
    ]
    for frame in frames {
      let number = 5 * frame.number
      files["pose/\(number).txt"] = text(
        (Self.zUpFromRoom * frame.worldFromCamera).matrix, perLine: 4)
      files["depth/\(number).png"] = try frame.depthPNG()
      files["color/\(number).jpg"] = try frame.jpeg()
    }
    return files
  }

  /// The frames are listed backwards.
  package func nerfstudio(depthKey: String = "depth_file_path", world: Pose = zUpFromRoom) throws
    -> Files
  {
    var files = Files()
    let entries = try frames.reversed().map { frame -> JSON in
      files["images/\(frame.number).jpg"] = try frame.jpeg()
      files["depth/\(frame.number).png"] = try frame.depthPNG()
      return [
        "file_path": JSON("./images/\(frame.number)"), depthKey: JSON("depth/\(frame.number).png"),
        "transform_matrix": json((world * frame.worldFromCamera).flippingCameraAxes.matrix),
      ]
    }
    let lens = photoCamera
    let transforms: JSON = [
      "fl_x": JSON(lens.fx), "fl_y": JSON(lens.fy), "cx": JSON(lens.cx), "cy": JSON(lens.cy),
      "w": JSON(lens.width), "h": JSON(lens.height), "frames": .array(entries),
    ]
    files["transforms.json"] = text([transforms.text])
    return files
  }

  /// No pose is at a frame's own time: each lies a quarter of the way between two.
  package func tum() throws -> Files {
    var files = ["intrinsics.txt": text(camera.matrix, perLine: 3)]
    var (depths, colors, poses) = (["# depth maps"], ["# color images"], ["# ground truth"])
    for frame in frames {
      let time = 1_305_031_229.5 + Double(frame.number)
      depths.append("\(time) depth/\(time).png")
      colors.append("\(time + 0.011) rgb/\(time + 0.011).jpg")
      files["depth/\(time).png"] = try frame.depthPNG(5000)
      files["rgb/\(time + 0.011).jpg"] = try frame.jpeg()
      for offset: Float in [-0.01, 0.03] {
        let moved =
          Pose(translation: Vector3(offset, 0, 0)) * Self.zUpFromRoom * frame.worldFromCamera
        poses.append("\(time + Double(offset)) " + joined(moved.tum))
      }
    }
    (files["depth.txt"], files["rgb.txt"]) = (text(depths), text(colors))
    files["groundtruth.txt"] = text(poses)
    return files
  }

  /// Files are named by node, and the calibration is for the photographs.
  package func rtabMap() throws -> Files {
    var (files, poses) = (Files(), ["#timestamp x y z qx qy qz qw id"])
    for frame in frames {
      let (node, pose) = (2 * frame.number + 1, Self.zUpFromRoom * frame.worldFromCamera)
      poses.append("\(1_700_000_000 + frame.number).5 \(joined(pose.tum)) \(node)")
      files["scan_depth/\(node).png"] = try frame.depthPNG()
      files["scan_rgb/\(node).jpg"] = try frame.jpeg()
      files["scan_calib/\(node).yaml"] = text([
        "%YAML:1.0", "image_width: \(photoCamera.width)", "image_height: \(photoCamera.height)",
        "camera_matrix:", "   rows: 3", "   cols: 3",
        "   data: [ \(joined(photoCamera.matrix, ",\n  ")) ]",
      ])
    }
    files["scan_camera_poses.txt"] = text(poses)
    return files
  }

  /// +Y is down.
  package func sevenScenes() throws -> Files {
    var files = ["camera-intrinsics.txt": text(camera.matrix, perLine: 3, separator: "\t")]
    for frame in frames {
      let pose = Pose.identity.flippingCameraAxes * frame.worldFromCamera
      files["seq-01/frame-00000\(frame.number).pose.txt"] = text(pose.matrix, perLine: 4)
      files["seq-01/frame-00000\(frame.number).depth.png"] = try frame.depthPNG()
      files["seq-01/frame-00000\(frame.number).color.jpg"] = try frame.jpeg()
    }
    return files
  }

  package func redwood(world: Pose = .identity, change: (inout Frame) -> Void = { _ in }) throws
    -> Files
  {
    var (files, log) = (Files(), [UInt8]())
    for var frame in frames {
      change(&frame)
      log += text(["\(frame.number) \(frame.number) \(frame.number + 1)"])
      log += text((world * frame.worldFromCamera).matrix, perLine: 4)
      files["depth/\(frame.number).png"] = try frame.depthPNG()
      files["image/\(frame.number).jpg"] = try frame.jpeg()
    }
    let description: JSON = [
      "width": JSON(camera.width), "height": JSON(camera.height),
      "intrinsic_matrix": json(camera.columns),
    ]
    (files["trajectory.log"], files["camera.json"]) = (log, text([description.text]))
    return files
  }
}
