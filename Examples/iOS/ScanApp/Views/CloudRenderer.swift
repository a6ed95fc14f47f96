import MetalKit
import Scanloom

/// Draws the model's newest picture, and then its cloud from where that picture was taken.
@MainActor final class CloudRenderer: NSObject, MTKViewDelegate {
  static let colorFormat = MTLPixelFormat.bgra8Unorm
  static let depthFormat = MTLPixelFormat.depth32Float

  let device: any MTLDevice
  private let model: ScanModel
  private let queue: any MTLCommandQueue
  private let picturePipeline, pointPipeline: any MTLRenderPipelineState
  private let depthTest: any MTLDepthStencilState
  private var points: (any MTLBuffer)?
  private var uploaded = (generation: -1, count: 0)

  init?(model: ScanModel) {
    let test = MTLDepthStencilDescriptor()
    test.depthCompareFunction = .less
    test.isDepthWriteEnabled = true
    guard let device = MTLCreateSystemDefaultDevice(), let queue = device.makeCommandQueue(),
      let picturePipeline = Self.pipeline("picture", on: device),
      let pointPipeline = Self.pipeline("point", on: device),
      let depthTest = device.makeDepthStencilState(descriptor: test)
    else { return nil }
    self.device = device
    self.model = model
    self.queue = queue
    self.picturePipeline = picturePipeline
    self.pointPipeline = pointPipeline
    self.depthTest = depthTest
    super.init()
  }

  func mtkView(_ view: MTKView, drawableSizeWillChange size: CGSize) {}

  func draw(in view: MTKView) {
    guard let pictures = model.screen.pictures, let texture = texture(of: pictures.camera),
      let pass = view.currentRenderPassDescriptor, let drawable = view.currentDrawable,
      let commands = queue.makeCommandBuffer(),
      let encoder = commands.makeRenderCommandEncoder(descriptor: pass)
    else { return }
    var uniforms = pictures.viewpoint.uniforms(
      viewSize: SIMD2(Float(view.drawableSize.width), Float(view.drawableSize.height)),
      pointMeters: model.screen.status.cloudVoxelMeters / 2)
    encoder.setVertexBytes(&uniforms, length: MemoryLayout<Viewpoint.Uniforms>.stride, index: 0)
    encoder.setRenderPipelineState(picturePipeline)
    encoder.setFragmentTexture(texture, index: 0)
    encoder.drawPrimitives(type: .triangleStrip, vertexStart: 0, vertexCount: 4)
    upload(model.cloud)
    if model.controls.showsCloud, uploaded.count > 0 {
      encoder.setRenderPipelineState(pointPipeline)
      encoder.setDepthStencilState(depthTest)
      encoder.setVertexBuffer(points, offset: 0, index: 1)
      encoder.drawPrimitives(type: .point, vertexStart: 0, vertexCount: uploaded.count)
    }
    encoder.endEncoding()
    commands.present(drawable)
    commands.commit()
  }

  /// Appends only, or takes a new buffer, so it never changes what the GPU is still reading.
  private func upload(_ cloud: LiveCloud) {
    cloud.points.withUnsafeBytes { bytes in
      if cloud.generation != uploaded.generation || bytes.count > (points?.length ?? 0) {
        points = device.makeBuffer(length: max(1 << 20, bytes.count * 3 / 2), options: [])
        uploaded = (cloud.generation, 0)
      }
      guard let points, let first = bytes.baseAddress else { return }
      let done = uploaded.count * MemoryLayout<LiveCloud.Point>.stride
      (points.contents() + done).copyMemory(from: first + done, byteCount: bytes.count - done)
      uploaded.count = cloud.points.count
    }
  }

  /// A new one each time, for the same reason.
  private func texture(of picture: Raster<RGBA>) -> (any MTLTexture)? {
    let layout = MTLTextureDescriptor.texture2DDescriptor(
      pixelFormat: .rgba8Unorm, width: picture.width, height: picture.height, mipmapped: false)
    let texture = device.makeTexture(descriptor: layout)
    texture?.replace(
      region: MTLRegionMake2D(0, 0, picture.width, picture.height), mipmapLevel: 0,
      withBytes: picture.pixels, bytesPerRow: 4 * picture.width)
    return texture
  }

  private static func pipeline(_ name: String, on device: any MTLDevice)
    -> (any MTLRenderPipelineState)?
  {
    let library = device.makeDefaultLibrary()
    let stages = MTLRenderPipelineDescriptor()
    stages.vertexFunction = library?.makeFunction(name: name + "Vertex")
    stages.fragmentFunction = library?.makeFunction(name: name + "Fragment")
    stages.colorAttachments[0].pixelFormat = colorFormat
    stages.depthAttachmentPixelFormat = depthFormat
    return try? device.makeRenderPipelineState(descriptor: stages)
  }
}
