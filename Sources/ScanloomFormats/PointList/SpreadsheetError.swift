extension Collection<UInt8> {
  /// Whether the text starts like "#N/A" or "#DIV/0!", and so is not a comment.
  package var isSpreadsheetError: Bool {
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"].contains {
      starts(with: $0.utf8)
    }
  }
}
