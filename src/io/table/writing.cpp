#include <cmath>

#include "core/text.h"
#include "io/atomic_file.h"
#include "io/csv_writer.h"
#include "io/npy.h"
#include "io/table.h"

namespace tensorscope::io {
namespace {

/// NaN is spelled out, since an empty cell in every column would make a row that readers skip.
void write_table_value(CsvWriter& csv, double value, bool single) {
    if (std::isnan(value)) {
        csv.text("NaN");
    } else if (single) {
        csv.number(static_cast<float>(value));
    } else {
        csv.number(value);
    }
}

}  // namespace

std::string Table::spell(double value) const {
    return time ? format_times({&value, 1}, *time)[0] : format_number(value);
}

std::string table_to_csv(const Table& table, bool single) {
    CsvWriter csv;
    csv.text(table.x.name);
    for (const TableColumn& series : table.series) csv.text(series.name);
    csv.end_row();
    const std::vector<std::string> times =
        table.time ? format_times(table.x.values, *table.time) : std::vector<std::string>{};
    for (std::size_t row = 0; row < table.x.values.size(); ++row) {
        if (table.time) {
            csv.text(times[row]);
        } else {
            write_table_value(csv, table.x.values[row], false);
        }
        for (const TableColumn& series : table.series) write_table_value(csv, series.values[row], single);
        csv.end_row();
    }
    return csv.take();
}

void write_table(const Path& path, const Table& table, bool single) {
    if (!is_standard_stream(path) && lower_extension(path) != ".npy") {
        write_file(path, table_to_csv(table, single));
        return;
    }
    const std::vector<Index> shape{std::ssize(table.x.values), 1 + std::ssize(table.series)};
    std::vector<double> values;
    values.reserve(shape[0] * shape[1]);
    for (std::size_t row = 0; row < table.x.values.size(); ++row) {
        values.push_back(table.x.values[row]);
        for (const TableColumn& series : table.series) values.push_back(series.values[row]);
    }
    write_npy(path, shape, values);
}

}  // namespace tensorscope::io
