import ScanloomCore

extension FloorPlan {
  /// The plan as IFC4, in metres and with +Z up: storeys with their spaces, walls, openings, doors,
  /// windows, floors, stairs and furniture.
  public func ifc() -> String {
    var file = IFCFile(identifying: jsonText())
    let project = file.addProject(named: heading)
    let site = file.addProduct("SITE", "Site", rest: "$,.ELEMENT.,$,$,$,$,$")
    let building = file.addProduct("BUILDING", heading, rest: "$,.ELEMENT.,$,$,$")
    file.aggregate([site], in: project)
    file.aggregate([building], in: site)
    let levels = inhabitedMasonry.map { addStorey($0, to: &file) }
    file.aggregate(levels, in: building)
    return file.text(named: heading)
  }

  private func addStorey(_ masonry: Masonry, to file: inout IFCFile) -> String {
    let level = storeys[masonry.storey].floorLevelMeters
    let storey = file.addStorey(named: storeys[masonry.storey].name, at: level)
    let spaces = rooms.indices.filter { rooms[$0].storey == masonry.storey }.map {
      addSpace($0, usualHeight: masonry.heightMeters, to: &file)
    }
    file.aggregate(spaces, in: storey)
    var elements = addWalls(masonry, to: &file)
    let slabs = floorSlab(under: masonry).regions.map { ($0, -Self.slabThickness...0) }
    elements.append(file.addProduct("SLAB", "Floor", solids: slabs, rest: "$,.FLOOR."))
    for stair in stairs where stair.storey == masonry.storey {
      let steps = stair.steps.map { ([$0.solidOutline], $0.heights) }
      elements.append(file.addProduct("STAIR", "Stair", solids: steps, rest: "$,.NOTDEFINED."))
    }
    for object in objects where object.storey == masonry.storey {
      let box = ([object.footprint], object.baseMeters...object.baseMeters + object.sizeMeters.z)
      elements.append(file.addProduct("FURNITURE", object.name, solids: [box], rest: "$,$"))
    }
    file.relate("CONTAINEDINSPATIALSTRUCTURE", "\(elements.asList),\(storey)")
    return storey
  }

  private func addSpace(_ index: Int, usualHeight: Double, to file: inout IFCFile) -> String {
    let room = rooms[index]
    let floor = [room.outline] + room.islands.map { $0.map(\.start) }
    let space = file.addProduct(
      "SPACE", room.name, solids: [(floor, 0...(room.ceilingHeightMeters ?? usualHeight))],
      rest: "\(room.name.asStep),.ELEMENT.,.INTERNAL.,$")
    let amounts: [(kind: String, name: String, value: Double?)] = [
      ("LENGTH", "Height", room.ceilingHeightMeters),
      ("LENGTH", "GrossPerimeter", room.perimeterMeters),
      ("AREA", "NetFloorArea", room.areaSquareMeters),
      ("AREA", "NetWallArea", wallAreaSquareMeters(ofRoom: index)),
      ("VOLUME", "NetVolume", room.volumeCubicMeters),
    ]
    let quantities = amounts.compactMap { kind, name, value in
      value.map { file.add("QUANTITY\(kind)('\(name)',$,$,\($0.fixed(4)),$)") }
    }
    let set = file.addRooted(
      "ELEMENTQUANTITY", "'Qto_SpaceBaseQuantities',$,'BaseQuantities',\(quantities.asList)")
    file.relate("DEFINESBYPROPERTIES", "(\(space)),\(set)")
    return space
  }

  /// An opening voids only one wall, so one that lies across a joint is cut from each in turn.
  private func addWalls(_ masonry: Masonry, to file: inout IFCFile) -> [String] {
    let parts = masonry.walls
    let walls = parts.enumerated().map { index, wall in
      let solids = wall.footprint.regions.map { ($0, 0...masonry.heightMeters) }
      return file.addProduct("WALL", "Wall \(index + 1)", solids: solids, rest: "$,.NOTDEFINED.")
    }
    var fillings: [String] = []
    for (index, gap) in masonry.gaps.enumerated() where gap.heights.length > 0.01 {
      let noun = gap.kind.rawValue.asWords
      let voids = zip(walls, parts).filter { $1.gaps.contains(index) }.map { wall, _ in
        let void = file.addProduct(
          "OPENINGELEMENT", noun, solids: [([gap.cut], gap.heights)], rest: "$,.OPENING.")
        file.relate("VOIDSELEMENT", "\(wall),\(void)")
        return void
      }
      guard gap.kind != .passage else { continue }
      let size = "\(gap.heights.length.fixed(4)),\(gap.opening.widthMeters.fixed(4))"
      let type = noun.uppercased()
      let filling = file.addProduct(
        type, noun, solids: [([gap.leaf], gap.heights)], rest: "$,\(size),.\(type).,$,$")
      if let void = voids.first { file.relate("FILLSELEMENT", "\(void),\(filling)") }
      fillings.append(filling)
    }
    return walls + fillings
  }
}
