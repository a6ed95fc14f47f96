import ScanloomCore

/// All that a vertex carries besides its position, in a form that can be blended.
struct VertexAttributes {
  /// Red, green, blue and opacity, from 0 to 255.
  var color = SIMD4<Float>.zero
  var normalAndDensity = SIMD4<Float>.zero

  /// The blend that takes `share` from `other`. The normal is left at whatever length results.
  @inline(__always)
  func mixed(with other: VertexAttributes, share: Float) -> VertexAttributes {
    VertexAttributes(
      color: color + (other.color - color) * share,
      normalAndDensity: normalAndDensity + (other.normalAndDensity - normalAndDensity) * share)
  }
}

extension Mesh {
  /// Zero stands for what the mesh lacks.
  @inline(__always)
  func attributes(of vertex: Int) -> VertexAttributes {
    var result = VertexAttributes()
    if !colors.isEmpty { result.color = SIMD4(colors[vertex].levels, Float(colors[vertex].a)) }
    if !normals.isEmpty { result.normalAndDensity = SIMD4(normals[vertex], 0) }
    if !densities.isEmpty { result.normalAndDensity.w = densities[vertex] }
    return result
  }

  /// Sets those of the attributes that the mesh has.
  mutating func setAttributes(_ attributes: VertexAttributes, of vertex: Int) {
    let (color, rest) = (attributes.color, attributes.normalAndDensity)
    if !colors.isEmpty {
      colors[vertex] = RGBA(levels: SIMD3(color.x, color.y, color.z))
      colors[vertex].a = UInt8((color.w + 0.5).clamped(to: 0...255))
    }
    if !normals.isEmpty { normals[vertex] = Vector3(rest.x, rest.y, rest.z) }
    if !densities.isEmpty { densities[vertex] = rest.w }
  }

  /// Adds a vertex with the kinds of attribute that `model` has, and a normal of length one.
  mutating func appendVertex(at position: Vector3, _ attributes: VertexAttributes, like model: Mesh)
  {
    if !model.colors.isEmpty { colors.append(.neutral) }
    if !model.normals.isEmpty { normals.append(.zero) }
    if !model.densities.isEmpty { densities.append(0) }
    let vertex = positions.count
    positions.append(position)
    setAttributes(attributes, of: vertex)
    if !normals.isEmpty { normals[vertex] = normals[vertex].unitOrUp }
  }
}

extension Vector3 {
  /// The direction at length one, or +Y where blending has cancelled it.
  var unitOrUp: Vector3 {
    let unit = normalized
    return unit == .zero ? Vector3(0, 1, 0) : unit
  }
}
