// One import gives an app everything that needs no system library: frames in, models out.

@_exported import ScanloomCore
@_exported import ScanloomFusion
@_exported import ScanloomGPU
@_exported import ScanloomImaging
@_exported import ScanloomInteriors
@_exported import ScanloomLive
@_exported import ScanloomMeshEditing
@_exported import ScanloomObjects
@_exported import ScanloomRooms
@_exported import ScanloomSurface
@_exported import ScanloomTexturing
@_exported import ScanloomTracking
