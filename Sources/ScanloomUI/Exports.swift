// One import gives an app the views and all that they stand on, but for TrueDepth.

@_exported import Scanloom
@_exported import ScanloomCameras
@_exported import ScanloomMetal
