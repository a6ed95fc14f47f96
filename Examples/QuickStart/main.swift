import Foundation
import Scanloom

let recording = try Recording(contentsOf: URL(filePath: "demo/recording"))  // any recorder
let cloud = try recording.pointCloud()
try cloud.write(to: URL(filePath: "cloud.ply"))

let reporter = Reporter(onProgress: { print($0.stage, $0.completed, "of", $0.total) })
let model = try recording.reconstruct(reporter: reporter)
try model.write(to: URL(filePath: "room.glb"))
