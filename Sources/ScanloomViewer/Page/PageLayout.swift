import ScanloomCore

extension PageBlock {
  /// The sides from which the doll's house is worked out. The page shows the nearest.
  private static let cutawayDirections = 16

  /// Adds what the picture renderer knows of a model: its extent, its best side, and its room.
  mutating func addLayout(of subject: Subject, origin: SIMD3<Double>, pointCount: Int?) throws {
    let eye = try Shot(of: subject, origin: origin, options: PictureOptions()).uprightFromCamera
    let back = -eye.rotation.z
    var layout: JSON = [
      "min": JSON(subject.bounds.min), "max": JSON(subject.bounds.max),
      "azimuth": JSON(atan2(back.x, back.z)), "elevation": JSON(asin(back.y)),
      "isOriented": .bool(subject.isOriented),
    ]
    layout["origin"] = .array((0..<3).map { JSON(origin[$0]) })
    layout["wallAzimuth"] = JSON(subject.isRoom ? subject.samples.wallAzimuth : 0)
    layout["floorY"] = JSON(
      subject.isRoom ? Cutaway.levels(of: subject).floor : subject.bounds.min.y)
    layout["pointSpacing"] = JSON(pointCount.map(subject.pointSpacing) ?? 0)
    if subject.isRoom { layout["cutaway"] = try addCutaways(of: subject) }
    description["layout"] = layout
  }

  /// A grid over the floor, with a bit in each cell for each direction from which it is cut away.
  private mutating func addCutaways(of subject: Subject) throws -> JSON {
    let cutaways = Parallel.map(Self.cutawayDirections) { index -> Cutaway in
      let azimuth = Float(index) * 2 * .pi / Float(Self.cutawayDirections)
      let direction = Vector3(sin(azimuth), 0, cos(azimuth))
      let distance = 2 * subject.bounds.size.length
      return Cutaway(of: subject, eye: subject.bounds.center + direction * distance)
    }
    let first = cutaways[0]
    let cells = try addTable(rows: first.isWallCut.pixels.count) { cell, _ in
      var bits = 0
      for index in cutaways.indices where cutaways[index].isWallCut.pixels[cell] {
        bits |= 1 << index
      }
      return Double(bits)
    }
    let gridFromModel = Pose(rotation: first.gridFromUpright, translation: -first.gridOrigin)
    return [
      "cells": cells, "width": JSON(first.isWallCut.width), "directions": JSON(cutaways.count),
      "gridFromModel": gridFromModel.columnsJSON, "bottomY": JSON(first.floorY),
      "topY": JSON(first.topY),
    ]
  }
}
