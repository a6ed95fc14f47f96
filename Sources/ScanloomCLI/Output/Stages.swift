import ScanloomCore

/// The stages that only the program has.
extension Stage {
  static let finish = Stage(rawValue: "finish")
  static let measure = Stage(rawValue: "measure")
  static let page = Stage(rawValue: "page")
  static let picture = Stage(rawValue: "picture")
  static let score = Stage(rawValue: "score")
  static let simulate = Stage(rawValue: "simulate")
  static let slice = Stage(rawValue: "slice")
  static let truth = Stage(rawValue: "truth")
}
