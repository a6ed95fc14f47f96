/// What a recording knows besides its surfaces: where the camera was, and what it looked through.
package struct Sight: Sendable {
  /// What the frames that looked at a place found there.
  package enum Verdict: UInt8, Sendable, BitwiseCopyable {
    /// It was hidden, or out of view.
    case unseen
    case surface
    /// They measured something beyond it.
    case empty
    /// They had it in clear view and got no reading, as from glass or from a black thing.
    case blank
  }

  package let cameraPositions: [Vector3]
  package let verdict: @Sendable (_ position: Vector3) -> Verdict

  package init(cameraPositions: [Vector3], verdict: @escaping @Sendable (Vector3) -> Verdict) {
    (self.cameraPositions, self.verdict) = (cameraPositions, verdict)
  }
}
