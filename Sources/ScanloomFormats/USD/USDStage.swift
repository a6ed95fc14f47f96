import ScanloomCodecs
import ScanloomCore

/// A USD file's layers put together: its sublayers, references, payloads, inherited classes and
/// selected variants.
final class USDStage {
  /// A file of the stage, and where the files that it names are.
  final class Layer {
    let root: USDPrim
    let companions: Companions
    let folder: String
    /// Tells the layers of different packages apart.
    let package: String

    init(root: USDPrim, companions: Companions, folder: String, package: String) {
      (self.root, self.companions, self.folder, self.package) = (root, companions, folder, package)
    }
  }

  /// One layer's say about a prim.
  struct Opinion {
    let prim: USDPrim
    let layer: Layer
    /// The layers in which its paths are looked up.
    let stack: [Layer]
    /// How paths there become the stage's, innermost reference first.
    let moves: [(from: String, to: String)]
  }

  /// A prim as all the layers make it. The first opinion is the strongest.
  struct Prim {
    let path: String
    let opinions: [Opinion]
    var children: [Prim] = []

    var typeName: String { opinions.lazy.map(\.prim.typeName).first { !$0.isEmpty } ?? "" }
    var isDefined: Bool { opinions.lazy.map(\.prim.specifier).first { $0 != .over } == .def }

    func metadata(_ key: String) -> USDData? {
      opinions.lazy.compactMap { $0.prim.metadata[key] }.first
    }

    /// The opinion that gives a property's value.
    func source(of name: String) -> Opinion? {
      opinions.first { $0.prim.properties[name]?.value != nil }
    }

    subscript(name: String) -> USDData? { source(of: name)?.prim.properties[name]?.value }

    func interpolation(of name: String) -> String? {
      opinions.lazy.compactMap { $0.prim.properties[name]?.metadata["interpolation"]?.text }.first
    }

    /// The path on the stage that a property is connected to or points at.
    func target(of name: String) -> String? {
      for opinion in opinions {
        guard let target = opinion.prim.properties[name]?.target else { continue }
        guard target.hasPrefix("/") else { return Self.resolve(target, from: path) }
        let move = opinion.moves.first { move in
          target.hasPrefix(move.from)
            && ["/", ".", nil].contains(target.dropFirst(move.from.count).first)
        }
        return move.map { $0.to + target.dropFirst($0.from.count) } ?? target
      }
      return nil
    }

    private static func resolve(_ relative: String, from path: String) -> String {
      var steps = path.split(separator: "/")
      for step in relative.split(separator: "/") where step != "." {
        if step == ".." { _ = steps.popLast() } else { steps.append(step) }
      }
      return "/" + steps.joined(separator: "/")
    }
  }

  /// A few references can ask for a vast tree, so it may have this many opinions, and one more for
  /// each byte of its layers.
  private static let freeOpinions = 100_000

  private(set) var root = Prim(path: "", opinions: [])
  private(set) var warnings: [String] = []
  private var primsByPath: [String: Prim] = [:]
  /// Each file's layer and its sublayers, by the file's path.
  private var stacks: [String: [Layer]] = [:]
  private var opinionsLeft = freeOpinions

  init(_ file: any ByteSource, companions: Companions) throws {
    let stack = try load(file, companions: companions, folder: "", package: "", depth: 0)
    root = try compose(
      "", stack.map { Opinion(prim: $0.root, layer: $0, stack: stack, moves: []) }, depth: 0)
  }

  subscript(path: String) -> Prim? { primsByPath[path] }

  /// A layer, or the first one in a package, and then its sublayers.
  private func load(
    _ file: any ByteSource, companions: Companions, folder: String, package: String, depth: Int
  ) throws -> [Layer] {
    guard depth < USDPrim.maxDepth else { throw USDPrim.tooDeep }
    if ZipArchive.isArchive(file) {
      let archive = try ModelArchive(file)
      guard let name = archive.names.first(where: { $0.fileSuffix.hasPrefix("usd") }) else {
        throw ScanloomError("the package holds no USD layer")
      }
      return try load(
        archive.open(name), companions: Companions(ofModelNamed: name, in: archive), folder: "",
        package: package + "[\(stacks.count)]", depth: depth + 1)
    }
    let layer = Layer(
      root: try USDPrim.layer(in: file.readAll()), companions: companions, folder: folder,
      package: package)
    opinionsLeft += file.byteCount
    var stack = [layer]
    for name in layer.root.metadata["subLayers"]?.items.compactMap(\.text) ?? [] {
      let more = try self.stack(named: name, in: layer, depth: depth + 1)
      try spend(more.count)
      stack += more
    }
    return stack
  }

