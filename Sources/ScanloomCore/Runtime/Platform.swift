// The one place that picks the platform's base libraries. On Linux, FoundationEssentials gives
// URL and FileManager without the 40 MB of locale data that Foundation loads.

@_exported import Dispatch

#if canImport(FoundationEssentials)
  @_exported import FoundationEssentials
#else
  @_exported import Foundation
#endif

#if canImport(Glibc)
  @_exported import Glibc
#elseif canImport(Darwin)
  @_exported import Darwin
#endif
