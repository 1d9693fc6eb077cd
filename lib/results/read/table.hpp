// A result as CSV.
#pragma once
#include "results/read/result.hpp"
#include "support/output_file.hpp"

namespace nefsim::results {

/// Probes that can share the rows of one file: either all have events, or none has.
struct Table {
    std::string path;
    std::vector<const StoredProbe*> probes;
    std::string header;  // the first line
};

enum class Replace { nothing, same_columns, anything };

/// One table at `path`. If there are both samples and events, the events get a second one, at STEM.events.csv.
/// Throws Error if a table cannot be written, or would replace the result, an input of its model, or more than allowed.
std::vector<Table> plan_tables(const Result& result, const std::string& path, Replace replace);

/// Returns the number of rows below the header.
std::uint64_t write_table(const Result& result, const Table& table, OutputFile& file);

}  // namespace nefsim::results
