// One import gives an app the whole library.

@_exported import ScanloomEngine
@_exported import ScanloomFormats
@_exported import ScanloomRecordings
@_exported import ScanloomViewer
@_exported import ScanloomVulkan
