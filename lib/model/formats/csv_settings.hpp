// Tables in which some columns set KEYs of a model.
#pragma once
#include "model/formats/csv.hpp"

namespace nefsim::model {

/// Throws Error if the row has a value under no heading.
void require_headings(const CsvTable& table, const CsvRow& row);

/// A cell as the VALUE of --set. Throws Error if it is empty.
std::string setting_at(CsvTable& table, const CsvRow& row, std::size_t column);

}  // namespace nefsim::model
