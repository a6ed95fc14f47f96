import ScanloomCore

/// A step from one image to another. Join steps with `then`.
public protocol ImageFilter<Input, Output>: Sendable {
  /// The pixels that it reads.
  associatedtype Input: BitwiseCopyable & Sendable
  /// The pixels that it writes.
  associatedtype Output: BitwiseCopyable & Sendable

  /// Filters borrowed rows, into memory from `pool` when it has some that fits.
  func apply(to input: PixelRows<Input>, pool: RasterPool?) throws -> Raster<Output>
}

extension ImageFilter {
  /// Filters an image, into memory from `pool` when it has some that fits.
  public func apply(to input: Raster<Input>, pool: RasterPool? = nil) throws -> Raster<Output> {
    try input.withRows { try apply(to: $0, pool: pool) }
  }

  /// The filter that runs this one and then `next`. The image between them returns to the pool.
  public func then<Next: ImageFilter>(_ next: Next) -> some ImageFilter<Input, Next.Output>
  where Next.Input == Output {
    FilterChain(first: self, second: next)
  }
}

private struct FilterChain<First: ImageFilter, Second: ImageFilter>: ImageFilter
where First.Output == Second.Input {
  let first: First
  let second: Second

  func apply(to input: PixelRows<First.Input>, pool: RasterPool?) throws -> Raster<Second.Output> {
    let between = try first.apply(to: input, pool: pool)
    let result = try second.apply(to: between, pool: pool)
    pool?.recycle(between)
    return result
  }
}
