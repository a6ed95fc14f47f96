/// "; did you mean …?" for the candidate that `word` most resembles, or nothing if none is close.
func suggestion(for word: String, among candidates: [String]) -> String {
  let scored = candidates.map { candidate in
    (candidate, word.count > 3 && candidate.hasPrefix(word) ? 1 : editDistance(word, candidate))
  }
  guard let (best, distance) = scored.min(by: { $0.1 < $1.1 }), distance <= max(2, word.count / 4)
  else { return "" }
  return "; did you mean \(best)?"
}

private func editDistance(_ first: String, _ second: String) -> Int {
  var row = Array(0...second.count)
  for (index, letter) in first.enumerated() {
    var next = [index + 1]
    for (column, other) in second.enumerated() {
      next.append(
        min(row[column] + (letter == other ? 0 : 1), row[column + 1] + 1, next[column] + 1))
    }
    row = next
  }
  return row[second.count]
}
