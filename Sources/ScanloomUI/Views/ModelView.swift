#if os(iOS)
  import RealityKit
  import SwiftUI

  /// A mesh that a drag turns and a pinch enlarges. Faces are seen from the front only, so a room is
  /// open towards the viewer.
  public struct ModelView: View {
    private let load: @Sendable () async throws -> ScanloomCore.Mesh
    /// It is loaded again when this changes.
    private let version: [String]

    @State private var shown: (entity: ModelEntity, bounds: Bounds)?
    @State private var problem: String?
    @State private var orbit = Orbit()
    @GestureState private var drag = SIMD2<Float>.zero
    @GestureState private var pinch: Float = 1

    /// Shows a saved scan's best mesh so far.
    public init(_ scan: SavedScan) {
      load = { try await scan.loadMesh() }
      version = [scan.id, "\(scan.isFinished)"] + scan.exports.map(\.id)
    }

    /// Shows any mesh whose up is +Y. To show another in its place, give the view a new `id`.
    public init(_ mesh: ScanloomCore.Mesh) {
      load = { mesh }
      version = []
    }

    public var body: some View {
      ZStack {
        if let shown {
          let eye = orbit.dragged(byPoints: drag).magnified(by: pinch).eye(lookingAt: shown.bounds)
          EntityPicture(entity: shown.entity, eye: eye, target: shown.bounds.center)
            .id(ObjectIdentifier(shown.entity))
            .gesture(turning.simultaneously(with: zooming))
        } else if let problem {
          Text(problem).padding()
        } else {
          ProgressView()
        }
      }
      .task(id: version) {
        do {
          let mesh = try await load()
          let parts = try await inBackground { try mesh.parts() }
          shown = (try ModelEntity.showing(parts), mesh.bounds)
        } catch {
          problem = error.sentence
        }
      }
    }

    private var turning: some Gesture {
      DragGesture()
        .updating($drag) { value, state, _ in state = value.translation.points }
        .onEnded { orbit = orbit.dragged(byPoints: $0.translation.points) }
    }

    private var zooming: some Gesture {
      MagnifyGesture()
        .updating($pinch) { value, state, _ in state = Float(value.magnification) }
        .onEnded { orbit = orbit.magnified(by: Float($0.magnification)) }
    }
  }

  private struct EntityPicture: UIViewRepresentable {
    let entity: ModelEntity
    let eye, target: Vector3

    func makeCoordinator() -> PerspectiveCamera { PerspectiveCamera() }

    func makeUIView(context: Context) -> ARView {
      let view = ARView(frame: .zero, cameraMode: .nonAR, automaticallyConfigureSession: false)
      let anchor = AnchorEntity(world: SIMD3<Float>.zero)
      context.coordinator.camera.fieldOfViewInDegrees = Orbit.fieldOfViewDegrees
      anchor.addChild(entity)
      anchor.addChild(context.coordinator)
      view.scene.addAnchor(anchor)
      view.environment.background = .color(.secondarySystemBackground)
      return view
    }

    func updateUIView(_ view: ARView, context: Context) {
      context.coordinator.look(at: target, from: eye, relativeTo: nil)
    }
  }

  extension CGSize {
    fileprivate var points: SIMD2<Float> { SIMD2(Float(width), Float(height)) }
  }
#endif
