#pragma once

#include <optional>

#include "project/curve_section.h"
#include "ui/plot_widget.h"

namespace tensorscope::ui {

/// Drags, adds and deletes knots on a plot.
class KnotEditor {
public:
    /// Whether the left button is for a knot and not for panning.
    [[nodiscard]] bool has_pointer() const { return hovered_ || dragged_; }
    /// Axes that followed a dragged knot would run away from the pointer.
    [[nodiscard]] bool dragging() const { return dragged_.has_value(); }

    /// Right after the plot is drawn.
    void edit(const PlotWidget& plot, project::CurveSection& section);
    void delete_hovered(project::CurveSection& section);
    /// The plot's context menu: the knot that was clicked, or adding one there.
    void draw_menu(const PlotWidget& plot, project::CurveSection& section);

private:
    void begin_drag(const PlotWidget& plot, const project::CurveSection& section);
    void drag(const PlotWidget& plot, project::CurveSection& section);

    std::optional<std::size_t> hovered_;
    std::optional<std::size_t> dragged_;
    /// From the pointer to the knot, on screen, when the drag began.
    Point grip_{0, 0};
    std::optional<std::size_t> menu_knot_;
    Point menu_position_{0, 0};
};

}  // namespace tensorscope::ui
