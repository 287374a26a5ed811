#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tensorscope::io {

enum class DateOrder { dmy, mdy, ymd };

/// How a table writes its times.
struct TimeSpelling {
    /// Y, m, d and b (a month's name) with what stands between them: "d/m/Y". Empty for a clock alone.
    std::string date;
    /// What stands before the clock. Empty for a date alone.
    std::string before_clock;
    /// As written: "Z", "+01:00" or empty.
    std::string zone;
    DateOrder order = DateOrder::ymd;

    bool operator==(const TimeSpelling&) const = default;
};

struct ParsedTime {
    /// Since 1970 in UTC, or for a clock alone since its zero.
    double seconds = 0;
    TimeSpelling spelling;
    /// False where the text itself shows which number is which.
    bool depends_on_order = false;
};

/// A date, a date with a clock time, or a clock time. One that names no zone is in `zone`.
std::optional<ParsedTime> parse_time(std::string_view text, DateOrder order, std::string_view zone = {});

/// Whether it is a time in any order.
bool is_time(std::string_view text);

/// All in one form: that of `spelling`, with a day or a clock added if any of them needs it.
std::vector<std::string> format_times(std::span<const double> seconds, const TimeSpelling& spelling);

}  // namespace tensorscope::io
