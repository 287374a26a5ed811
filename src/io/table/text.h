#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/table.h"
#include "io/table/layout.h"

namespace tensorscope::io {

/// A text table whose columns have been found, and are read on demand. Its errors do not name the file.
class TextTable {
public:
    /// `options` is over table_schema(). A row of data has `least_values` numbers or times.
    TextTable(std::string_view content, const Params& options, std::size_t least_values);
    TextTable(const TextTable&) = delete;
    TextTable& operator=(const TextTable&) = delete;

    [[nodiscard]] const TableLayout& layout() const { return layout_; }
    [[nodiscard]] std::vector<std::int64_t> lines() const;

    /// A missing cell is NaN, or an Error if `required`.
    std::vector<double> numbers(std::size_t column, bool required);
    /// Sets `spelling`, or follows its order and zone if it is set already.
    std::vector<double> times(std::size_t column, bool required, std::optional<TimeSpelling>& spelling) const;

private:
    TableRecords split_records(std::size_t least_values) const;
    [[nodiscard]] bool holds_one_column(std::string_view body) const;
    char decimal_mark(std::size_t column);
    [[nodiscard]] std::string time_cell(std::size_t row, std::size_t column) const;
    [[nodiscard]] DateOrder date_order(std::size_t column, const std::optional<TimeSpelling>& known) const;
    [[noreturn]] void refuse_cell(std::size_t row, std::size_t column, std::string_view cell,
                                  std::string_view wanted) const;

    Params options_;
    std::string text_;
    TableRecords records_;
    TableLayout layout_;
    /// For each column, the decimal mark that its own cells prove, or 0.
    std::vector<char> proven_marks_;
};

}  // namespace tensorscope::io
