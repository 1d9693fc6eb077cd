// A table of statistics, as `stats`, `sweep` and `fit` print it.
#pragma once
#include "app/json.hpp"
#include "stats/table.hpp"

namespace nefsim::app {

/// Four digits, or nothing for NaN.
std::string short_number(double value);

void print_statistics(const stats::Table& table);
/// That of the sweep in the file `path`, if it has few rows.
void print_brief_statistics(const std::string& path);

/// A list with an object for each row.
Json to_json(const stats::Table& table);

}  // namespace nefsim::app
