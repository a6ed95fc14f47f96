// The one place that picks Apple's frameworks. On Linux, stand-ins take their place so that the
// adapters can be compiled and tested. Macs have no depth cameras, so there the module is empty.

#if os(iOS)
  @_exported import ARKit
  @_exported import AVFoundation
#elseif os(Linux)
  @_exported import AppleStandIns
#endif
