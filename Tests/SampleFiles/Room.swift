import ScanloomCore

/// A box-shaped room with +Y up, whose depth and colour are known exactly from any pose.
package enum Room {
  package static let halfSize = Vector3(1.5, 1.2, 2)
  package static let camera = Intrinsics(
    fx: 48, fy: 48.5, cx: 31.8, cy: 23.1, width: 64, height: 48)

  /// A walk that looks down into a corner, so that every frame sees three surfaces.
  package static func pose(_ step: Int) -> Pose {
    let phase = Float(step) * 0.12
    let eye = Vector3(0.5 * sin(phase) - 0.2, 0.1 * cos(2 * phase), 0.4 * cos(phase) - 0.5)
    return Pose(eye: eye, target: Vector3(1.2 + 0.7 * sin(2 * phase), -0.9, 2))
  }

  package static func depth(along ray: Vector3, from pose: Pose) -> Float {
    let direction = pose.rotation * ray
    let exits = (0..<3).map { (axis: Int) -> Float in
      let wall = direction[axis] < 0 ? -halfSize[axis] : halfSize[axis]
      return abs((wall - pose.translation[axis]) / direction[axis])
    }
    return exits.min() ?? 0
  }

  package static func color(at point: Vector3) -> RGBA {
    RGBA(levels: point / halfSize * 100 + 128)
  }

  package static func frame(_ number: Int, pose: Pose? = nil, camera: Intrinsics = camera) -> Frame
  {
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
}
