// The runs of --table.
#include <algorithm>

#include "model/formats/csv_settings.hpp"
#include "model/formats/text.hpp"
#include "model/limits.hpp"
#include "support/files.hpp"
#include "support/suggest.hpp"
#include "sweep/grid.hpp"
#include "types/registry.hpp"

namespace nefsim::sweep {
namespace {

using model::CsvRow;
using model::CsvTable;
using model::in_quotes;

/// What the cells under a heading that is no key are like.
struct OtherColumn {
    std::size_t column = 0;
    bool holds_values = true;
    bool counts_rows = true;

    void add(const CsvRow& row, const CsvRow& first, std::size_t rows_above, const KeyNames& keys) {
        const std::string& cell = row.cell(column);
        counts_rows = counts_rows && cell == std::to_string(rows_above + (first.cell(column) == "0" ? 0 : 1));
        holds_values = holds_values && (model::csv_number(cell) || model::csv_truth(cell) || cell == "null" ||
                                        cell.starts_with('[') || cell.starts_with('{') ||
                                        types::find_type(cell) != nullptr || std::ranges::count(keys.known, cell) > 0);
    }
};

/// Remarks and the numbers of the rows are left out. Values under an unknown heading were more likely meant for a key.
void leave_out(const OtherColumn& other, CsvTable& table, const KeyNames& keys, bool has_keys) {
    const std::string& heading = table.header().cells[other.column];
    const std::string nearest = did_you_mistype(heading, keys.known);
    const std::string found = fmt::format("the model has no parameter or key {}, the heading of column {}",
                                          in_quotes(heading), other.column + 1);
    if (!has_keys || (other.holds_values && !(other.counts_rows && nearest.empty()))) {
        table.fail(table.header().line, "{}{}\nmend the heading, or delete the column", found,
                   did_you_mean(heading, keys.known));
    }
    table.warn(table.header().line, "{}, so that column is left out{}", found, nearest);
}

}  // namespace

Axis read_table(const std::string& path, const char* option) {
    const Location file{std::make_shared<const std::string>(path)};
    return {.origin = option, .file = file, .text = model::decode_text(read_file(path, model::max_model_bytes), file)};
}

std::vector<Problem> fill_from_table(Axis& axis, const KeyNames& keys) {
    const std::string text = std::move(axis.text);
    CsvTable table(text, axis.file, [&](const std::string& word) { return !keys.find(word).empty(); });
    const CsvRow& header = table.header();
    if (header.cells.empty()) {
        table.fail(0,
                   "the table has no header\nits first row must name a key for each column, such as tau,seed, and "
                   "must not begin with \"# \"");
    }
    if (table.first().cells.empty()) {
        table.fail(0, "the table has no runs\nwrite a row of values for each, below the header");
    }
    const std::size_t begin = table.unnamed_columns();
    std::vector<std::size_t> key_columns;
    std::vector<OtherColumn> others;
    for (std::size_t column = begin; column < header.width(); ++column) {
        if (std::string key = keys.find(header.cells[column]); !key.empty()) {
            axis.keys.push_back(std::move(key));
            key_columns.push_back(column);
        } else if (!header.cells[column].empty()) {
            others.push_back({column});
        }
    }

    std::size_t rows = 0;
    table.for_each_row([&](const CsvRow& row) {
        model::require_headings(table, row);
        for (const std::size_t column : key_columns) axis.cells.push_back(model::setting_at(table, row, column));
        for (OtherColumn& other : others) other.add(row, table.first(), rows, keys);
        ++rows;
    });
    for (const OtherColumn& other : others) leave_out(other, table, keys, !key_columns.empty());
    if (key_columns.empty()) table.fail(header.line, "the header names no key\nwrite one above each column");
    return table.warnings();
}

}  // namespace nefsim::sweep
