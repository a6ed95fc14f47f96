#if os(iOS)
  import PDFKit
  import SwiftUI

  /// A floor plan's dimensioned drawing, a page for each storey, to scroll and enlarge.
  public struct PlanView: UIViewRepresentable {
    /// Remembers what is drawn, so that only a change draws it again.
    public final class Coordinator {
      fileprivate var drawn: (plan: FloorPlan, units: FloorPlan.Units)?
    }

    private let plan: FloorPlan
    private let units: FloorPlan.Units

    /// Shows `plan`, with its lengths in `units`.
    public init(_ plan: FloorPlan, units: FloorPlan.Units = .meters) {
      self.plan = plan
      self.units = units
    }

    public func makeCoordinator() -> Coordinator { Coordinator() }
    public func makeUIView(context: Context) -> PDFView { PDFView() }

    public func updateUIView(_ view: PDFView, context: Context) {
      if let drawn = context.coordinator.drawn, drawn == (plan, units) { return }
      context.coordinator.drawn = (plan, units)
      view.document = PDFDocument(data: plan.pdf(units: units))
      view.autoScales = true
    }
  }
#endif
