#include "draw/plot_series.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>

namespace tensorscope {
namespace {

using Polyline = std::vector<Point>;

constexpr double shade_opacity = 0.2;

bool is_placed(const Point& p) {
    return std::isfinite(p.x) && std::isfinite(p.y);
}

Stroke series_stroke(const Series& series, Ink ink, const PlotStyle& style) {
    const double unit = style.font_size / 12;
    return {ink, 1.6 * unit * series.weight, series.dashed ? 4.5 * unit : 0, 3.5 * unit};
}

double marker_radius(const Series& series, const PlotStyle& style) {
    return style.font_size / 4 * series.weight;
}

/// Of each run of points within one narrow column, keeps the first, the extremes and the last.
Polyline thinned_path(const Polyline& path) {
    constexpr double column_width = 0.5;
    Polyline kept;
    for (auto first = path.begin(); first != path.end();) {
        const auto end = std::find_if(
            first + 1, path.end(), [&](const Point& p) { return std::abs(p.x - first->x) >= column_width; });
        const auto [top, bottom] =
            std::ranges::minmax_element(first, end, {}, [](const Point& p) { return p.y; });
        for (const auto point : {first, std::min(top, bottom), std::max(top, bottom), end - 1}) {
            if (kept.empty() || kept.back() != *point) kept.push_back(*point);
        }
        first = end;
    }
    return kept;
}

/// The unbroken stretches of a series, on the painter.
std::vector<Polyline> series_paths(const PlotFrame& frame, const Series& series) {
    std::vector<Polyline> paths(1);
    const std::vector<double>& x = series.x;
    const std::vector<double>& y = series.y;
    const std::size_t count = std::min(x.size(), y.size());
    for (std::size_t i = 0; i < count; ++i) {
        const Point p = frame.to_painter({x[i], y[i]});
        if (!is_placed(p)) {
            if (!paths.back().empty()) paths.emplace_back();
        } else if (series.kind == SeriesKind::step) {
            const double left = i > 0 ? (x[i - 1] + x[i]) / 2 : x[i] - bin_width(series) / 2;
            const double right = i + 1 < count ? (x[i] + x[i + 1]) / 2 : x[i] + bin_width(series) / 2;
            for (const double edge : {left, right}) {
                if (const Point q = frame.to_painter({edge, y[i]}); is_placed(q)) paths.back().push_back(q);
            }
        } else {
            paths.back().push_back(p);
        }
    }
    if (paths.back().empty()) paths.pop_back();
    for (Polyline& path : paths) path = thinned_path(path);
    return paths;
}

/// Moves the ends of a segment onto `box`; false if it misses it (Liang and Barsky).
bool clip_segment(Point& from, Point& to, const Box& box) {
    const Point d = to - from;
    double enter = 0;
    double leave = 1;
    for (const auto& [toward, room] : {std::pair{-d.x, from.x - box.x},
                                       {d.x, box.right() - from.x},
                                       {-d.y, from.y - box.y},
                                       {d.y, box.bottom() - from.y}}) {
        if (toward == 0 && room < 0) return false;
        if (toward < 0) enter = std::max(enter, room / toward);
        if (toward > 0) leave = std::min(leave, room / toward);
    }
    if (leave < 1) to = from + leave * d;
    if (enter > 0) from += enter * d;
    return enter <= leave && box.grown(1).contains(from) && box.grown(1).contains(to);
}

void stroke_clipped(Painter& painter, const Polyline& path, const Box& box, const Stroke& stroke) {
    if (path.size() == 1 && box.contains(path[0])) painter.fill_circle(path[0], stroke.width, stroke.ink);
    Polyline piece;
    for (std::size_t i = 1; i < path.size(); ++i) {
        Point from = path[i - 1];
        Point to = path[i];
        if (!clip_segment(from, to, box)) continue;
        if (piece.empty() || piece.back() != from) {
            if (!piece.empty()) painter.polyline(piece, stroke);
            piece = {from};
        }
        piece.push_back(to);
    }
    if (!piece.empty()) painter.polyline(piece, stroke);
}

/// The outline pressed into `box`, which leaves the part of its inside that lies in the box as it was.
void fill_clipped(Painter& painter, const Polyline& outline, const Box& box, Ink ink) {
    Polyline pressed;
    const auto add = [&](const Point& p) {
        const Point inside{std::clamp(p.x, box.x, box.right()), std::clamp(p.y, box.y, box.bottom())};
        if (pressed.empty() || pressed.back() != inside) pressed.push_back(inside);
    };
    for (std::size_t i = 0; i < outline.size(); ++i) {
        add(outline[i]);
        Point from = outline[i];
        Point to = outline[(i + 1) % outline.size()];
        if (!clip_segment(from, to, box)) continue;
        add(from);
        add(to);
    }
    if (pressed.size() > 2) painter.fill_polygon(pressed, ink);
}

double zero_level(const PlotFrame& frame) {
    if (frame.log_y) return frame.area.bottom();
    return std::clamp(frame.to_painter({frame.range.x.low, 0}).y, frame.area.y, frame.area.bottom());
}

void paint_lines(Painter& painter, const PlotFrame& frame, const Series& series, const Stroke& stroke) {
    const Box reach = frame.area.grown(2 * stroke.width);
    for (const Polyline& path : series_paths(frame, series)) {
        if (series.filled) {
            Polyline outline = path;
            outline.emplace_back(path.back().x, zero_level(frame));
            outline.emplace_back(path.front().x, zero_level(frame));
            fill_clipped(painter, outline, reach, stroke.ink.faded(shade_opacity));
        }
        stroke_clipped(painter, path, reach, stroke);
    }
}

void paint_markers(Painter& painter, const PlotFrame& frame, const Series& series, Ink ink,
                   const PlotStyle& style) {
    double radius = marker_radius(series, style);
    Polyline shown;
    std::unordered_set<std::int64_t> taken;
    for (std::size_t i = 0; i < std::min(series.x.size(), series.y.size()); ++i) {
        const Point p = frame.to_painter({series.x[i], series.y[i]});
        if (!frame.area.grown(radius).contains(p)) continue;
        const auto cell = std::llround(p.x * 2 / radius) * 1'000'003 + std::llround(p.y * 2 / radius);
        if (taken.insert(cell).second) shown.push_back(p);
    }
    // A crowd is drawn smaller and without rims, which would cover the neighbours.
    const bool crowded = static_cast<double>(shown.size()) * 2 * radius > frame.area.width;
    if (crowded) radius *= 0.4;
    for (const Point& p : shown) {
        if (shown.size() > 2000) {
            painter.fill_box(Box{p.x, p.y}.grown(radius * 0.8), ink);
            continue;
        }
        if (!crowded) painter.fill_circle(p, radius * 1.35, style.background);
        painter.fill_circle(p, radius, ink);
    }
}

void paint_bars(Painter& painter, const PlotFrame& frame, const Series& series, Ink ink) {
    const double half = bin_width(series) / 2;
    const double base = zero_level(frame);
    Box last;
    for (std::size_t i = 0; i < std::min(series.x.size(), series.y.size()); ++i) {
        const Point a = frame.to_painter({series.x[i] - half, series.y[i]});
        const Point b = frame.to_painter({series.x[i] + half, series.y[i]});
        if (!is_placed(a) || !is_placed(b) || b.x < frame.area.x || a.x > frame.area.right()) continue;
        // Wide bars stand apart; narrow ones overlap a little, so that no seams show between them.
        const double inset = b.x - a.x >= 6 ? 0.5 : -0.25;
        const double left = std::max(a.x + inset, frame.area.x);
        const double top = std::clamp(a.y, frame.area.y, frame.area.bottom());
        const Box bar{left, std::min(top, base), std::min(b.x - inset, frame.area.right()) - left,
                      std::abs(top - base)};
        const bool hidden =
            std::abs(bar.x - last.x) < 0.25 && bar.y >= last.y && bar.bottom() <= last.bottom();
        if (bar.height == 0 || hidden) continue;
        painter.fill_box(bar, i < series.bar_inks.size() ? series.bar_inks[i] : ink);
        last = bar;
    }
}

}  // namespace

double bin_width(const Series& series) {
    if (series.bar_width > 0) return series.bar_width;
    return series.x.size() > 1 ? std::abs(series.x[1] - series.x[0]) : 1;
}

void paint_series(Painter& painter, const PlotFrame& frame, const Series& series, Ink ink,
                  const PlotStyle& style) {
    const bool markers = series.kind == SeriesKind::markers;
    const ClipScope clip(painter, frame.area.grown(markers ? marker_radius(series, style) : 0));
    if (markers) {
        paint_markers(painter, frame, series, ink, style);
    } else if (series.kind == SeriesKind::bars) {
        paint_bars(painter, frame, series, ink);
    } else {
        paint_lines(painter, frame, series, series_stroke(series, ink, style));
    }
}

void paint_swatch(Painter& painter, const Box& box, const Series& series, Ink ink, const PlotStyle& style) {
    const Point centre = box.centre();
    if (series.kind == SeriesKind::markers) {
        painter.fill_circle(centre, marker_radius(series, style), ink);
    } else if (series.kind == SeriesKind::bars) {
        painter.fill_box(Box{centre.x, centre.y}.grown(style.font_size * 0.38), ink);
    } else {
        painter.line({box.x, centre.y}, {box.right(), centre.y}, series_stroke(series, ink, style));
    }
}

}  // namespace tensorscope
