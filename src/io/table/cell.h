#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tensorscope::io {

enum class CellKind { missing, number, time, text };

/// Empty, or a mark such as NA or NaN.
bool is_missing_cell(std::string_view cell);

/// #N/A, #DIV/0! and their kin, which are cells and not comments or names.
bool starts_with_spreadsheet_error(std::string_view text);

/// With `decimal_mark` ('.' or ','). The other mark, spaces or apostrophes may set off groups of three
/// digits.
std::optional<double> parse_cell_number(std::string_view cell, char decimal_mark);

/// What it could be, under any decimal mark or order of dates.
CellKind cell_kind(std::string_view cell);

inline bool is_value_cell(std::string_view cell) {
    const CellKind kind = cell_kind(cell);
    return kind == CellKind::number || kind == CellKind::time;
}

/// In quotes and cut short, for a message.
std::string quoted_cell(std::string_view cell);

}  // namespace tensorscope::io
