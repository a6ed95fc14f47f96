import ScanloomCore
import ScanloomRooms

extension FuzzTarget {
  /// Reads a plan and writes it, so that the writers meet odd values too.
  static let plan = FuzzTarget(name: "plan") { _ in
    try [ownPlan, FloorPlan(jsonText: ownPlan).jsonText(), roomPlan].map { Array($0.utf8) }
  } parse: { input, scratch in
    let plan = try FloorPlan(contentsOf: scratch.file("plan.json", holding: input))
    let formats = ["svg", "pdf", "dxf", "json", "ifc", "glb", "csv"]
    try plan.write(
      to: scratch.appendingPathComponent("written.\(formats[input.count % formats.count])"))
  }
}

private let ownPlan = """
  {"storeys": [{"partitions": [{"start": [1, 0], "end": [1, 1]}]}],
   "rooms": [{"name": "Hall", "outline": [[0, 0], [4, 0], [4, 3], [0, 3]], "ceiling_height": 2.5}],
   "doors": [{"start": [4, 1], "end": [4, 2], "height": 2}],
   "stairs": [{"steps": [{"outline": [[2, 2], [3, 2], [3, 3]], "height": 0.2}]}],
   "objects": [{"center": [2, 1], "size": [1, 1, 1]}]}
  """

private let roomPlan = """
  {"walls": [{"dimensions": [4, 2, 0], "transform": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,1,2,1]}],
   "floors": [{"dimensions": [4, 4, 0], "transform": [1,0,0,0, 0,0,1,0, 0,1,0,0, 0,0,0,1]}],
   "windows": [{"dimensions": [1, 1, 0], "transform": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,1,2,1]}],
   "objects": [{"category": {"stairs": {}}, "dimensions": [1, 2, 3],
                "transform": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,1,0,1]}],
   "sections": [{"label": "kitchen", "center": [0, 1, 0]}]}
  """
