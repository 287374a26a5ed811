#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/params.h"
#include "draw/painter.h"

namespace tensorscope {

enum class AxisScale {
    linear,
    log,
    date,  ///< seconds since 1970-01-01 00:00 UTC
};

struct Axis {
    std::string label;
    AxisScale scale = AxisScale::linear;
    /// An end that is not given fits the data.
    std::optional<double> low;
    std::optional<double> high;
    /// Ticks prefer multiples of 15, 30, 45 and 90.
    bool degrees = false;
    /// Names that stand at 0, 1, 2 and so on, in place of numbers.
    std::vector<std::string> categories;
    /// After each number of a linear axis: its unit, where there is no room for a label.
    std::string tick_suffix;
};

enum class SeriesKind {
    line,
    step,  ///< each y holds from halfway to the x before to halfway to the x after: a histogram's outline
    markers,
    bars,  ///< from 0 to y, centred on x
};

/// A value that is not finite leaves a gap.
struct Series {
    /// Shown in the legend and the readout. A series with no name is in neither.
    std::string name;
    SeriesKind kind = SeriesKind::line;
    std::vector<double> x;
    std::vector<double> y;
    /// Which of the style's colours; by default the series' position in the plot.
    std::optional<int> palette_index;
    /// Overrides the palette.
    std::optional<Ink> ink;
    /// For bars: one colour each, in place of the series' own.
    std::vector<Ink> bar_inks;
    /// For bars, in x; 0 is the distance between the first two.
    double bar_width = 0;
    /// A line's width or a marker's radius, as a multiple of the usual.
    double weight = 1;
    bool dashed = false;
    /// For lines and steps: shade down to 0.
    bool filled = false;
    /// Whether fitting the axes takes it into account.
    bool fitted = true;
};

/// Bars and steps: the width of one, in x.
double bin_width(const Series& series);

/// An upright line at x = `from`, or with a different `to` a shaded strip.
struct Guide {
    double from = 0;
    std::optional<double> to;
    std::string label;
    std::optional<Ink> ink;
};

/// Text that stands centred above a point of the data.
struct PlotLabel {
    Point place;
    std::string text;
};

struct Plot {
    std::string title;
    Axis x;
    Axis y;
    std::vector<Series> series;
    std::vector<Guide> guides;
    std::vector<PlotLabel> labels;
    /// Above the axes, where it never hides data.
    bool legend = true;
    /// A remark after the legend, such as what the plot leaves out.
    std::string note;
};

struct PlotStyle {
    Ink background;
    Ink text;
    Ink muted_text;
    Ink axis;
    Ink grid;
    std::vector<Ink> palette;
    /// Line widths, ticks and gaps all follow it.
    double font_size = 12;

    [[nodiscard]] Ink ink_of(const Plot& plot, std::size_t series) const;
};

/// For paper, and for dark windows. Both palettes are safe for the common kinds of colour blindness.
PlotStyle light_plot_style();
PlotStyle dark_plot_style();
/// For the curves of a red, a green and a blue channel, in either style.
inline constexpr std::array rgb_inks{Ink::hex(0xe5534b), Ink::hex(0x3fa34d), Ink::hex(0x4184e4)};

/// The part of the data that is shown.
struct PlotRange {
    Interval x{0, 1};
    Interval y{0, 1};

    bool operator==(const PlotRange&) const = default;
};

/// The axes' fixed ends, and for the others all of the data with a little room.
PlotRange fit_range(const Plot& plot);

/// Where a plot's data lies on a painter.
struct PlotFrame {
    /// Inside the axes.
    Box area;
    PlotRange range;
    bool log_x = false;
    bool log_y = false;

    [[nodiscard]] Point to_painter(const Point& data) const;
    [[nodiscard]] Point to_data(const Point& position) const;
};

/// Draws all of the plot in `box`, over `range` or else fitted. Dense series are thinned to what shows.
PlotFrame paint_plot(Painter& painter, const Plot& plot, const Box& box, const PlotStyle& style,
                     const std::optional<PlotRange>& range = std::nullopt);

/// The plot alone, as a figure in the light style.
Canvas plot_canvas(Plot plot, const std::optional<PlotRange>& range = std::nullopt, double width = 640,
                   double height = 400);

/// The series' sample for a legend or a readout.
void paint_swatch(Painter& painter, const Box& box, const Series& series, Ink ink, const PlotStyle& style);

/// The y axis as fit_range would have it for the data within `x`; nothing if there is none.
std::optional<Interval> fit_y_within(const Plot& plot, const Interval& x);

}  // namespace tensorscope
