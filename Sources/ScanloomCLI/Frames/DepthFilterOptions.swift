import ScanloomCore
import ScanloomImaging
import ScanloomVulkan

/// Smoothing and upsampling, for the commands that offer them.
struct DepthFilterOptions {
  static let options = [
    Option(
      "upsample", value: "N", help: "Enlarge depth N times each way, guided by the photograph"),
    Option("upsample-method", value: "METHOD", help: "edge-aware (default), guided or bilinear"),
    Option("guided-diameter", value: "PIXELS", help: "The guided filter's window (default: 5)"),
    Option("guided-epsilon", value: "E", help: "The guided filter's smoothing (default: 0.004)"),
    Option("smooth", help: "Smooth depth over time, and fill holes from earlier frames"),
    Option("backend", value: "WHERE", help: "Upsample on the cpu (also auto) or the gpu (Vulkan)"),
  ]

  /// Nil unless depth is to be upsampled.
  let factor: Int?
  let method: UpsamplingMethod
  let smooths: Bool
  /// Only when asked for: the CPU upsamples a frame faster than the rest of a command handles it.
  let gpu: GPUImaging?

  init(_ arguments: Arguments) throws {
    factor = try arguments.integer("upsample", in: 1...16)
    smooths = arguments.has("smooth")
    let diameter = try arguments.parsed("guided-diameter", expecting: "an odd number from 3 to 63")
    {
      Int($0).flatMap { $0 % 2 == 1 && (3...63).contains($0) ? $0 : nil }
    }
    let epsilon = try arguments.number("guided-epsilon", in: 0.00001...100_000)
    let guided = UpsamplingMethod.guided(diameter: diameter ?? 5, epsilon: epsilon ?? 0.004)
    let methods: KeyValuePairs<String, UpsamplingMethod> = [
      "edge-aware": .edgeAware, "guided": guided, "bilinear": .bilinear,
    ]
    method = try arguments.choice("upsample-method", among: methods) ?? .edgeAware
    if arguments.has("upsample-method"), factor == nil {
      throw UsageError("--upsample-method needs --upsample N")
    }
    if diameter != nil || epsilon != nil, method != guided {
      throw UsageError("--guided-diameter and --guided-epsilon need --upsample-method guided")
    }
    let wantsGPU = try arguments.backend() == .gpu
    if wantsGPU, factor == nil {
      throw UsageError("--backend gpu needs --upsample N, as this command uses it for nothing else")
    }
    gpu = wantsGPU ? try GPUImaging(allowsSoftware: true) : nil
  }

  var backendName: String { gpu == nil ? "cpu" : "gpu" }

  /// The source's frames, smoothed and then upsampled as they are read.
  func apply(to source: any FrameSource) -> any FrameSource {
    let steadied: any FrameSource = smooths ? source.smoothed() : source
    guard let factor else { return steadied }
    return steadied.upsampled(by: factor, method: method, backend: gpu)
  }
}
