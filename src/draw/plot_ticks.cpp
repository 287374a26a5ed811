#include "draw/plot_ticks.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.h"
#include "tables/time.h"

namespace tensorscope {
namespace {

int decade_of(double value) {
    return static_cast<int>(std::floor(std::log10(value) + 1e-9));
}

double round_step(double least, bool degrees) {
    if (degrees && least > 10) {
        for (const double step : {15, 30, 45, 90, 180}) {
            if (step >= least) return step;
        }
    }
    const double decade = std::pow(10.0, decade_of(least));
    for (const double factor : {1, 2, 5}) {
        if (factor * decade >= least * (1 - 1e-9)) return factor * decade;
    }
    return 10 * decade;
}

std::vector<Tick> multiples_in(const Interval& range, double step) {
    std::vector<Tick> ticks;
    const double first = std::ceil(range.low / step - 1e-9);
    const double last = std::floor(range.high / step + 1e-9);
    for (int i = 0; i <= last - first && i < 200; ++i) ticks.push_back({(first + i) * step + 0.0});
    return ticks;
}

std::vector<Tick> linear_ticks(const Interval& range, int count, bool degrees) {
    const double step = round_step((range.high - range.low) / count, degrees);
    const int fine = decade_of(step);
    const int coarse = decade_of(std::max({std::abs(range.low), std::abs(range.high), step}));
    const bool scientific = fine >= 5 || coarse < -3;
    std::vector<Tick> ticks = multiples_in(range, step);
    for (Tick& tick : ticks) {
        if (!scientific) {
            tick.label = fmt::format("{:.{}f}", tick.value, std::max(0, -fine));
        } else if (tick.value == 0) {
            tick.label = "0";
        } else {
            tick.label =
                fmt::format("{:.{}e}", tick.value, std::max(0, decade_of(std::abs(tick.value)) - fine));
        }
        tick.label = typeset_number(tick.label);
    }
    return ticks;
}

std::vector<Tick> log_ticks(const Interval& range, int count) {
    const Interval decades{std::log10(range.low), std::log10(range.high)};
    const double span = decades.high - decades.low;
    if (span < 0.7) return linear_ticks(range, count, false);
    const bool fine = span * 3 <= count || span < 2;
    std::vector<Tick> ticks;
    for (const Tick& decade : multiples_in({decades.low - 1, decades.high}, std::ceil(span / count))) {
        for (const double factor : {1, 2, 5}) {
            const double value = factor * std::pow(10.0, decade.value);
            if ((factor == 1 || fine) && value >= range.low * (1 - 1e-9) &&
                value <= range.high * (1 + 1e-9)) {
                ticks.push_back({value, typeset_number(fmt::format("{:.5g}", value))});
            }
        }
    }
    return ticks;
}

/// Where there is no room for all, every second or third.
std::vector<Tick> category_ticks(const std::vector<std::string>& names, const Interval& range, int count) {
    const Interval named{std::max(range.low, 0.0),
                         std::min(range.high, static_cast<double>(names.size() - 1))};
    std::vector<Tick> ticks = multiples_in(named, std::max(1.0, std::ceil((named.high - named.low) / count)));
    for (Tick& tick : ticks) tick.label = names[static_cast<std::size_t>(tick.value)];
    return ticks;
}

std::vector<Tick> month_ticks(const Interval& range, double least_months) {
    constexpr std::array steps{1, 2, 3, 6, 12};
    const int step = least_months > 12 ? 12 * static_cast<int>(round_step(least_months / 12, false))
                                       : *std::ranges::lower_bound(steps, least_months);
    std::vector<Tick> ticks;
    for (int months = to_civil(range.low).year * 12 / step * step;; months += step) {
        const CivilTime time{.year = months / 12, .month = months % 12 + 1};
        const double value = to_seconds(time);
        if (value > range.high) return ticks;
        if (value < range.low) continue;
        ticks.push_back(
            {value, step >= 12 ? std::to_string(time.year) : fmt::format("{}-{:02}", time.year, time.month)});
    }
}

std::vector<Tick> date_ticks(const Interval& range, int count) {
    constexpr double day = seconds_per_day;
    constexpr auto steps =
        std::to_array<double>({1,    2,    5,    10,    15,    30,    60,  120,     300,     600,     900,
                               1800, 3600, 7200, 10800, 21600, 43200, day, 2 * day, 7 * day, 14 * day});
    const double least = (range.high - range.low) / count;
    if (least > steps.back()) return month_ticks(range, least / (30.44 * day));
    const double step = least < 1 ? round_step(least, false) : *std::ranges::lower_bound(steps, least);
    std::vector<Tick> ticks = multiples_in(range, step);
    for (Tick& tick : ticks) {
        const CivilTime time = to_civil(tick.value);
        if (step >= day || std::fmod(tick.value, day) == 0) {
            tick.label = format_iso_time(tick.value, false);
            continue;
        }
        tick.label = fmt::format("{:02}:{:02}", time.hour, time.minute);
        const int decimals = std::clamp(-decade_of(step), 0, 6);
        if (step < 60)
            tick.label += fmt::format(":{:0{}.{}f}", time.second, decimals > 0 ? decimals + 3 : 2, decimals);
    }
    return ticks;
}

}  // namespace

std::string typeset_number(const std::string& printed) {
    std::string text = printed;
    if (const std::size_t e = printed.find('e'); e != std::string::npos) {
        text = printed.substr(0, e + 1) + std::to_string(parse_integer(printed.substr(e + 1)).value_or(0));
    }
    for (std::size_t at = text.find('-'); at != std::string::npos; at = text.find('-'))
        text.replace(at, 1, "−");
    return text;
}

std::vector<Tick> axis_ticks(const Axis& axis, const Interval& range, int count) {
    count = std::max(count, 1);
    if (!std::isnormal(range.high - range.low) || range.high < range.low) return {};
    if (!axis.categories.empty()) return category_ticks(axis.categories, range, count);
    if (axis.scale == AxisScale::log && range.low > 0) return log_ticks(range, count);
    if (axis.scale == AxisScale::date && in_calendar(range.low) && in_calendar(range.high)) {
        return date_ticks(range, count);
    }
    std::vector<Tick> ticks = linear_ticks(range, count, axis.degrees);
    for (Tick& tick : ticks) tick.label += axis.tick_suffix;
    return ticks;
}

std::string format_axis_value(const Axis& axis, const Interval& range, double value) {
    if (std::isnan(value)) return "NaN";
    if (!axis.categories.empty()) {
        const auto last = static_cast<double>(axis.categories.size() - 1);
        return axis.categories[static_cast<std::size_t>(std::clamp(std::round(value), 0.0, last))];
    }
    const double span = range.high - range.low;
    if (axis.scale == AxisScale::date && in_calendar(value)) {
        return format_iso_time(span > 600 ? std::round(value) : value, span < 60 * seconds_per_day);
    }
    const double ratio = std::abs(value) / span;
    const int digits = std::isnormal(ratio) ? std::clamp(decade_of(ratio) + 5, 5, 16) : 5;
    return typeset_number(fmt::format("{:.{}g}", value, digits));
}

}  // namespace tensorscope
