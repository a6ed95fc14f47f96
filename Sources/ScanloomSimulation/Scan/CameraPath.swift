import ScanloomCore

/// Ways to carry a camera. Each gives `worldFromCamera` for every frame.
package enum CameraPath {
  /// A circle around `center` that rises and falls twice, looking at the centre.
  package static func orbit(center: Vector3 = .zero, radius: Float = 1.5, frameCount: Int = 24)
    -> [Pose]
  {
    (0..<frameCount).map { frame in
      let angle = 2 * Float.pi * Float(frame) / Float(frameCount)
      let outward = heading(yaw: angle, pitch: 0.9 * sin(2 * angle))
      return Pose(eye: center + outward * radius, target: center)
    }
  }

  /// A pass from x = −0.8 to 0.8 m at z = `distance`, looking towards the plane z = 0.
  package static func sweep(distance: Float = 1.8, frameCount: Int = 12) -> [Pose] {
    (0..<frameCount).map { frame in
      let side = Float(2 * frame + 1 - frameCount) / Float(max(frameCount - 1, 1))
      let eye = Vector3(0.8 * side, 0.2 * sin(4 * side), distance)
      return Pose(eye: eye, target: Vector3(0.3 * side, 0, 0))
    }
  }

  /// A person scanning: three turns at each open place of each room, walking through the doors
  /// and at last back to the start. A scene without rooms is orbited.
  ///
  /// Without `frameCount`, frames lie about 6° or 10 cm apart: some 200 for each room. A
  /// thorough scan also walks twice around each room, to see behind the furniture, and is brisker.
  package static func handHeld(
    through scene: SimulatedScene, frameCount: Int? = nil, isThorough: Bool = false
  ) -> [Pose] {
    guard let rooms = scene.layout?.rooms, !rooms.isEmpty else {
      return orbit(
        center: scene.bounds.center, radius: scene.bounds.size.length, frameCount: frameCount ?? 24)
    }
    var stances: [Stance] = []
    for room in rooms {
      for point in room.standpoints {
        let radius = min(0.5 * room.clearance(at: point), 1.1)
        walk(&stances, to: point, in: scene)
        stances += turns(around: point, radius: radius, startYaw: stances.last?.z ?? 0)
        guard isThorough, let last = stances.last else { continue }
        stances += circuits(from: last, of: room, in: scene)
      }
    }
    if let first = stances.first { walk(&stances, to: first.lowHalf, in: scene) }
    return poses(along: smoothed(stances), frameCount: frameCount, step: isThorough ? 0.19 : 0.14)
  }

  /// x, z, yaw and pitch. A radian counts as much as a metre.
  private typealias Stance = SIMD4<Float>

  private static let eyeHeight: Float = 1.45

  private static func heading(yaw: Float, pitch: Float) -> Vector3 {
    Vector3(sin(yaw) * cos(pitch), sin(pitch), cos(yaw) * cos(pitch))
  }

  /// Looks outwards and down, then across and up, then across and at the floor, spiralling out
  /// from `center` and back.
  private static func turns(around center: FlatLayout.Point, radius: Float, startYaw: Float)
    -> [Stance]
  {
    func ramp(_ value: Float) -> Float { value.clamped(to: 0...1) }
    return (0...240).map { step in
      let laps = Float(step) / 75
      let (second, third) = (ramp((laps - 1.05) * 8), ramp((laps - 2.1) * 6))
      let yaw = startYaw + 2 * .pi * laps
      let offset: Float = radius * ramp(min(laps, 3.2 - laps) * 8) * (1 - 2 * second)
      let pitch: Float = -0.42 + 0.7 * second - 0.92 * third
      return Stance(center.x + offset * sin(yaw), center.y + offset * cos(yaw), yaw, pitch)
    }
  }

  /// Twice around, as near the walls as there is space: looking ahead and down, then looking back.
  private static func circuits(
    from start: Stance, of room: FlatLayout.Room, in scene: SimulatedScene
  )
    -> [Stance]
  {
    let stepCount = 200
    let outwards = (0...stepCount).map { step -> FlatLayout.Point in
      let bearing = start.z + 4 * .pi * Float(step) / Float(stepCount)
      return FlatLayout.Point(sin(bearing), cos(bearing))
    }
    var reaches = outwards.map { outward in
      stride(from: Float(0), to: 3, by: 0.05).first { reach in
        let point = start.lowHalf + outward * reach
        return room.clearance(at: point) < 0.5
          || scene.signedDistance(to: point.raised(to: eyeHeight)) < 0.45
      } ?? 3
    }
    // Leave and regain the centre, and skirt obstacles, by small steps.
    (reaches[0], reaches[stepCount]) = (0, 0)
    for step in 1...stepCount { reaches[step] = min(reaches[step], reaches[step - 1] + 0.2) }
    for step in (0..<stepCount).reversed() {
      reaches[step] = min(reaches[step], reaches[step + 1] + 0.2)
    }
    return (0...stepCount).map { step in
      let laps = 2 * Float(step) / Float(stepCount)
      let glance: Float = 1.9 * min(laps * 12, 1) + 2.5 * ((laps - 1) * 12).clamped(to: 0...1)
      let place = start.lowHalf + outwards[step] * reaches[step]
      return Stance(place.x, place.y, start.z + 2 * .pi * laps + glance, laps < 1 ? -0.45 : -0.55)
    }
  }

  private static func walk(
    _ stances: inout [Stance], to end: FlatLayout.Point, in scene: SimulatedScene
  ) {
    guard var stance = stances.last else { return }
    let route = scene.route(from: stance.lowHalf, to: end, height: eyeHeight)
    for (index, point) in route.enumerated().dropLast() {
      let ahead = route[min(index + 8, route.count - 1)] - point
      let turn = (atan2(ahead.x, ahead.y) - stance.z).remainder(dividingBy: 2 * .pi)
      stance = Stance(point.x, point.y, stance.z + turn.clamped(to: -0.3...0.3), -0.3)
      stances.append(stance)
    }
  }

  private static func smoothed(_ stances: [Stance]) -> [Stance] {
    stances.indices.map { index in
      var sum = Stance.zero
      for near in index - 2...index + 2 { sum += stances[near.clamped(to: 0...stances.count - 1)] }
      return sum / 5
    }
  }

  /// Evenly spaced poses, with the sway of a hand.
  private static func poses(along stances: [Stance], frameCount: Int?, step: Float) -> [Pose] {
    var efforts: [Float] = [0]
    for (from, to) in zip(stances, stances.dropFirst()) {
      let change = to - from
      efforts.append(efforts[efforts.count - 1] + (change * change).sum().squareRoot() + 1e-4)
    }
    let total = efforts[efforts.count - 1]
    let count = frameCount ?? Int(total / step)
    var leg = 0
    return (0..<count).map { frame in
      let effort = total * Float(frame) / Float(count)
      while efforts[leg + 1] < effort { leg += 1 }
      let share = (effort - efforts[leg]) / (efforts[leg + 1] - efforts[leg])
      let stance: Stance = stances[leg] + (stances[leg + 1] - stances[leg]) * share
      let eye = stance.lowHalf.raised(to: eyeHeight + 0.05 * sin(1.7 * effort))
      let forward = heading(yaw: stance.z, pitch: stance.w + 0.05 * sin(2.9 * effort))
      let roll = Matrix3(rotationVector: Vector3(0, 0, 0.03 * sin(2.3 * effort)))
      return Pose(eye: eye, target: eye + forward) * Pose(rotation: roll)
    }
  }
}
