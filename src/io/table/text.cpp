#include "io/table/text.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/error.h"
#include "core/text.h"
#include "io/text_encoding.h"

namespace tensorscope::io {
namespace {

std::string with_plain_line_ends(std::string text) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '\r' && i + 1 < text.size() && text[i + 1] == '\n') continue;
        text[kept++] = text[i] == '\r' ? '\n' : text[i];
    }
    // DOS ended a file with Ctrl+Z.
    text.resize(kept > 0 && text[kept - 1] == '\x1A' ? kept - 1 : kept);
    return text;
}

std::string_view take_text_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    return line;
}

/// The mark of the first cell that can be read in one way only, or 0.
char proven_decimal_mark(const TableRecords& records, const TableLayout& layout, std::size_t column) {
    if (layout.columns[column].kind != CellKind::number) return 0;
    for (const std::size_t row : layout.rows) {
        const std::string_view cell = records.cell(row, column);
        if (cell.find_first_of(".,") == std::string_view::npos) continue;
        const bool point = parse_cell_number(cell, '.').has_value();
        if (point != parse_cell_number(cell, ',').has_value()) return point ? '.' : ',';
    }
    return 0;
}

}  // namespace

TextTable::TextTable(std::string_view content, const Params& options, std::size_t least_values)
    : options_(options),
      text_(with_plain_line_ends(decode_text(content))),
      records_(split_records(least_values)),
      layout_(find_table_layout(records_, options.choice<HeaderRule>("header"), least_values)) {
    for (std::size_t column = 0; column < layout_.columns.size(); ++column) {
        proven_marks_.push_back(proven_decimal_mark(records_, layout_, column));
    }
}

TableRecords TextTable::split_records(std::size_t least_values) const {
    constexpr std::array delimiters{'\0', ',', ';', '\t', ' ', '|'};
    char delimiter = delimiters[options_.choice_index("delimiter")];
    std::string_view body = text_;
    std::int64_t line = 1;
    for (const double skipped = options_.number("skip_lines");
         static_cast<double>(line) <= skipped && !body.empty(); ++line) {
        take_text_line(body);
    }
    // Excel's way of stating the delimiter.
    if (const std::size_t at = body.starts_with('"') ? 1 : 0;
        body.size() > at + 4 && to_lower(body.substr(at, 4)) == "sep=") {
        if (delimiter == 0 && body[at + 4] != '"') delimiter = body[at + 4];
        take_text_line(body);
        ++line;
    }
    if (delimiter == 0)
        delimiter = least_values == 1 && holds_one_column(body) ? '\n' : detect_delimiter(body);
    return {body, delimiter, line};
}

/// A list of queries has no delimiter to tell "1,5" from two cells, unless its header has one.
bool TextTable::holds_one_column(std::string_view body) const {
    std::string_view with_comma;
    bool has_header = false;
    for (int count = 0; count < 1000 && !body.empty(); ++count) {
        const std::string_view line = trim(take_text_line(body));
        const CellKind kind = cell_kind(line);
        if (kind == CellKind::text && line.find_first_of(",;\t|") != std::string_view::npos) return false;
        if (line.find(' ') != std::string_view::npos && kind != CellKind::time &&
            is_value_cell(line.substr(0, line.find(' '))))
            return false;
        has_header |= kind == CellKind::text && !line.starts_with('#') && !line.starts_with('"');
        if (kind == CellKind::number && line.find(',') != std::string_view::npos) with_comma = line;
    }
    if (with_comma.empty() || has_header || options_.text("decimal") == "comma") return true;
    if (options_.text("decimal") == "point" || !parse_cell_number(with_comma, ',') ||
        with_comma.find('.') != std::string_view::npos)
        return false;
    throw Error("{} may be one number or two. Set --decimal comma for one, or --delimiter comma for two",
                quoted_cell(with_comma));
}

std::vector<std::int64_t> TextTable::lines() const {
    std::vector<std::int64_t> lines;
    lines.reserve(layout_.rows.size());
    for (const std::size_t row : layout_.rows) lines.push_back(records_.line(row));
    return lines;
}

char TextTable::decimal_mark(std::size_t column) {
    if (!options_.is_default("decimal")) return options_.text("decimal") == "comma" ? ',' : '.';
    if (proven_marks_[column] != 0) return proven_marks_[column];
    const auto open = std::ranges::find_if(layout_.rows, [&](std::size_t row) {
        const std::string_view cell = records_.cell(row, column);
        return cell.find_first_of(".,") != std::string_view::npos && cell_kind(cell) == CellKind::number;
    });
    if (open == layout_.rows.end()) return '.';

    const std::string_view cell = records_.cell(*open, column);
    const std::optional<double> by_point = parse_cell_number(cell, '.');
    const std::optional<double> by_comma = parse_cell_number(cell, ',');
    if (!by_point || !by_comma) return by_point ? '.' : ',';
    const bool points = std::ranges::count(proven_marks_, '.') > 0;
    const bool commas = std::ranges::count(proven_marks_, ',') > 0;
    const bool has_point = cell.find('.') != std::string_view::npos;
    if (points != commas) {
        if (has_point == commas) {
            layout_.notes.push_back(
                fmt::format("{} on line {} is read as {}, going by the other columns' decimal mark",
                            quoted_cell(cell), records_.line(*open), commas ? *by_comma : *by_point));
        }
        return commas ? ',' : '.';
    }
    // Semicolons are what spreadsheets write where the point groups thousands.
    if (has_point && !commas && records_.delimiter() != ';') return '.';
    throw Error("line {}: {} may be {} or {}. Set --decimal point or --decimal comma", records_.line(*open),
                quoted_cell(cell), *by_point, *by_comma);
}

