import ScanloomCore
import ScanloomSimulation

/// A wall square to a camera that looks along +z and sees 53° across.
func flatFrame(depthMeters: Float, cameraZ: Float = 0, width: Int = 64) -> Frame {
  Frame(
    depthMeters: Raster(width: width, height: width * 3 / 4, repeating: depthMeters),
    intrinsics: Intrinsics(fx: 64, fy: 64, cx: 31.5, cy: 23.5, width: 64, height: 48),
    worldFromCamera: Pose(translation: Vector3(0, 0, cameraZ)))
}

extension SimulatedScan {
  func firstFrames(_ count: Int) -> [Frame] {
    (0..<count).map { frame(at: $0, photographs: .depth) }
  }
}
