extension KeyedDecodingContainer {
  /// Leaves `value` at its default if the member is missing, so that saved options outlive the
  /// addition of new ones.
  package func update<Value: Decodable>(_ value: inout Value, _ key: Key) throws {
    if contains(key) { value = try decode(Value.self, forKey: key) }
  }
}
