import ScanloomCore

/// A drawn model, and the choices that were made for it.
public struct Picture: Sendable {
  /// The pixels, which `write(to:)` saves as PNG or JPEG.
  public let image: Raster<RGBA>
  /// The style that was used.
  public let style: PictureOptions.Style
  /// Whether the ceiling and the near walls were taken away.
  public let isCutAway: Bool
  /// The camera's pose, relative to the model's origin.
  public let modelFromCamera: Pose
  /// The width of a pixel, if the picture is orthographic.
  public let pixelMeters: Float?
}

extension Model {
  /// Draws the model on the CPU. The result is the same on any number of threads.
  public func picture(_ options: PictureOptions = .init(), reporter: Reporter = .init()) throws
    -> Picture
  {
    try options.validate()
    try validate()
    return try reporter.timing(.render) {
      let cut = try options.section.map { try SectionCut(of: self, by: $0) }
      let points = (cut?.model ?? self).points
      // A mesh without faces is drawn as its vertices.
      let mesh = (cut?.model ?? self).mesh.flatMap { $0.triangles.isEmpty ? nil : $0 }
      try reporter.progress(.render, 0, of: 3)
      let subject = try Subject(points: points, mesh: mesh, options: options)
      let shot = try Shot(of: subject, origin: points.origin, options: options)
      try reporter.progress(.render, 1, of: 3)
      var seen = VisibilityBuffer(shot: shot)
      if let mesh {
        seen.draw(mesh)
      } else {
        seen.draw(points, spacing: subject.pointSpacing(among: points.count), options: options)
      }
      if seen.primitives.pixels.allSatisfy({ $0 < 0 }) {
        reporter.warn(.doubtfulModel, "no part of the model is in view")
      }
      try reporter.progress(.render, 2, of: 3)
      let hasColor = !points.colors.isEmpty || mesh?.texture != nil
      let style = hasColor ? options.style ?? .color : .shaded
      if let asked = options.style, asked != style {
        reporter.warn(.noPhotographs, "the model has no colours, so it is drawn shaded")
      }
      let shader = PixelShading(seen: seen, mesh: mesh, points: points, style: style)
      var image = shader.image(background: options.background)
      cut?.draw(on: &image, shot: shot)
      if let pixelMeters = shot.pixelMeters {
        ScaleBar(mostMeters: pixelMeters * Float(image.width) / 4)
          .draw(on: &image, pixelMeters: pixelMeters, background: options.background)
      }
      try reporter.progress(.render, 3, of: 3)
      return Picture(
        image: image, style: style, isCutAway: shot.cutaway != nil,
        modelFromCamera: shot.cameraFromModel.inverse, pixelMeters: shot.pixelMeters)
    }
  }
}
