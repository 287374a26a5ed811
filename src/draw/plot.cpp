#include "draw/plot.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "draw/figure.h"
#include "draw/plot_series.h"
#include "draw/plot_ticks.h"

namespace tensorscope {
namespace {

// The axes, the legend and where everything goes. Lengths are in font sizes.

constexpr double plot_padding = 0.5;
constexpr double plot_tick_length = 0.33;
constexpr double plot_label_gap = 0.3;
constexpr double plot_row_height = 1.5;
constexpr double plot_swatch_width = 1.3;

struct LegendEntry {
    std::size_t series;
    Point corner;
};

struct PlotLayout {
    PlotFrame frame;
    std::vector<Tick> x_ticks;
    std::vector<Tick> y_ticks;
    std::vector<LegendEntry> legend;
    /// Counts the series that the legend has no room for.
    std::string more;
    Point more_start;
    Point note_end;
};

TextStyle plot_text(const PlotStyle& style, Ink ink, Align horizontal = Align::start,
                    Align vertical = Align::start) {
    return {.ink = ink, .size = style.font_size, .horizontal = horizontal, .vertical = vertical};
}

TextStyle plot_title_text(const PlotStyle& style) {
    return {.ink = style.text, .size = style.font_size, .font = Font::bold, .vertical = Align::middle};
}

double widest_label(const Painter& painter, const std::vector<Tick>& ticks, const PlotStyle& style) {
    double widest = 0;
    for (const Tick& tick : ticks)
        widest = std::max(widest, painter.text_width(tick.label, plot_text(style, {})));
    return widest;
}

/// Flows the title, the legend and the note along rows from the top of `box`, and returns their height.
double place_heading(const Painter& painter, const Plot& plot, const Box& box, const PlotStyle& style,
                     PlotLayout& layout) {
    const double em = style.font_size;
    const double row = plot_row_height * em;
    const auto width_of = [&](const std::string& text) {
        return painter.text_width(text, plot_text(style, {}));
    };
    Point next{plot.title.empty() ? 0 : painter.text_width(plot.title, plot_title_text(style)) + 1.5 * em, 0};
    auto left =
        plot.legend ? std::ranges::count_if(plot.series, [](const Series& s) { return !s.name.empty(); }) : 0;
    for (std::size_t i = 0; left > 0; ++i) {
        if (plot.series[i].name.empty()) continue;
        const double width = (plot_swatch_width + 0.4) * em + width_of(plot.series[i].name);
        const bool last_row = next.y + 2 * row > box.height / 3;
        const double kept_for_count = last_row && left > 1 ? 4.5 * em : 0;
        if (next.x > 0 && next.x + width + kept_for_count > box.width) {
            if (last_row) break;
            next = {0, next.y + row};
        }
        layout.legend.push_back({i, {box.x + next.x, box.y + next.y}});
        next.x += width + em;
        --left;
    }
    if (left > 0) {
        layout.more = fmt::format("+{} more", left);
        layout.more_start = {box.x + next.x, box.y + next.y + row / 2};
        next.x += width_of(layout.more) + em;
    }
    if (!plot.note.empty() && next.x > 0 && next.x + width_of(plot.note) > box.width) next.y += row;
    layout.note_end = {box.right(), box.y + next.y + row / 2};
    return 0.3 * em + (next.x == 0 && plot.note.empty() ? 0 : next.y + row);
}

PlotLayout place_plot(const Painter& painter, const Plot& plot, const Box& box, const PlotStyle& style,
                      const PlotRange& range) {
    const double em = style.font_size;
    const Box inner = box.grown(-plot_padding * em);
    const double label_room = (line_spacing + plot_label_gap) * em;
    const double below =
        (plot_tick_length + 0.15 + line_spacing) * em + (plot.x.label.empty() ? 0 : line_spacing * em);

    PlotLayout layout;
    const int y_count = static_cast<int>((inner.height - below - plot_row_height * em) / (2.4 * em));
    for (int count = std::clamp(y_count, 2, 8); layout.y_ticks.size() < 2 && count <= 8; ++count) {
        layout.y_ticks = axis_ticks(plot.y, range.y, count);
    }
    // Rounded up, so that the axes stay put while a drag changes the labels.
    const double y_labels = std::ceil(std::max(widest_label(painter, layout.y_ticks, style) / em, 2.0)) * em;
    const double left = std::round(inner.x + (plot.y.label.empty() ? 0 : label_room) + y_labels +
                                   (plot_tick_length + plot_label_gap) * em);
    const double width = std::max(1.0, std::round(inner.right() - 0.5 * em - left));
    const double top = std::round(
        inner.y + place_heading(painter, plot, {left, inner.y, width, inner.height}, style, layout));
    layout.frame = {{left, top, width, std::max(1.0, std::round(inner.bottom() - below - top))},
                    range,
                    plot.x.scale == AxisScale::log,
                    plot.y.scale == AxisScale::log};

    for (int count = std::clamp(static_cast<int>(width / (4 * em)), 2, 12); count > 0; --count) {
        layout.x_ticks = axis_ticks(plot.x, range.x, count);
        const double each = widest_label(painter, layout.x_ticks, style) + 1.5 * em;
        if (each * static_cast<double>(layout.x_ticks.size()) <= width) break;
    }
    return layout;
}

/// Thin lines are sharp only on the middle of a pixel.
double on_pixel(double position, double width) {
    return std::round(position - width / 2) + width / 2;
}

void paint_plot_axes(Painter& painter, const Plot& plot, const Box& box, const PlotStyle& style,
                     const PlotLayout& layout) {
    const double em = style.font_size;
    const PlotFrame& frame = layout.frame;
    const Box& area = frame.area;
    const double thin = std::max(1.0, std::round(em / 14));
    const Stroke grid{style.grid, thin};
    const Stroke axis{style.axis, thin};
    const double tick_length = plot_tick_length * em;

    const TextStyle below = plot_text(style, style.muted_text, Align::middle);
    for (const Tick& tick : layout.x_ticks) {
        const double x = on_pixel(frame.to_painter({tick.value, frame.range.y.low}).x - thin / 2, thin);
        painter.line({x, area.y}, {x, area.bottom()}, grid);
        painter.line({x, area.bottom()}, {x, area.bottom() + tick_length}, axis);
        const double half = painter.text_width(tick.label, below) / 2;
        const double kept_inside = std::max(std::min(x, box.right() - half - 1), box.x + half);
        painter.text({kept_inside, area.bottom() + tick_length + 0.15 * em}, tick.label, below);
    }
    for (const Tick& tick : layout.y_ticks) {
        const double y = on_pixel(frame.to_painter({frame.range.x.low, tick.value}).y + thin / 2, thin);
        painter.line({area.x, y}, {area.right(), y}, grid);
        painter.line({area.x - tick_length, y}, {area.x, y}, axis);
        painter.text({area.x - tick_length - plot_label_gap * em, y}, tick.label,
                     plot_text(style, style.muted_text, Align::end, Align::middle));
    }
    painter.line({area.x - thin / 2, area.y}, {area.x - thin / 2, area.bottom() + thin}, axis);
    painter.line({area.x, area.bottom() + thin / 2}, {area.right(), area.bottom() + thin / 2}, axis);

    if (!plot.x.label.empty()) {
        painter.text({area.centre().x, box.bottom() - 0.3 * em}, plot.x.label,
                     plot_text(style, style.text, Align::middle, Align::end));
    }
    if (!plot.y.label.empty()) {
        TextStyle upward = plot_text(style, style.text, Align::middle);
        upward.upward = true;
        painter.text({box.x + plot_padding * em, area.centre().y}, plot.y.label, upward);
    }
}

void paint_plot_guide(Painter& painter, const PlotFrame& frame, const Guide& guide, const PlotStyle& style) {
    const Box& area = frame.area;
    const auto place = [&](double value) {
        return std::clamp(frame.to_painter({value, frame.range.y.low}).x, area.x - 2, area.right() + 2);
    };
    const double from = place(guide.from);
    const double to = place(guide.to.value_or(guide.from));
    const double length = std::abs(to - from);
    const Box strip{std::min(from, to), area.y, length, area.height};
    if (std::isnan(length) || !area.grown(1).contains(strip.centre())) return;

    const double em = style.font_size;
    const Ink ink = guide.ink.value_or(style.muted_text);
    const ClipScope clip(painter, area);
    if (length > 0) {
        painter.fill_box(strip, ink.faded(0.14));
    } else {
        painter.line({strip.x, strip.y}, {strip.right(), strip.bottom()}, {ink, em / 11, em / 3, em / 4});
    }
    if (guide.label.empty()) return;
    TextStyle label = plot_text(style, ink);
    const bool fits = strip.x + 0.3 * em + painter.text_width(guide.label, label) < area.right();
    if (!fits) label.horizontal = Align::end;
    painter.text({strip.x + (fits ? 0.3 : -0.3) * em, strip.y}, guide.label, label);
}

void paint_plot_heading(Painter& painter, const Plot& plot, const Box& box, const PlotStyle& style,
                        const PlotLayout& layout) {
    const double em = style.font_size;
    const double row = plot_row_height * em;
    if (!plot.title.empty()) {
        painter.text({layout.frame.area.x, box.y + plot_padding * em + row / 2}, plot.title,
                     plot_title_text(style));
    }
    if (!layout.more.empty())
        painter.text(layout.more_start, layout.more,
                     plot_text(style, style.muted_text, Align::start, Align::middle));
    if (!plot.note.empty())
        painter.text(layout.note_end, plot.note,
                     plot_text(style, style.muted_text, Align::end, Align::middle));
    for (const LegendEntry& entry : layout.legend) {
        const Series& series = plot.series[entry.series];
        const Box swatch{entry.corner.x, entry.corner.y, plot_swatch_width * em, row};
        paint_swatch(painter, swatch, series, style.ink_of(plot, entry.series), style);
        painter.text({swatch.right() + 0.4 * em, swatch.centre().y}, series.name,
                     plot_text(style, style.text, Align::start, Align::middle));
    }
}

/// No fewer than the legend takes in a figure of that width.
double most_legend_rows(const Plot& plot, double width, const PlotStyle& style) {
    const double em = style.font_size;
    const double room = width - 9 * em;
    double rows = 1;
    double x = plot.title.empty() ? 0 : measure_text(plot.title, plot_title_text(style)) + 1.5 * em;
    for (const Series& series : plot.series) {
        if (!plot.legend || series.name.empty()) continue;
        const double entry = (plot_swatch_width + 1.4) * em + measure_text(series.name, plot_text(style, {}));
        const bool wraps = x > 0 && x + entry > room;
        rows += wraps ? 1 : 0;
        x = wraps ? entry : x + entry;
    }
    return rows;
}

std::vector<Ink> inks_from_hex(std::initializer_list<std::uint32_t> colours) {
    std::vector<Ink> inks;
    for (const std::uint32_t colour : colours) inks.push_back(Ink::hex(colour));
    return inks;
}

}  // namespace

Ink PlotStyle::ink_of(const Plot& plot, std::size_t series) const {
    const Series& entry = plot.series[series];
    return entry.ink.value_or(
        palette[entry.palette_index.value_or(static_cast<int>(series)) % palette.size()]);
}

// Both palettes follow Okabe and Ito's hues.
PlotStyle light_plot_style() {
    return {.background = Ink::hex(0xffffff),
            .text = Ink::hex(0x1c1e22),
            .muted_text = Ink::hex(0x4b5058),
            .axis = Ink::hex(0x6c727b),
            .grid = Ink::hex(0xe9ebee),
            .palette = inks_from_hex(
                {0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0xd55e00, 0x56b4e9, 0x8f8400, 0x6b6f76})};
}

PlotStyle dark_plot_style() {
    return {.background = Ink::hex(0x1b1d21),
            .text = Ink::hex(0xdfe2e7),
            .muted_text = Ink::hex(0x9ba1ab),
            .axis = Ink::hex(0x5d636d),
            .grid = Ink::hex(0xffffff).faded(0.06),
            .palette = inks_from_hex(
                {0x56b4e9, 0xf0ad2e, 0x2fc79b, 0xe08fbd, 0xf07a3c, 0x8f9bff, 0xf0e442, 0xb4b9c2})};
}

PlotFrame paint_plot(Painter& painter, const Plot& plot, const Box& box, const PlotStyle& style,
                     const std::optional<PlotRange>& range) {
    const PlotLayout layout = place_plot(painter, plot, box, style, range ? *range : fit_range(plot));
    const ClipScope clip(painter, box);
    paint_plot_axes(painter, plot, box, style, layout);
    for (std::size_t i = 0; i < plot.series.size(); ++i) {
        paint_series(painter, layout.frame, plot.series[i], style.ink_of(plot, i), style);
    }
    for (const Guide& guide : plot.guides) paint_plot_guide(painter, layout.frame, guide, style);
    for (const PlotLabel& label : plot.labels) {
        if (const Point place = layout.frame.to_painter(label.place); layout.frame.area.contains(place))
            painter.text(place, label.text, plot_text(style, style.text, Align::middle, Align::end));
    }
    paint_plot_heading(painter, plot, box, style, layout);
    return layout.frame;
}

Canvas plot_canvas(Plot plot, const std::optional<PlotRange>& range, double width, double height) {
    return {width, height, [plot = std::move(plot), range, box = Box{0, 0, width, height}](Painter& painter) {
                const PlotStyle style = light_plot_style();
                painter.fill_box(box, style.background);
                paint_plot(painter, plot, box.grown(-style.font_size / 2), style, range);
            }};
}

Figure plot_figure(Plot plot, const std::optional<PlotRange>& range) {
    return {[plot = std::move(plot), range](const FigureRoom& room) {
        const PlotStyle style = light_plot_style();
        const double row = plot_row_height * style.font_size;
        const double rows = std::min(most_legend_rows(plot, room.width, style), 12.0);
        // A legend may take a third of the height.
        const double height = std::max(0.55 * room.width + (rows + 2) * row, 3 * (rows + 1.5) * row);
        return plot_canvas(plot, range, room.width, std::ceil(height));
    }};
}

}  // namespace tensorscope
