import QuickLook
import ScanloomUI
import SwiftUI

/// One scan's model or plan, and all that can be done with it.
struct ScanDetail: View {
  let scan: SavedScan
  let library: ScanLibrary

  @Environment(\.dismiss) private var dismiss
  @State private var plan: FloorPlan?
  @State private var showsPlan = false
  @State private var isRenaming = false
  @State private var isDeleting = false
  @State private var newName = ""
  @State private var previewed: URL?
  @State private var exported: URL?
  @State private var problem: String?

  var body: some View {
    VStack {
      if showsPlan, let plan { PlanView(plan) } else { ModelView(scan) }
      if let progress = library.progress[scan.id] { FinishingView(progress) }
      if let message = problem ?? library.problems[scan.id] ?? scan.notes.first {
        Text(message).font(.caption)
      }
      if plan != nil { Toggle("Floor plan", isOn: $showsPlan) }
      if let exported { ShareLink(item: exported) { Text("Share \(exported.lastPathComponent)") } }
    }
    .padding()
    .navigationTitle(scan.name).navigationBarTitleDisplayMode(.inline)
    .toolbar {
      Menu("Export", systemImage: "square.and.arrow.up") { exports }
      Menu("More", systemImage: "ellipsis.circle") { actions }
    }
    .task(id: scan) { attempt { plan = try await scan.loadPlan() } }
    .quickLookPreview($previewed)
    .alert("Rename", isPresented: $isRenaming) {
      TextField("Name", text: $newName)
      Button("Rename") { attempt { try library.rename(scan, to: newName) } }
      Button("Cancel", role: .cancel) {}
    }
    .confirmationDialog("Delete this scan?", isPresented: $isDeleting, titleVisibility: .visible) {
      Button("Delete", role: .destructive) {
        attempt {
          try await library.delete(scan)
          dismiss()
        }
      }
    }
  }

  private var exports: some View {
    ForEach(scan.exports) { export in
      Button("\(export.content.rawValue.capitalized) as \(export.format.uppercased())") {
        exported = nil
        attempt { exported = try await scan.export(export) }
      }
    }
  }

  @ViewBuilder private var actions: some View {
    if let file = scan.url(of: .quickLook) { Button("View in AR") { previewed = file } }
    Button("Rename") {
      newName = scan.name
      isRenaming = true
    }
    Button(scan.isFinished ? "Make the models again" : "Finish") {
      attempt { try await library.finish(scan) }
    }
    Button("Delete", role: .destructive) { isDeleting = true }
  }

  private func attempt(_ action: @escaping @MainActor () async throws -> Void) {
    problem = nil
    Task {
      do { try await action() } catch { problem = error.localizedDescription }
    }
  }
}
