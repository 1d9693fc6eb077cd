// Text for people.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace nefsim::app {

/// Each writes one line, and ignores a closed stream: a run's result does not depend on who listens.
void print(std::string_view line = "");
void print_error(std::string_view line);
/// Reports text that `print` has lost, and returns the exit code. To close the output is the caller's choice, so only
/// other causes turn success into failure.
int account_for_output(int code, bool warns_if_closed);

/// "12.3 us", "0.45 s" or "2 h 05 min".
std::string describe_seconds(double seconds);

using Row = std::vector<std::string>;

/// Prints indented columns. `alignment` has '<' or '>' for each.
void print_table(std::string_view alignment, const std::vector<Row>& rows);

}  // namespace nefsim::app
