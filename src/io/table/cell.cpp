#include "io/table/cell.h"

#include <algorithm>
#include <array>

#include "core/text.h"
#include "io/table/time.h"
#include "io/text_encoding.h"

namespace tensorscope::io {
namespace {

/// Typographic signs and spaces as their ASCII forms, and Fortran's exponent as C's.
std::string plain_number_text(std::string_view cell) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 7> replacements{{{"\u2212", "-"},
                                                                                         {"\u2013", "-"},
                                                                                         {"\u00A0", " "},
                                                                                         {"\u202F", " "},
                                                                                         {"\u2009", " "},
                                                                                         {"\u2019", "'"},
                                                                                         {"\u221E", "inf"}}};
    std::string text(cell);
    for (const auto& [from, to] : replacements) {
        for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from))
            text.replace(at, from.size(), to);
    }
    for (const char* exponent : {"D+", "D-", "d+", "d-"}) {
        if (const std::size_t at = text.find(exponent); at != std::string::npos) text[at] = 'e';
    }
    return std::string(trim(text));
}

/// Removes the marks of "1,234,567" from the whole part; false if they stand anywhere else.
bool remove_digit_groups(std::string& text, char decimal_mark) {
    const char* marks = decimal_mark == '.' ? ", '" : ". '";
    const std::size_t first = text.find_first_of(marks);
    if (first == std::string::npos) return true;
    const std::size_t start = text[0] == '-' || text[0] == '+' ? 1 : 0;
    const std::size_t end = std::min(text.find(decimal_mark), text.size());
    if (first <= start || first - start > 3 || text[start] == '0' || first > end || (end - first) % 4 != 0)
        return false;
    if (text.find_first_of("eE") != std::string::npos || text.find_first_of(marks, end) != std::string::npos)
        return false;
    const char mark = text[first];
    for (std::size_t i = first; i < end; ++i) {
        if ((text[i] == mark) != ((i - first) % 4 == 0)) return false;
    }
    std::erase(text, mark);
    return text.find_first_of(marks) == std::string::npos;
}

}  // namespace

bool is_missing_cell(std::string_view cell) {
    constexpr auto marks =
        std::to_array<std::string_view>({"", "nan", "-nan", "na", "n/a", "#n/a", "<na>", "null", "none",
                                         "missing", "-", "--", "\u2013", "\u2014", "\u00A0"});
    if (cell.size() > 7 || (!cell.empty() && cell.back() >= '0' && cell.back() <= '9')) return false;
    return std::ranges::find(marks, to_lower(cell)) != marks.end();
}

bool starts_with_spreadsheet_error(std::string_view text) {
    constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"};
    return std::ranges::any_of(errors, [text](const char* error) { return text.starts_with(error); });
}

std::optional<double> parse_cell_number(std::string_view cell, char decimal_mark) {
    if (decimal_mark == '.') {
        if (const std::optional<double> plain = parse_number(cell)) return plain;
    }
    if (cell.size() > 400) return std::nullopt;
    std::string text = plain_number_text(cell);
    if (text.ends_with(',') || !remove_digit_groups(text, decimal_mark)) return std::nullopt;
    std::ranges::replace(text, decimal_mark, '.');
    return parse_number(text);
}

CellKind cell_kind(std::string_view cell) {
    if (is_missing_cell(cell)) return CellKind::missing;
    if (parse_cell_number(cell, '.') || parse_cell_number(cell, ',')) return CellKind::number;
    return is_time(cell) ? CellKind::time : CellKind::text;
}

std::string quoted_cell(std::string_view cell) {
    constexpr std::size_t longest = 60;
    return "'" + printable_text(cell.substr(0, longest)) + (cell.size() > longest ? "...'" : "'");
}

}  // namespace tensorscope::io