  /// Empty, with a warning, for a file that is missing.
  private func stack(named name: String, in layer: Layer, depth: Int) throws -> [Layer] {
    guard let (path, open) = try? layer.companions.locate(name, in: [layer.folder]) else {
      warnings.append("left out the part '\(name)', which is not beside it or in its package")
      return []
    }
    let key = layer.package + path
    if let known = stacks[key] { return known }
    // A layer that is its own sublayer finds nothing more there.
    stacks[key] = []
    do {
      let stack = try load(
        open(), companions: layer.companions,
        folder: Companions.subfolder(of: layer.folder + "/" + name), package: layer.package,
        depth: depth)
      stacks[key] = stack
      return stack
    } catch var error as ScanloomError {
      error.cause = "\(name): \(error.cause)"
      throw error
    }
  }

  private func spend(_ count: Int) throws {
    opinionsLeft -= count
    guard opinionsLeft >= 0 else {
      throw ScanloomError("its references repeat their parts more often than can be read")
    }
  }

  private func compose(_ path: String, _ local: [Opinion], depth: Int) throws -> Prim {
    var choices: [String: String] = [:]
    var prim = Prim(
      path: path, opinions: try expand(local, at: path, choices: &choices, depth: depth))
    guard prim.metadata("active")?.numbers != [0] else { return Prim(path: path, opinions: []) }
    var (names, opinionsByName): ([String], [String: [Opinion]]) = ([], [:])
    for opinion in prim.opinions {
      for name in opinion.prim.childNames {
        if opinionsByName[name] == nil { names.append(name) }
        opinionsByName[name, default: []].append(opinion.about(opinion.prim.child(name)))
      }
    }
    prim.children = try names.map {
      try compose(path + "/" + $0, opinionsByName[$0] ?? [], depth: depth + 1)
    }
    primsByPath[path] = prim
    return prim
  }

  /// The opinions, and after them those that they draw in, in USD's order of strength.
  private func expand(
    _ opinions: [Opinion], at path: String, choices: inout [String: String], depth: Int
  ) throws -> [Opinion] {
    guard depth < USDPrim.maxDepth else { throw USDPrim.tooDeep }
    try spend(opinions.count * (1 + path.utf8.count / 256))
    for case .choices(let stated) in opinions.compactMap({ $0.prim.metadata["variants"] }) {
      choices.merge(stated) { stronger, _ in stronger }
    }
    var all = opinions
    for arc in ["inherits", "variants", "references", "payload", "specializes"] {
      for opinion in opinions {
        var groups: [[Opinion]] = []
        if arc == "variants" {
          for (set, variants) in opinion.prim.variants.sorted(by: { $0.key < $1.key }) {
            if let chosen = choices[set].flatMap({ variants[$0] }) {
              groups.append([opinion.about(chosen)])
            }
          }
        } else {
          for case .link(let asset, let target) in opinion.prim.metadata[arc]?.items ?? [] {
            groups.append(try follow(asset, target, from: opinion, to: path))
          }
        }
        try spend(groups.count)
        for group in groups {
          all += try expand(group, at: path, choices: &choices, depth: depth + 1)
        }
      }
    }
    return all
  }

  /// The opinions about the prim that an arc points at, which is to stand at `path`.
  private func follow(_ asset: String, _ target: String, from opinion: Opinion, to path: String)
    throws -> [Opinion]
  {
    let stack = asset.isEmpty ? opinion.stack : try stack(named: asset, in: opinion.layer, depth: 0)
    guard let root = stack.first?.root else { return [] }
    let usual = root.metadata["defaultPrim"]?.text ?? root.childNames.first ?? ""
    let source = target.isEmpty ? "/" + usual.drop { $0 == "/" } : target
    let moves = [(from: source, to: path)] + (asset.isEmpty ? opinion.moves : [])
    return stack.compactMap { layer in
      layer.root.descendant(at: source).map {
        Opinion(prim: $0, layer: layer, stack: stack, moves: moves)
      }
    }
  }
}

extension USDStage.Opinion {
  /// The same layer's say about a child or a variant.
  fileprivate func about(_ other: USDPrim) -> Self {
    Self(prim: other, layer: layer, stack: stack, moves: moves)
  }
}
