import Scanloom

/// Everything that the views show.
struct Screen {
  enum Phase: Equatable {
    case unsupported, ready, scanning, paused
    case meshing(stage: String, fraction: Double)
    /// Meshing or saving failed. The scan is kept for another try.
    case failed
    case finished(Exports)
  }

  static let unsupportedMessage =
    "This device has no LiDAR scanner. Scanning needs an iPhone Pro or iPad Pro that has one."

  var phase = Phase.ready
  var status = ScanStatus()
  var pictures: Pictures?
  /// The last filtered photo, at the camera's full size.
  var photo: Raster<RGBA>?
  var error: String?

  var isScanning: Bool { phase == .scanning || phase == .paused }

  /// The one line that matters most.
  var banner: String? {
    let advice = phase == .scanning ? status.advice?.description : nil
    return error ?? advice ?? status.notices.last?.description
  }

  var counts: String { "\(status.pointCount) points, \(status.frames.dropped) frames dropped" }
}
