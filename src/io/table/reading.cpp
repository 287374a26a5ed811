#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/text.h"
#include "io/npy.h"
#include "io/table.h"
#include "io/table/text.h"

namespace tensorscope::io {
namespace {

using ColumnProfiles = std::vector<ColumnProfile>;

std::string column_name(const ColumnProfiles& columns, std::size_t column) {
    if (!columns[column].name.empty()) return columns[column].name;
    return column == 0 ? "x" : columns.size() == 2 ? "y" : fmt::format("y{}", column);
}

std::optional<std::size_t> column_called(const ColumnProfiles& columns, std::string_view word) {
    word = trim(word);
    for (const bool exact : {true, false}) {
        std::optional<std::size_t> found;
        for (std::size_t i = 0; i < columns.size(); ++i) {
            const std::string name = column_name(columns, i);
            if (exact ? name != word : to_lower(name) != to_lower(word)) continue;
            if (found)
                throw Error("columns {} and {} are both called {}. Give the number instead", *found, i,
                            quoted_cell(word));
            found = i;
        }
        if (found) return found;
    }
    const std::int64_t number = parse_integer(word).value_or(-1);
    if (number < 0 || number >= std::ssize(columns)) return std::nullopt;
    return number;
}

[[noreturn]] void refuse_column(const ColumnProfiles& columns, std::string_view word) {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < std::min<std::size_t>(columns.size(), 30); ++i)
        names.push_back(column_name(columns, i));
    throw Error("there is no column {}. {}Its columns, counted from 0, are: {}", quoted_cell(word),
                suggestion(word, names), join(names, ", "));
}

/// A name may hold commas itself, so the longest match goes first.
std::vector<std::size_t> columns_listed(const ColumnProfiles& columns, std::string_view list) {
    std::vector<std::size_t> chosen;
    while (!list.empty()) {
        std::string_view word = list;
        while (!column_called(columns, word)) {
            if (word.find(',') == std::string_view::npos) refuse_column(columns, word);
            word = word.substr(0, word.rfind(','));
        }
        chosen.push_back(*column_called(columns, word));
        list.remove_prefix(std::min(word.size() + 1, list.size()));
    }
    return chosen;
}

std::optional<std::size_t> chosen_x(const ColumnProfiles& columns, const Params& options) {
    if (options.text("x").empty()) return std::nullopt;
    const std::optional<std::size_t> column = column_called(columns, options.text("x"));
    if (!column) refuse_column(columns, options.text("x"));
    return column;
}

bool holds_values(const ColumnProfile& column) {
    return column.kind == CellKind::number || column.kind == CellKind::time;
}

/// pandas and R write the row numbers first, with no name above them.
bool starts_with_row_numbers(TextTable& text, std::size_t least_values) {
    const ColumnProfiles& columns = text.layout().columns;
    if (!text.layout().has_header || !columns[0].name.empty() ||
        columns[0].numbers != text.layout().rows.size())
        return false;
    if (static_cast<std::size_t>(std::ranges::count_if(columns, holds_values)) <= least_values) return false;
    const std::vector<double> values = text.numbers(0, false);
    const auto skips = [](double a, double b) { return b != a + 1; };
    return (values[0] == 0 || values[0] == 1) && std::ranges::adjacent_find(values, skips) == values.end();
}

std::size_t first_value_column(const ColumnProfiles& columns, std::size_t from) {
    for (std::size_t i = from; i < columns.size(); ++i) {
        if (holds_values(columns[i])) return i;
    }
    return 0;
}

std::vector<std::size_t> default_series(const ColumnProfiles& columns, std::size_t from, std::size_t x,
                                        Table& table) {
    std::vector<std::size_t> series;
    std::optional<std::size_t> other;
    for (std::size_t i = from; i < columns.size(); ++i) {
        if (i == x) continue;
        if (columns[i].kind == CellKind::number) {
            series.push_back(i);
        } else if (columns[i].kind != CellKind::missing) {
            if (!other || columns[i].numbers > columns[*other].numbers) other = i;
            table.notes.push_back(fmt::format("column {} is left out: {}",
                                              quoted_cell(column_name(columns, i)),
                                              columns[i].numbers > 0 ? "most of its cells are not numbers"
                                                                     : "its cells are not plain numbers"));
        }
    }
    // Reading it names the cell that is wrong.
    if (series.empty() && other) series.push_back(*other);
    if (series.empty())
        throw Error(
            "it needs a column of x and at least one of y with numbers in it. If it has them, set "
            "--delimiter");
    return series;
}

Table table_from_text(std::string_view content, const Params& options) {
    TextTable text(content, options, 2);
    ColumnProfiles columns = text.layout().columns;
    Table table;
    const std::optional<std::size_t> chosen = chosen_x(columns, options);
    const std::size_t from = starts_with_row_numbers(text, 2) && chosen != 0 ? 1 : 0;
    if (from > 0)
        table.notes.emplace_back("the first column is taken for row numbers and left out; --x 0 uses it");
    const std::size_t x = chosen.value_or(first_value_column(columns, from));
    if (text.layout().date_before_clock == x && x + 1 < columns.size())
        columns[x + 1].kind = CellKind::missing;

    table.x = {columns[x].name.empty() ? "x" : columns[x].name,
               columns[x].kind == CellKind::time ? text.times(x, true, table.time) : text.numbers(x, true)};
    const std::string& y = options.text("y");
    for (const std::size_t column :
         y.empty() ? default_series(columns, from, x, table) : columns_listed(columns, y)) {
        table.series.push_back({column_name(columns, column), text.numbers(column, false)});
    }
    table.lines = text.lines();
    table.notes.insert(table.notes.end(), text.layout().notes.begin(), text.layout().notes.end());
    return table;
}

TableColumn array_column(const Array<double>& array, std::size_t column, std::string name) {
    TableColumn result{std::move(name)};
    for (std::size_t i = column; i < array.values.size(); i += array.shape[1])
        result.values.push_back(array.values[i]);
    return result;
}

Table table_from_array(const Array<double>& array, const Params& options) {
    if (array.shape.size() != 2 || array.shape[1] < 2)
        throw Error("an array must have the shape (rows, 1 + series)");
    if (array.shape[1] > static_cast<Index>(max_table_columns)) {
        throw Error("it has {} columns, past the limit of {}. Should it be transposed?", array.shape[1],
                    max_table_columns);
    }
    const ColumnProfiles columns(array.shape[1], {.kind = CellKind::number});
    const std::size_t x = chosen_x(columns, options).value_or(0);
    Table table{.x = array_column(array, x, column_name(columns, x))};
    const std::string& y = options.text("y");
    for (const std::size_t column :
         y.empty() ? default_series(columns, 0, x, table) : columns_listed(columns, y)) {
        table.series.push_back(array_column(array, column, column_name(columns, column)));
    }
    return table;
}

Queries queries_from_text(std::string_view content, const Table& table, Params options) {
    options.reset("skip_lines");
    options.reset("header");
    TextTable text(content, options, 1);
    const ColumnProfiles& columns = text.layout().columns;
    const auto named = std::ranges::find(columns, table.x.name, &ColumnProfile::name);
    const std::size_t first = named != columns.end()
                                  ? named - columns.begin()
                                  : first_value_column(columns, starts_with_row_numbers(text, 1) ? 1 : 0);
    const bool one_row =
        text.layout().rows.size() == 1 && !text.layout().has_header && !text.layout().date_before_clock;
    std::optional<TimeSpelling> spelling = table.time;
    std::vector<double> queries;
    for (std::size_t column = first; column < (one_row ? columns.size() : first + 1); ++column) {
        const std::vector<double> values =
            spelling ? text.times(column, false, spelling) : text.numbers(column, false);
        queries.insert(queries.end(), values.begin(), values.end());
    }
    return {std::move(queries), text.layout().notes};
}

template <typename Read>
auto naming_table(const std::string& name, const Read& read) {
    try {
        return read();
    } catch (const Error& error) {
        throw Error("{}: {}", name, error.what());
    }
}

ParamSpec table_choice(std::string key, std::string label, std::vector<std::string> choices,
                       std::string help) {
    return {.key = std::move(key),
            .label = std::move(label),
            .type = ParamType::choice,
            .initial = "auto",
            .choices = std::move(choices),
            .help = std::move(help)};
}

}  // namespace

