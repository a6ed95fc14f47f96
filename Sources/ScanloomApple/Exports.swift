// One import gives an app every camera. It links TrueDepth, which App Review asks about; an app
// that does not use it imports ScanloomCameras instead.

@_exported import ScanloomCameras
@_exported import ScanloomTrueDepth
