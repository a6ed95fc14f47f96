/// Keeps some frames' small images from one pass over a recording to the next.
package final class FrameCache: Sendable {
  /// A frame's images as its files give them.
  package struct Images: Sendable {
    package var depthMeters: Raster<Float>?
    package var confidence: Raster<Confidence>?
    package var photograph: Raster<RGBA>?

    package init() {}

    var byteCount: Int {
      let words = (depthMeters?.pixels.count ?? 0) + (photograph?.pixels.count ?? 0)
      return 4 * words + (confidence?.pixels.count ?? 0)
    }
  }

  private final class Shelf: Sendable {
    let numbers: Set<Int>
    let contents: Locked<(images: [Int: Images], freeBytes: Int)>

    init(numbers: Set<Int>, maxBytes: Int) {
      (self.numbers, contents) = (numbers, Locked(([:], maxBytes)))
    }
  }

  private struct Current { weak var shelf: Shelf? }

  private let current = Locked(Current())

  package init() {}

  /// Keeps the frames with these numbers, as far as they fit, for as long as the result is kept.
  package func keep(_ numbers: Set<Int>, maxBytes: Int) -> any Sendable {
    let shelf = Shelf(numbers: numbers, maxBytes: maxBytes)
    current.withLock { $0.shelf = shelf }
    return shelf
  }

  package func images(at position: Int) -> Images {
    current.withLock { $0.shelf }?.contents.withLock { $0.images[position] } ?? Images()
  }

  package func offer(_ images: Images, at position: Int, number: Int) {
    guard let shelf = current.withLock({ $0.shelf }), shelf.numbers.contains(number) else { return }
    shelf.contents.withLock {
      let growth = images.byteCount - ($0.images[position]?.byteCount ?? 0)
      guard growth > 0, growth <= $0.freeBytes else { return }
      $0.images[position] = images
      $0.freeBytes -= growth
    }
  }
}
