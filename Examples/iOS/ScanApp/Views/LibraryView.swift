import ScanloomUI
import SwiftUI

/// Every scan, newest first.
struct LibraryView: View {
  let library: ScanLibrary

  var body: some View {
    NavigationStack {
      List(library.scans) { scan in
        NavigationLink(value: scan.id) { row(for: scan) }
      }
      .overlay {
        if library.scans.isEmpty { ContentUnavailableView("No scans yet", systemImage: "folder") }
      }
      .navigationTitle("Library")
      .navigationDestination(for: String.self) { id in
        if let scan = library[id] { ScanDetail(scan: scan, library: library) }
      }
    }
    .task { await library.recover() }
  }

  private func row(for scan: SavedScan) -> some View {
    HStack {
      AsyncImage(url: scan.url(of: .thumbnail)) { image in
        image.resizable()
      } placeholder: {
        Color.secondary
      }
      .frame(width: 64, height: 64).clipShape(RoundedRectangle(cornerRadius: 8))
      VStack(alignment: .leading) {
        Text(scan.name)
        Text(scan.date, format: .dateTime).font(.caption)
        if let progress = library.progress[scan.id] {
          FinishingView(progress).font(.caption)
        } else if !scan.isFinished {
          Text(library.problems[scan.id] ?? "Not finished").font(.caption).foregroundStyle(.orange)
        }
      }
    }
  }
}
