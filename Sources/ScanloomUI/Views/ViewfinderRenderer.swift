#if os(iOS)
  import MetalKit

  /// Draws a frame's picture with the mesh over it, or the frame's cloud.
  @MainActor final class ViewfinderRenderer: NSObject, MTKViewDelegate {
    private struct UploadedChunk {
      let revision, indexCount: Int
      let corners, indices: any MTLBuffer
    }

    nonisolated static let colorFormat = MTLPixelFormat.bgra8Unorm
    nonisolated static let depthFormat = MTLPixelFormat.depth32Float
    private static let hatching: Float = 0.3

    let device: any MTLDevice
    var frame: ViewfinderFrame?
    /// Nil outside a scan.
    var mesh: LiveMesh?
    var quarterTurns = 1
    var onInterfaceTurns: (Int) -> Void = { _ in }

    private let queue: any MTLCommandQueue
    private let picturePipeline, modelPipeline: any MTLRenderPipelineState
    private let depthTest: (any MTLDepthStencilState)?
    private var chunks: [SIMD3<Int32>: UploadedChunk] = [:]
    /// One more than a view has drawables, so the oldest is no longer being read.
    private var frameBuffers: [(any MTLBuffer)?] = [nil, nil, nil, nil]

    init(device: any MTLDevice, queue: any MTLCommandQueue) throws {
      func pipeline(_ corner: Shader, _ color: Shader) throws -> any MTLRenderPipelineState {
        let stages = MTLRenderPipelineDescriptor()
        stages.vertexFunction = try device.function(for: corner)
        stages.fragmentFunction = try device.function(for: color)
        stages.colorAttachments[0].pixelFormat = Self.colorFormat
        stages.depthAttachmentPixelFormat = Self.depthFormat
        return try device.makeRenderPipelineState(descriptor: stages)
      }
      let test = MTLDepthStencilDescriptor()
      test.depthCompareFunction = .less
      test.isDepthWriteEnabled = true
      self.device = device
      self.queue = queue
      picturePipeline = try pipeline(.pictureCorner, .pictureColor)
      modelPipeline = try pipeline(.modelCorner, .modelColor)
      depthTest = device.makeDepthStencilState(descriptor: test)
      super.init()
    }

    func mtkView(_ view: MTKView, drawableSizeWillChange size: CGSize) {}

    func draw(in view: MTKView) {
      let orientations: [UIInterfaceOrientation] = [
        .landscapeRight, .portrait, .landscapeLeft, .portraitUpsideDown,
      ]
      let orientation = view.window?.windowScene?.interfaceOrientation ?? .portrait
      onInterfaceTurns(orientations.firstIndex(of: orientation) ?? 1)
      guard let frame, let pass = view.currentRenderPassDescriptor,
        let drawable = view.currentDrawable, let commands = queue.makeCommandBuffer(),
        let encoder = commands.makeRenderCommandEncoder(descriptor: pass)
      else { return }
      let size = SIMD2(Float(view.drawableSize.width), Float(view.drawableSize.height))
      var projection = frame.projection(quarterTurns: quarterTurns, viewSize: size)
      let shownMesh = frame.worldFromCamera == nil ? nil : mesh
      if shownMesh != nil { projection.hatching = Self.hatching }
      let (length, index) = (MemoryLayout<Projection>.stride, Shader.metalConstantsIndex)
      encoder.setVertexBytes(&projection, length: length, index: index)
      encoder.setFragmentBytes(&projection, length: length, index: index)
      if let cloud = frame.cloud {
        draw(cloud, with: encoder)
      } else if let picture = upload(frame.picture.pixels) {
        encoder.setRenderPipelineState(picturePipeline)
        encoder.setFragmentBuffer(picture, offset: 0, index: 0)
        encoder.drawPrimitives(type: .triangle, vertexStart: 0, vertexCount: 3)
        if let shownMesh { draw(shownMesh, with: encoder) }
      }
      if mesh == nil { chunks = [:] }
      encoder.endEncoding()
      commands.present(drawable)
      commands.commit()
    }

    private func draw(_ cloud: [Corner], with encoder: any MTLRenderCommandEncoder) {
      guard let points = upload(cloud) else { return }
      encoder.setRenderPipelineState(modelPipeline)
      encoder.setDepthStencilState(depthTest)
      encoder.setVertexBuffer(points, offset: 0, index: 0)
      encoder.drawPrimitives(type: .point, vertexStart: 0, vertexCount: cloud.count)
    }

    private func draw(_ mesh: LiveMesh, with encoder: any MTLRenderCommandEncoder) {
      encoder.setRenderPipelineState(modelPipeline)
      encoder.setDepthStencilState(depthTest)
      var drawn: [SIMD3<Int32>: UploadedChunk] = [:]
      for (id, chunk) in mesh.chunks {
        guard let uploaded = chunks[id]?.revision == chunk.revision ? chunks[id] : upload(chunk)
        else { continue }
        drawn[id] = uploaded
        encoder.setVertexBuffer(uploaded.corners, offset: 0, index: 0)
        encoder.drawIndexedPrimitives(
          type: .triangle, indexCount: uploaded.indexCount, indexType: .uint32,
          indexBuffer: uploaded.indices, indexBufferOffset: 0)
      }
      chunks = drawn
    }

    /// Into new buffers, since the GPU may still be reading the old.
    private func upload(_ chunk: LiveMesh.Chunk) -> UploadedChunk? {
      let cornerBytes = chunk.corners.count * MemoryLayout<Corner>.stride
      guard let corners = device.makeBuffer(bytes: chunk.corners, length: cornerBytes),
        let indices = device.makeBuffer(bytes: chunk.indices, length: 4 * chunk.indices.count)
      else { return nil }
      return UploadedChunk(
        revision: chunk.revision, indexCount: chunk.indices.count, corners: corners,
        indices: indices)
    }

    private func upload<Value: BitwiseCopyable>(_ values: [Value]) -> (any MTLBuffer)? {
      values.withUnsafeBytes { bytes -> (any MTLBuffer)? in
        guard let start = bytes.baseAddress, !bytes.isEmpty else { return nil }
        var buffer = frameBuffers.removeFirst()
        if (buffer?.length ?? 0) < bytes.count {
          buffer = device.makeBuffer(length: bytes.count / 4 * 5, options: .storageModeShared)
        }
        frameBuffers.append(buffer)
        buffer?.contents().copyMemory(from: start, byteCount: bytes.count)
        return buffer
      }
    }
  }
#endif
