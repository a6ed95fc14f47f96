import ScanloomCore

/// Knows one recorder's layout. It reads poses and cameras, and only locates the images.
protocol RecordingReader: Sendable {
  static var format: Recording.Format { get }

  /// Judges by names alone, so that a damaged recording gets its own reader's message.
  static func recognizes(_ folder: Folder) -> Bool
  /// Whether a user may point at this file in place of the folder.
  static func opens(fileNamed name: FileName) -> Bool
  static func read(_ location: Location, options: Recording.Options) throws -> Contents
}

extension RecordingReader {
  static func opens(fileNamed name: FileName) -> Bool { false }
}

/// The first that recognises a folder reads it, so the looser layouts come last.
let allReaders: [any RecordingReader.Type] = [
  ScannerAppReader.self, StrayReader.self, Record3DReader.self, PolycamReader.self,
  ARKitScenesReader.self, ScanNetPlusPlusReader.self, TransformsReader.self, SensReader.self,
  ScanNetFramesReader.self, RTABMapReader.self, TUMReader.self, SevenScenesReader.self,
  DepthFolderReader.self,
  LoneDepthReader.self,
]
