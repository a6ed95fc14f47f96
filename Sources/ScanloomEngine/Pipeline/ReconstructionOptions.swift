/// How a recording becomes a model. The defaults need no tuning for rooms and furniture.
public struct ReconstructionOptions: Sendable, Equatable, Codable {
  /// How a model is coloured.
  public enum Coloring: Sendable, CaseIterable, Codable {
    /// Images painted from the photographs, on a simplified mesh.
    case texture
    /// A colour for each vertex of the fused mesh.
    case vertex
    /// The fused mesh alone. No photograph is read.
    case none
  }

  /// How the model is coloured. This decides `fusion.usesColor`.
  public var color = Coloring.texture
  /// The most triangles to keep. Without it only a textured mesh is simplified, as far as a
  /// quarter of a voxel allows.
  public var maxTriangles: Int?
  /// The texture's size, and which photographs it uses.
  public var texture = TextureOptions()
  /// The voxel size, and which frames and readings to use.
  public var fusion = FusionOptions()
  /// A cloud has one point for each voxel of this size. Zero keeps every point.
  public var cloudVoxelMeters = CloudOptions().voxelMeters
  /// Keeps all that was measured, as it was measured: flying pixels, ghosts, glimpses and crumbs.
  public var keepsEverything = false
  /// Makes the mesh one watertight piece around the free space, facing the cameras. It is always
  /// cleaned. An object's loose parts are joined into one solid instead.
  public var isClosed = false
  /// Makes the meshes show only the object that the camera circled, on a flat base. It is fused on
  /// the CPU, with its own voxel size. Clouds and plans still show the whole scan.
  public var object: ObjectOptions?
  /// Where frames are fused.
  public var backend = Backend.automatic
  /// When drift and jumps are taken out of the poses.
  public var refinement = PoseOptions.Refinement.automatic

  /// The defaults.
  public init() {}

  /// Reads saved options. A missing member keeps its default.
  public init(from decoder: any Decoder) throws {
    self.init()
    let saved = try decoder.container(keyedBy: CodingKeys.self)
    try saved.update(&color, .color)
    try saved.update(&maxTriangles, .maxTriangles)
    try saved.update(&texture, .texture)
    try saved.update(&fusion, .fusion)
    try saved.update(&cloudVoxelMeters, .cloudVoxelMeters)
    try saved.update(&keepsEverything, .keepsEverything)
    try saved.update(&isClosed, .isClosed)
    try saved.update(&object, .object)
    try saved.update(&backend, .backend)
    try saved.update(&refinement, .refinement)
  }

  var budget: MemoryBudget { MemoryBudget(maxBytes: fusion.maxMemoryBytes) }
}
