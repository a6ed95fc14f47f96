/// A step of a long call. Later releases may add stages, so a `switch` needs a `default`.
public struct Stage: RawRepresentable, Hashable, Sendable {
  /// One lower-case word, as in the command's `--json`.
  public let rawValue: String

  /// Makes a stage, such as one of an app's own `FrameSource`.
  public init(rawValue: String) { self.rawValue = rawValue }

  // Reading and writing files.
  public static let open = Stage(rawValue: "open")
  public static let read = Stage(rawValue: "read")
  public static let write = Stage(rawValue: "write")
  public static let export = Stage(rawValue: "export")

  // Probing a recording for faults and drift, and starting a GPU.
  public static let check = Stage(rawValue: "check")
  public static let drift = Stage(rawValue: "drift")
  public static let start = Stage(rawValue: "start")

  // Correcting poses, and tracking a camera that has none.
  public static let sample = Stage(rawValue: "sample")
  public static let refine = Stage(rawValue: "refine")
  public static let track = Stage(rawValue: "track")
  public static let rejoin = Stage(rawValue: "rejoin")

  // Filtering depth.
  public static let smooth = Stage(rawValue: "smooth")
  public static let upsample = Stage(rawValue: "upsample")

  // Merging frames into a cloud, or fusing them into a mesh.
  public static let accumulate = Stage(rawValue: "accumulate")
  public static let integrate = Stage(rawValue: "integrate")
  public static let clean = Stage(rawValue: "clean")
  public static let extract = Stage(rawValue: "extract")

  // Finding an object or the ground, and editing a model.
  public static let find = Stage(rawValue: "find")
  public static let edit = Stage(rawValue: "edit")

  // Finishing a mesh.
  public static let fill = Stage(rawValue: "fill")
  public static let simplify = Stage(rawValue: "simplify")

  // Texturing. `survey` finds which photographs show each part.
  public static let unwrap = Stage(rawValue: "unwrap")
  public static let survey = Stage(rawValue: "survey")
  public static let align = Stage(rawValue: "align")
  public static let paint = Stage(rawValue: "paint")

  // Cleaning and meshing a cloud, and comparing models.
  public static let outliers = Stage(rawValue: "outliers")
  public static let normals = Stage(rawValue: "normals")
  public static let orient = Stage(rawValue: "orient")
  public static let solve = Stage(rawValue: "solve")
  public static let trim = Stage(rawValue: "trim")
  public static let pivot = Stage(rawValue: "pivot")
  public static let delaunay = Stage(rawValue: "delaunay")
  public static let carve = Stage(rawValue: "carve")
  public static let compare = Stage(rawValue: "compare")

  // Making plans, pictures and pages.
  public static let plan = Stage(rawValue: "plan")
  public static let render = Stage(rawValue: "render")
  public static let encode = Stage(rawValue: "encode")
  public static let frames = Stage(rawValue: "frames")
}