std::vector<double> TextTable::numbers(std::size_t column, bool required) {
    const char mark = decimal_mark(column);
    std::vector<double> values;
    values.reserve(layout_.rows.size());
    for (const std::size_t row : layout_.rows) {
        const std::string_view cell = records_.cell(row, column);
        const std::optional<double> value = is_missing_cell(cell) ? NAN : parse_cell_number(cell, mark);
        if (!value && cell_kind(cell) == CellKind::number) {
            refuse_cell(row, column, cell,
                        fmt::format("a number with a decimal {} (--decimal sets the mark)",
                                    mark == '.' ? "point" : "comma"));
        }
        if (!value)
            refuse_cell(row, column, cell,
                        is_time(cell) ? "a number (only x may hold times: --x chooses it)" : "a number");
        if (required && !std::isfinite(*value))
            refuse_cell(row, column, cell, "a finite number, as x must be");
        values.push_back(*value);
    }
    return values;
}

std::string TextTable::time_cell(std::size_t row, std::size_t column) const {
    std::string cell(records_.cell(row, column));
    if (layout_.date_before_clock == column) cell.append(" ").append(records_.cell(row, column + 1));
    return cell;
}

DateOrder TextTable::date_order(std::size_t column, const std::optional<TimeSpelling>& known) const {
    if (!options_.is_default("date_order"))
        return static_cast<DateOrder>(options_.choice_index("date_order") - 1);
    if (known && known->order != DateOrder::ymd) return known->order;
    std::array<std::size_t, 3> readable{};
    std::optional<std::size_t> example;
    for (const std::size_t row : layout_.rows) {
        const std::string cell = time_cell(row, column);
        for (std::size_t order = 0; order < readable.size(); ++order) {
            const std::optional<ParsedTime> time = parse_time(cell, static_cast<DateOrder>(order));
            if (time && !time->depends_on_order) break;
            if (time) ++readable[order];
            if (time && !example) example = row;
        }
    }
    if (!example) return DateOrder::ymd;

    const std::string_view cell = records_.cell(*example, column);
    const std::size_t most = std::ranges::max(readable);
    const char separator = cell[cell.find_first_of("-/.")];
    std::vector<std::string> fitting;
    // By custom, dots never put the month first, and only hyphens put a short year first.
    if (readable[0] == most) fitting.emplace_back("dmy");
    if (readable[1] == most && (separator != '.' || fitting.empty())) fitting.emplace_back("mdy");
    if (readable[2] == most && (separator == '-' || fitting.empty())) fitting.emplace_back("ymd");
    if (fitting.size() == 1)
        return static_cast<DateOrder>(std::ranges::max_element(readable) - readable.begin());
    throw Error("line {}: in dates such as {} the order of day and month is ambiguous. Set --date-order {}",
                records_.line(*example), quoted_cell(cell), join(fitting, " or "));
}

std::vector<double> TextTable::times(std::size_t column, bool required,
                                     std::optional<TimeSpelling>& spelling) const {
    const DateOrder order = date_order(column, spelling);
    std::vector<double> values;
    for (const std::size_t row : layout_.rows) {
        const std::string cell = time_cell(row, column);
        if (!required && is_missing_cell(cell)) {
            values.push_back(NAN);
            continue;
        }
        const std::optional<ParsedTime> time =
            parse_time(cell, order, spelling ? spelling->zone : std::string_view{});
        if (!time)
            refuse_cell(row, column, cell,
                        is_time(cell) ? "a date in the order of the others (--date-order sets it)"
                                      : "a date or a time");
        if (!spelling) spelling = time->spelling;
        if (spelling->date.empty() != time->spelling.date.empty()) {
            refuse_cell(row, column, cell,
                        spelling->date.empty() ? "a clock time alone, as the others are"
                                               : "a date, as the others are");
        }
        values.push_back(time->seconds);
    }
    return values;
}

void TextTable::refuse_cell(std::size_t row, std::size_t column, std::string_view cell,
                            std::string_view wanted) const {
    const std::string& name = layout_.columns[column].name;
    throw Error("line {}, column {}: {} is not {}{}", records_.line(row),
                name.empty() ? std::to_string(column) : quoted_cell(name),
                cell.empty() ? "an empty cell" : quoted_cell(cell), wanted,
                records_.value_count(row) == 0 || (row == layout_.rows.front() && column == 0)
                    ? ". If the data starts further down, set --skip-lines or --header"
                    : "");
}

}  // namespace tensorscope::io
