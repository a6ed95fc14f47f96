import ScanloomCore

/// Frames of one size, taken near one another, that are fused together.
///
/// A block is loaded once for the whole batch instead of once for each frame, and a GPU is called
/// once. Kernels work relative to `originBlock`, which keeps their floats precise and lets a block's
/// place fit in 32 bits.
package struct FrameBatch {
  /// One bit of `BlockVisit.frames` for each.
  package static let maxFrames = 32
  /// Bounds the working memory, whatever the frames' size.
  package static let maxPixels = maxFrames * 256 * 192
  /// A block's place is three 10-bit numbers, with the origin block at this value of each.
  package static let originPlace: Int32 = 512
  /// Cameras stay this near to the origin, which leaves rays a reach of at least 440 blocks.
  private static let maxCameraOffsetBlocks: Float = 64

  package let model: FusionModel
  package private(set) var frames: [Frame] = []
  package private(set) var originBlock = GridCell.zero

  package init(model: FusionModel) { self.model = model }

  package var hasColor: Bool { frames.contains { $0.color != nil } }

  package func hasRoom(for frame: Frame) -> Bool {
    guard let first = frames.first else { return true }
    let offsetMeters = frame.worldFromCamera.translation - first.worldFromCamera.translation
    return frames.count < Self.maxFrames
      && (frames.count + 1) * first.depthMeters.pixels.count <= Self.maxPixels
      && frame.depthMeters.width == first.depthMeters.width
      && frame.depthMeters.height == first.depthMeters.height
      && offsetMeters.length < Self.maxCameraOffsetBlocks * model.blockMeters
  }

  /// Adds a validated frame for which there is room.
  package mutating func append(_ frame: Frame) {
    if frames.isEmpty {
      originBlock = GridCell(frame.worldFromCamera.translation / model.blockMeters, rounding: .down)
    }
    frames.append(frame)
  }

  func blocks(of visits: [BlockVisit]) -> [GridCell] {
    let firstBlock = originBlock &- Self.originPlace
    return visits.map { firstBlock &+ BlockVisit.coordinates(of: $0.place) }
  }

  package func view(of frame: Frame) -> FrameView {
    let pose = frame.worldFromCamera
    let originMeters = originBlock.asVector.widened * Double(model.blockMeters)
    let cameraMeters = (pose.translation.widened - originMeters).narrowed
    let cameraFromWorld = pose.rotation.transposed
    return FrameView(
      cameraFromVoxel: cameraFromWorld.scaled(by: model.voxelMeters),
      firstVoxelInCamera: cameraFromWorld * (model.voxelMeters / 2 - cameraMeters),
      placeFromCamera: pose.rotation.scaled(by: 1 / model.blockMeters),
      cameraPlace: cameraMeters / model.blockMeters + Float(Self.originPlace),
      intrinsics: frame.intrinsics, hasColor: frame.color != nil)
  }
}

/// How one frame's camera lies in its batch's grid.
package struct FrameView {
  /// Takes a count of voxels along each world axis to metres in camera axes.
  package let cameraFromVoxel: Matrix3
  /// The centre of the origin block's first voxel, in camera axes.
  package let firstVoxelInCamera: Vector3
  /// Takes metres in camera axes to a count of blocks along each world axis.
  package let placeFromCamera: Matrix3
  /// Where the camera is, in blocks; a point's block is the whole part of such coordinates.
  package let cameraPlace: Vector3
  package let intrinsics: Intrinsics
  package let hasColor: Bool
}

/// A block and the frames of a batch that see a surface in or near it.
package struct BlockVisit: BitwiseCopyable {
  /// x, y and z in ten bits each, from the low end.
  package var place: UInt32
  /// Bit n stands for the batch's frame n.
  package var frames: UInt32

  package init(place: UInt32, frames: UInt32) { (self.place, self.frames) = (place, frames) }

  static func coordinates(of place: UInt32) -> GridCell {
    GridCell(Int32(place & 1023), Int32(place >> 10 & 1023), Int32(place >> 20 & 1023))
  }
}

extension Matrix3 {
  fileprivate func scaled(by factor: Float) -> Matrix3 {
    Matrix3(columns: x * factor, y * factor, z * factor)
  }
}
