#if os(iOS)
  import SwiftUI

  /// A viewfinder's photograph, depth and confidence, side by side. A tap enlarges one.
  ///
  /// It shows nothing unless `settings.showsCloud` is on.
  public struct DepthPanels: View {
    private let viewfinder: Viewfinder

    @State private var enlarged: String?

    /// Shows `viewfinder`'s newest frame.
    public init(_ viewfinder: Viewfinder) { self.viewfinder = viewfinder }

    public var body: some View {
      HStack(alignment: .top) {
        if let frame = viewfinder.frame, let depth = frame.depthPicture,
          let confidence = frame.confidencePicture
        {
          panel("Camera", frame.picture)
          panel("Depth", depth)
          panel("Confidence", confidence)
        }
      }
    }

    @ViewBuilder private func panel(_ title: String, _ picture: Raster<RGBA>) -> some View {
      let orientations: [Image.Orientation] = [.up, .right, .down, .left]
      if enlarged == nil || enlarged == title, let image = picture.cgImage {
        VStack(spacing: 2) {
          Image(decorative: image, scale: 1, orientation: orientations[viewfinder.quarterTurns])
            .resizable().interpolation(.none).scaledToFit()
          Text(title).font(.caption)
        }
        .frame(maxWidth: enlarged == nil ? 96 : .infinity)
        .onTapGesture { enlarged = enlarged == nil ? title : nil }
        .accessibilityAddTraits(.isButton)
      }
    }
  }
#endif
