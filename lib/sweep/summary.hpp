#pragma once
#include <string>
#include <vector>

namespace nefsim::sweep {

/// Throws Error if a summary could not be written to `path`, or would replace one of the files `in_use`. Any other
/// file that is not an earlier summary, such as one that the model reads, is replaced only with `force`.
void check_summary_path(const std::string& path, const std::vector<std::string>& in_use, bool force);

/// Writes a CSV with a row for each run of the sweep in the file `result`.
void write_summary(const std::string& result, const std::string& path);

}  // namespace nefsim::sweep
