#pragma once

#include <functional>
#include <string_view>

#include "figure/plot.h"

// For a tab that is a plot with a narrow column of controls.
namespace tensorscope::ui {

/// What is left for the plot.
Point plot_size_beside_controls();
/// Right after the plot.
void draw_plot_controls(const std::function<void()>& content);
/// Starts a row of the column. The next control fills the rest of it.
void control_label(std::string_view text);

/// Over the top of a plot; nothing if it is empty.
void draw_plot_error(const figure::PlotFrame& frame, const std::string& message);

}  // namespace tensorscope::ui