SchemaPtr table_schema() {
    static const SchemaPtr schema = make_schema({
        {.key = "x",
         .label = "x column",
         .type = ParamType::text,
         .help = "The column of x, by name or by number from 0. By default the first that holds numbers or "
                 "dates."},
        {.key = "y",
         .label = "y columns",
         .type = ParamType::text,
         .help =
             "The series, by name or number, with commas between. By default all other columns of numbers."},
        table_choice("delimiter", "Delimiter", {"auto", "comma", "semicolon", "tab", "space", "pipe"},
                     "What stands between cells."),
        table_choice("decimal", "Decimal mark", {"auto", "point", "comma"},
                     "The decimal mark. The other one may group thousands."),
        table_choice("date_order", "Date order", {"auto", "dmy", "mdy", "ymd"},
                     "The order of day, month and year in a date such as 03/04/2025."),
        table_choice("header", "Header", {"auto", "yes", "no"},
                     "Whether the first row names the columns, even if the names are numbers."),
        {.key = "skip_lines",
         .label = "Skip lines",
         .type = ParamType::integer,
         .initial = "0",
         .limits = {0, 1e9},
         .slider = {0, 50},
         .help = "Lines to ignore at the top of the table."},
    });
    return schema;
}

Table parse_table(std::string_view content, const std::string& name, const Params& options) {
    if (content.size() > max_table_bytes)
        throw Error("{}: it is past the limit of {} bytes", name, max_table_bytes);
    if (content.starts_with("PK\x03\x04") || content.starts_with("\xD0\xCF\x11\xE0")) {
        throw Error("{}: it is a workbook or an archive. Save the sheet as CSV", name);
    }
    const std::optional<Array<double>> array =
        is_npy(content) ? std::optional(parse_npy<double>(content, name)) : std::nullopt;
    Table table = naming_table(
        name, [&] { return array ? table_from_array(*array, options) : table_from_text(content, options); });
    table.name = name;
    return table;
}

Table read_table(const Path& path, const Params& options) {
    return parse_table(read_file(path, max_table_bytes), input_name(path), options);
}

Queries read_queries(const Path& path, const Table& table, const Params& options) {
    const std::string content = read_file(path, max_table_bytes);
    const std::string name = input_name(path);
    if (!is_npy(content))
        return naming_table(name, [&] { return queries_from_text(content, table, options); });
    Array<double> array = parse_npy<double>(content, name);
    if (array.shape.size() > 2)
        throw Error("{}: queries must be a vector, or the first column of a matrix", name);
    const bool is_matrix = array.shape.size() == 2 && array.shape[0] > 1;
    return {is_matrix ? array_column(array, 0, {}).values : std::move(array.values)};
}

std::optional<double> parse_query(std::string_view text, const Table& table) {
    const std::optional<double> number = parse_number(text);
    if (!table.time || (number && std::isnan(*number))) return number;
    const std::optional<ParsedTime> time = parse_time(text, table.time->order, table.time->zone);
    if (!time || time->spelling.date.empty() != table.time->date.empty()) return std::nullopt;
    return time->seconds;
}

}  // namespace tensorscope::io
