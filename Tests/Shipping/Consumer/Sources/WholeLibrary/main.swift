import Foundation
import Scanloom

var options = ReconstructionOptions()
options.fusion.voxelMeters = 0.05
options.texture.maxTexels = 256 * 256
let recording = try Recording(contentsOf: URL(filePath: CommandLine.arguments[1]))
let output = URL(filePath: CommandLine.arguments[2])
let mesh = try recording.reconstruct(options)
try mesh.write(to: output)

var picture = PictureOptions()
(picture.width, picture.height) = (80, 60)
try Model.mesh(mesh).picture(picture).image.write(to: output.appendingPathExtension("png"))
var page = ViewerPage(title: "Room")
try page.show(.mesh(mesh))
try page.write(to: output.appendingPathExtension("html"))

// Of the two codecs only JPEG decodes at a smaller size, which shows that it was chosen.
let frame = Frame(
  depthMeters: Raster(width: 32, height: 24, repeating: 1.5),
  color: Raster(width: 256, height: 192, repeating: .neutral),
  intrinsics: Intrinsics(fx: 25, fy: 25, cx: 15.5, cy: 11.5, width: 32, height: 24))
for session in [try ScanSession(), try ScanSession(options: ScanOptions())] {
  try session.start()
  try session.submit(frame)
  try await session.finish().photographs
    .forEachFrame(at: [0], photographs: .depth, reporter: Reporter()) {
      print($1.color?.width ?? 0)
    }
}
