import ScanloomCore

/// One line on standard error that shows a stage's progress and its time left.
struct ProgressBar {
  private static let cellCount = 24
  private static let redrawSeconds = 0.1
  private static let eraseLine = "\r\u{1B}[K"

  private var stage = ""
  private var sinceStageStart = Stopwatch()
  private var sinceDrawing = Stopwatch()
  private var isVisible = false

  mutating func show(_ update: ProgressUpdate) {
    if update.stage != stage {
      stage = update.stage
      sinceStageStart = Stopwatch()
    } else if sinceDrawing.seconds < Self.redrawSeconds {
      return
    }
    sinceDrawing = Stopwatch()
    isVisible = true
    let fraction = (Double(update.completed) / Double(max(update.total, 1))).clamped(to: 0...1)
    Terminal.send(Self.eraseLine + line(fraction: fraction), to: STDERR_FILENO)
  }

  mutating func clear() {
    if isVisible { Terminal.send(Self.eraseLine, to: STDERR_FILENO) }
    isVisible = false
  }

  private func line(fraction: Double) -> String {
    let filled = Int(fraction * Double(Self.cellCount))
    let cells =
      String(repeating: "█", count: filled) + String(repeating: "░", count: Self.cellCount - filled)
    let bar = "\(stage) \(cells) \(Int(fraction * 100))%"
    let elapsed = sinceStageStart.seconds
    guard fraction > 0, elapsed >= Self.redrawSeconds else { return bar }
    let left = Int((elapsed * (1 - fraction) / fraction).rounded(.up))
    return bar + (left < 60 ? ", \(left) s left" : ", \(left / 60) min \(left % 60) s left")
  }
}
