#include "model/formats/csv_settings.hpp"

#include <cmath>

#include "model/formats/text.hpp"

namespace nefsim::model {

void require_headings(const CsvTable& table, const CsvRow& row) {
    for (std::size_t column = table.unnamed_columns(); column < row.width(); ++column) {
        if (row.cells[column].empty() || !table.header().cell(column).empty()) continue;
        table.fail(row.line,
                   "line {} has {} in column {}, which has no key in the header\n"
                   "put quotes around a value that holds commas",
                   row.line, in_quotes(row.cells[column]), column + 1);
    }
}

std::string setting_at(CsvTable& table, const CsvRow& row, std::size_t column) {
    if (row.cell(column).empty()) {
        table.fail(row.line, "line {} has no value for {}\nevery row needs one for each key", row.line,
                   in_quotes(table.header().cells[column]));
    }
    const std::optional<double> number = table.number(row, column);
    if (number && std::isfinite(*number)) return fmt::format("{}", *number);
    const std::optional<bool> truth = csv_truth(row.cell(column));
    return truth ? fmt::format("{}", *truth) : row.cell(column);
}

}  // namespace nefsim::model
