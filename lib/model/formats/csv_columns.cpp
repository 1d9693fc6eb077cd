// Some columns of a CSV table, chosen by their headings. The others may hold anything.
#include <algorithm>
#include <array>
#include <cmath>

#include "model/formats/csv.hpp"
#include "model/formats/text.hpp"
#include "support/counts.hpp"
#include "support/letters.hpp"
#include "support/suggest.hpp"

namespace nefsim::model {
namespace {

/// The spelling counts only between headings that differ in nothing else.
std::size_t column_of(const CsvTable& table, const std::string& heading) {
    const CsvRow& header = table.header();
    const bool is_exact = std::ranges::count(header.cells, heading) > 0;
    const auto matches = [&](const std::string& cell) {
        return is_exact ? cell == heading : plain_heading(cell) == plain_heading(heading);
    };
    const auto count = std::ranges::count_if(header.cells, matches);
    if (count > 1) table.fail(header.line, "{} columns have the heading {}\nrename one", count, in_quotes(heading));
    if (count == 0) {
        std::vector<std::string> known = header.cells;
        std::erase(known, "");
        table.fail(header.line, "there is no column {}{}\nthe headings in line {}: {}", in_quotes(heading),
                   did_you_mean(heading, known), header.line, first_names(known, 20));
    }
    return static_cast<std::size_t>(std::ranges::find_if(header.cells, matches) - header.cells.begin());
}

double number_at(CsvTable& table, const CsvRow& row, std::size_t column) {
    const std::string& cell = row.cell(column);
    if (const std::optional<double> value = table.number(row, column); value && std::isfinite(*value)) return *value;
    if (const std::optional<bool> truth = csv_truth(cell)) return *truth ? 1 : 0;
    const std::string heading = in_quotes(table.header().cell(column));
    if (cell.empty())
        table.fail(row.line, "line {} has no value for {}\nwrite one, or delete the line", row.line, heading);
    table.fail(row.line,
               "{} in line {} is not a finite number\nevery value of {} must be one; \"# \" before a line skips it",
               in_quotes(cell), row.line, heading);
}

bool names_a_summary(const std::string& cell) {
    constexpr std::array words{"total", "totals", "grand total", "sum", "mean", "average"};
    return std::ranges::count(words, lower_case(cell)) > 0;
}

}  // namespace

std::string plain_heading(const std::string& heading) {
    std::string plain = lower_case(heading);
    std::ranges::replace(plain, ' ', '_');
    return plain;
}

CsvTable::IsName is_one_of(const std::vector<std::string>& headings) {
    return [headings](const std::string& cell) {
        return std::ranges::any_of(headings,
                                   [&](const std::string& one) { return plain_heading(one) == plain_heading(cell); });
    };
}

Array read_columns(CsvTable& table, const std::vector<std::string>& headings) {
    const CsvRow& header = table.header();
    if (header.cells.empty()) {
        table.fail(0,
                   "the file has no header, so \"columns\" cannot find {}\n"
                   "write the headings above the values, without \"# \" before them",
                   in_quotes(headings[0]));
    }
    std::vector<std::size_t> columns;
    for (const std::string& heading : headings) columns.push_back(column_of(table, heading));
    Array matrix{{0, columns.size()}, {}};
    CsvRow last;
    table.for_each_row([&](const CsvRow& row) {
        if (row.cells.size() < header.width() || row.width() > header.width()) {
            table.fail(row.line,
                       "line {} has {}, but the header has {}\n"
                       "every row needs the same number; put quotes around a value that holds a separator",
                       row.line, counted(row.width(), "cell"), header.width());
        }
        for (const std::size_t column : columns) matrix.values.push_back(number_at(table, row, column));
        ++matrix.shape[0];
        last = row;
    });
    if (const auto label = std::ranges::find_if(last.cells, names_a_summary); label != last.cells.end()) {
        table.warn(last.line, "line {} has {}, but is read like any other row\n\"# \" before a line skips it",
                   last.line, in_quotes(*label));
    }
    if (matrix.rows() == 0) table.fail(header.line, "the file has no values below its header");
    return matrix;
}

}  // namespace nefsim::model
