// The range of each axis, and where a value lies in it.
#include <algorithm>
#include <cmath>
#include <limits>

#include "draw/plot.h"

namespace tensorscope {
namespace {

double to_axis_units(double value, bool log) {
    return log ? std::log10(value) : value;
}

double share_of_range(double value, const Interval& range, bool log) {
    const double low = to_axis_units(range.low, log);
    return (to_axis_units(value, log) - low) / (to_axis_units(range.high, log) - low);
}

double value_at_share(double share, const Interval& range, bool log) {
    const double low = to_axis_units(range.low, log);
    const double value = low + share * (to_axis_units(range.high, log) - low);
    return log ? std::pow(10.0, value) : value;
}

/// The least and the greatest value that an axis has to show.
class DataExtent {
public:
    explicit DataExtent(const Axis& axis) : axis_(axis), log_(axis.scale == AxisScale::log) {}

    void add(double value) {
        if (!std::isfinite(value) || (log_ && value <= 0)) return;
        // So that the range's length stays finite.
        value = std::clamp(value, -1e307, 1e307);
        low_ = std::min(low_, value);
        high_ = std::max(high_, value);
    }

    [[nodiscard]] bool empty() const { return low_ > high_; }

    /// `room` is a share of the length, left at each end that is not fixed.
    [[nodiscard]] Interval fitted(double room, bool stands_on_zero) const {
        Interval range = !empty() ? Interval{low_, high_} : log_ ? Interval{1, 10} : Interval{0, 1};
        if (axis_.low && (!log_ || *axis_.low > 0)) range = {*axis_.low, std::max(*axis_.low, range.high)};
        if (axis_.high && (!log_ || *axis_.high > 0)) range = {std::min(range.low, *axis_.high), *axis_.high};
        const bool keeps_low = axis_.low == range.low || (stands_on_zero && range.low == 0);
        if (range.high - range.low <= std::max(std::abs(range.low) * 1e-14, 1e-300)) {
            const double half = range.low == 0 ? 1 : std::abs(range.low) / 10;
            return {keeps_low ? range.low : range.low - half, range.high + std::max(half, 1e-300)};
        }
        return {keeps_low ? range.low : value_at_share(-room, range, log_),
                axis_.high == range.high ? range.high : value_at_share(1 + room, range, log_)};
    }

private:
    const Axis& axis_;
    bool log_;
    double low_ = std::numeric_limits<double>::infinity();
    double high_ = -std::numeric_limits<double>::infinity();
};

}  // namespace

std::optional<Interval> fit_y_within(const Plot& plot, const Interval& x) {
    DataExtent y(plot.y);
    bool stands_on_zero = false;
    for (const Series& series : plot.series) {
        if (!series.fitted) continue;
        stands_on_zero |= series.kind == SeriesKind::bars || series.filled;
        for (std::size_t i = 0; i < std::min(series.x.size(), series.y.size()); ++i) {
            if (series.x[i] < x.low || series.x[i] > x.high) continue;
            y.add(series.y[i]);
        }
    }
    if (y.empty()) return std::nullopt;
    if (stands_on_zero) y.add(0);
    return y.fitted(0.08, stands_on_zero);
}

PlotRange fit_range(const Plot& plot) {
    DataExtent x(plot.x);
    bool has_markers = false;
    for (const Series& series : plot.series) {
        if (!series.fitted) continue;
        const bool binned = series.kind == SeriesKind::bars || series.kind == SeriesKind::step;
        const double half = binned ? bin_width(series) / 2 : 0;
        has_markers |= series.kind == SeriesKind::markers;
        for (const double value : series.x) {
            x.add(value - half);
            x.add(value + half);
        }
    }
    const Interval across = x.fitted(has_markers ? 0.04 : 0, false);
    return {across, fit_y_within(plot, across).value_or(DataExtent(plot.y).fitted(0, false))};
}

Point PlotFrame::to_painter(const Point& data) const {
    return {area.x + area.width * share_of_range(data.x, range.x, log_x),
            area.bottom() - area.height * share_of_range(data.y, range.y, log_y)};
}

Point PlotFrame::to_data(const Point& position) const {
    return {value_at_share((position.x - area.x) / area.width, range.x, log_x),
            value_at_share((area.bottom() - position.y) / area.height, range.y, log_y)};
}

}  // namespace tensorscope
