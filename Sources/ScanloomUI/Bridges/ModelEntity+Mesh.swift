#if os(iOS)
  import RealityKit
  import UIKit

  extension ModelEntity {
    /// An entity that shows a mesh. Its texture is unlit, since photographs already hold the light.
    /// Without a texture it is grey: RealityKit has no vertex colours on iOS 17.
    @MainActor public static func showing(_ mesh: ScanloomCore.Mesh) throws -> ModelEntity {
      try showing(mesh.parts())
    }

    @MainActor static func showing(_ parts: [MeshPart]) throws -> ModelEntity {
      let descriptors = parts.enumerated().map { index, part -> MeshDescriptor in
        var descriptor = MeshDescriptor(name: "part-\(index)")
        descriptor.positions = MeshBuffers.Positions(part.positions)
        descriptor.normals = MeshBuffers.Normals(part.normals)
        if !part.uvs.isEmpty {
          descriptor.textureCoordinates = MeshBuffers.TextureCoordinates(part.uvs)
        }
        descriptor.primitives = .triangles(part.indices)
        descriptor.materials = .allFaces(UInt32(index))
        return descriptor
      }
      let materials = try parts.map { part -> any RealityKit.Material in
        guard let image = part.page?.cgImage else {
          return SimpleMaterial(color: .lightGray, roughness: 1, isMetallic: false)
        }
        let texture = try TextureResource.generate(from: image, options: .init(semantic: .color))
        var material = UnlitMaterial()
        material.color = .init(tint: .white, texture: .init(texture))
        return material
      }
      return ModelEntity(mesh: try MeshResource.generate(from: descriptors), materials: materials)
    }
  }
#endif
