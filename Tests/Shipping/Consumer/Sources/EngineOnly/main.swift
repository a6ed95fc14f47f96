import ScanloomEngine

let frame = Frame(
  depthMeters: Raster(width: 64, height: 48, repeating: 1.5),
  intrinsics: Intrinsics(fx: 50, fy: 50, cx: 31.5, cy: 23.5, width: 64, height: 48),
  worldFromCamera: .identity)
let mesh = try FrameArray([frame]).fusedMesh().simplified(maxTriangles: 100)
print("a wall at \(Int((mesh.bounds.max.z * 100).rounded())) cm")
