// The runs of --table.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/formats/csv.hpp"
#include "model/formats/text.hpp"
#include "model/limits.hpp"
#include "support/files.hpp"
#include "support/letters.hpp"
#include "sweep/grid.hpp"

namespace nefsim::sweep {
namespace {

using model::CsvRow;

std::size_t filled_cells(const CsvRow& row) {
    return row.cells.size() - static_cast<std::size_t>(std::ranges::count(row.cells, std::string()));
}

bool has_number_or_null(const CsvRow& row) {
    return std::ranges::any_of(
        row.cells, [](const std::string& cell) { return cell == "null" || model::csv_number(cell).has_value(); });
}

struct Table {
    std::vector<CsvRow> titles;
    std::vector<CsvRow> rows;  // from the header on
};

/// The header is the fullest row of single words that lies above all numbers.
Table split_at_header(std::string_view text, char separator, const Location& file) {
    std::vector<CsvRow> rows;
    model::for_each_csv_row(text, separator, file, [&](const CsvRow& row) { rows.push_back(row); });
    const auto first_values = std::ranges::find_if(rows, has_number_or_null);
    const auto is_keys = [](const CsvRow& row) {
        return std::ranges::none_of(row.cells,
                                    [](const std::string& cell) { return cell.find(' ') != std::string::npos; });
    };
    const auto merit = [&](const CsvRow& row) { return std::pair(is_keys(row), filled_cells(row)); };
    auto header = std::ranges::max_element(rows.begin(), first_values, {}, merit);
    // One word above a column of numbers may be a title too.
    if (header != first_values && first_values != rows.end() && filled_cells(*header) == 1) header = first_values - 1;
    if (header == first_values) {
        throw Error(file, "the table has no header\nits first row must name a key for each column, such as tau,seed");
    }
    std::vector<CsvRow> titles(rows.begin(), header);
    rows.erase(rows.begin(), header);
    return {std::move(titles), std::move(rows)};
}

/// Refuses numbers whose commas or points may separate thousands, by the rules for array files.
void require_plain_numbers(const std::vector<CsvRow>& rows, char separator, const Location& file) {
    model::DecimalMarks marks(separator);
    for (const CsvRow& row : rows) {
        for (const std::string& cell : row.cells) {
            if (model::csv_number(cell)) marks.add(cell, row.line);
        }
    }
    if (marks.are_mixed()) {
        throw Error(Location{file.file, marks.comma_line(), 0},
                    fmt::format("the comma in a number of line {} conflicts with the point in line {}\n"
                                "write decimal points, and no separator of thousands",
                                marks.comma_line(), marks.point_line()));
    }
    marks.require_decimal_commas(file);
}

/// In a table of one column, neither blanks nor decimal commas separate anything.
Table read_rows(std::string_view text, const Location& file) {
    const char separator = model::csv_separator(text);
    Table table = split_at_header(text, separator, file);
    const bool is_one_column = table.rows[0].cells.size() == 1 && (separator == ' ' || separator == ',');
    if (is_one_column) table = split_at_header(text, ';', file);
    require_plain_numbers(table.rows, separator, file);
    return table;
}

std::string as_value(const std::string& cell) {
    if (const auto number = model::csv_number(cell); number && std::isfinite(*number))
        return fmt::format("{}", *number);
    const std::string word = lower_case(cell);
    return word == "true" || word == "false" ? word : cell;
}

}  // namespace

Axis read_table(const std::string& path) {
    const Location file{std::make_shared<const std::string>(path)};
    const auto [titles, rows] = read_rows(model::decode_text(read_file(path, model::max_model_bytes), file), file);
    const std::vector<std::string>& header = rows[0].cells;
    Axis axis{"--table"};
    std::ranges::remove_copy(header, std::back_inserter(axis.keys), std::string());
    if (axis.keys.size() == 1) {
        for (const CsvRow& row : titles) {
            if (filled_cells(row) == 1) std::ranges::remove_copy(row.cells, std::back_inserter(axis.titles), "");
        }
    }
    if (rows.size() == 1) throw Error(file, "the table has no runs\nwrite a row of values for each, below the header");

    for (const CsvRow& row : std::span(rows).subspan(1)) {
        const Location line{file.file, row.line, 0};
        for (std::size_t column = 0; column < std::max(header.size(), row.cells.size()); ++column) {
            const bool has_key = column < header.size() && !header[column].empty();
            const bool has_value = column < row.cells.size() && !row.cells[column].empty();
            if (has_key && has_value) {
                axis.cells.push_back(as_value(row.cells[column]));
            } else if (has_key) {
                throw Error(line, fmt::format("line {} has no value for {}\nevery row needs one for each key", row.line,
                                              model::in_quotes(header[column])));
            } else if (has_value && column > 0) {  // pandas and R number the rows in a first column without a name
                throw Error(line, fmt::format("line {} has a value in column {}, which has no key in the header\n"
                                              "put quotes around a value that holds commas",
                                              row.line, column + 1));
            }
        }
    }
    return axis;
}

void settle_key(Axis& axis, const std::function<bool(const std::string&)>& is_key) {
    std::vector<std::string> words = std::exchange(axis.titles, {});
    // No key can be its own value, so a title that repeats it is only a title.
    std::erase(words, axis.keys[0]);
    const auto key = std::ranges::find_if(words, is_key);
    if (key == words.end()) return;
    std::vector<std::string> values(key + 1, words.end());
    values.push_back(std::exchange(axis.keys[0], *key));
    std::ranges::transform(values, values.begin(), as_value);
    axis.cells.insert(axis.cells.begin(), values.begin(), values.end());
}

}  // namespace nefsim::sweep
