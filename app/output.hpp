// Text for people.
#pragma once
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"

namespace nefsim::app {

/// Each writes one line, and ignores a closed stream: a run's result does not depend on who listens.
void print(std::string_view line = "");
void print_error(std::string_view line);
inline void print_warning(const Problem& problem) { print_error(to_text(problem, "warning")); }
/// Reports text that `print` has lost, and returns the exit code. To close the output is the caller's choice, so only
/// other causes turn success into failure.
int account_for_output(int code, bool warns_if_closed);

/// "12.3 us", "0.45 s" or "2 h 05 min".
std::string describe_seconds(double seconds);

/// None if that file descriptor is no terminal, or does not tell.
std::optional<std::size_t> terminal_columns(int stream);

using Row = std::vector<std::string>;

/// Prints indented columns. `alignment` has '<' or '>' for each.
void print_table(std::string_view alignment, const std::vector<Row>& rows);

/// A function that counts `unit`s in one line on standard error, or none if that is no terminal. It is cheap enough
/// to call for every block. The first call starts the clock, and the line is erased with the last copy of the function.
std::function<void(std::uint64_t done, std::uint64_t total)> progress_bar(const char* unit);

/// While the result lives, a terminal shows what a set-up on this thread is doing, once it has taken a second.
std::shared_ptr<void> show_set_up();

}  // namespace nefsim::app
