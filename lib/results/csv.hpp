// Text as cells of a CSV file.
#pragma once
#include <set>
#include <string>

namespace nefsim::results {

/// Quoted where needed. Text that a spreadsheet would take for a formula gets an apostrophe in front.
std::string csv_cell(const std::string& text);

/// Keeps the names of a table's columns apart.
struct ColumnNames {
    std::set<std::string> taken;

    /// `name`, behind `prefix` if it is taken.
    std::string cell(std::string name, const char* prefix);
};

}  // namespace nefsim::results
