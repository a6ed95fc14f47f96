import Scanloom
import SwiftUI

struct PhotoView: View {
  let photo: Image

  var body: some View {
    VStack {
      photo.resizable().scaledToFit()
      ShareLink(item: photo, preview: SharePreview("Photo", image: photo))
    }
    .padding()
  }
}

extension Image {
  init?(raster: Raster<RGBA>) {
    let bytes = raster.pixels.withUnsafeBytes { Data($0) }
    guard let provider = CGDataProvider(data: bytes as CFData),
      let space = CGColorSpace(name: CGColorSpace.sRGB),
      let image = CGImage(
        width: raster.width, height: raster.height, bitsPerComponent: 8, bitsPerPixel: 32,
        bytesPerRow: 4 * raster.width, space: space,
        bitmapInfo: CGBitmapInfo(rawValue: CGImageAlphaInfo.noneSkipLast.rawValue),
        provider: provider, decode: nil, shouldInterpolate: true, intent: .defaultIntent)
    else { return nil }
    self.init(decorative: image, scale: 1)
  }
}
