import ScanloomEngine

let frame = Frame(
  depthMeters: Raster(width: 64, height: 48, repeating: 1.5),
  color: Raster(width: 64, height: 48, repeating: RGBA(200, 40, 10)),
  intrinsics: Intrinsics(fx: 50, fy: 50, cx: 31.5, cy: 23.5, width: 64, height: 48),
  worldFromCamera: .identity)
_ = try ScanSession(options: ScanOptions())
let session = try ScanSession()
try session.start()
try session.submit(frame)
let scan = try await session.finish()
let mesh = try scan.mesh.simplified(maxTriangles: 100)
print("a wall at \(Int((mesh.bounds.max.z * 100).rounded())) cm")
try scan.photographs.forEachFrame(at: [0], photographs: .full, reporter: Reporter()) { _, kept in
  print("photographed with red at \(kept.color?[0, 0].r ?? 0)")
}
