import Foundation
import Scanloom

var options = ReconstructionOptions()
options.fusion.voxelMeters = 0.05
options.texture.maxTexels = 256 * 256
let recording = try Recording(contentsOf: URL(filePath: CommandLine.arguments[1]))
try recording.reconstruct(options).write(to: URL(filePath: CommandLine.arguments[2]))
