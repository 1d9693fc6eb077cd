// Calling other programs.
#pragma once
#include <functional>
#include <string>
#include <vector>

namespace nefsim {

/// `word` with the quotes that a POSIX shell needs, if any.
std::string shell_word(const std::string& word);

/// Whether the PATH has this program.
bool is_installed(const std::string& program);

/// Runs a program from the PATH to its end, without a shell, and returns its status as a shell would. `take_line` gets
/// its output as it comes; it shares our standard error. Throws Error if it cannot be started.
int run_process(std::vector<std::string> words, const std::function<void(const std::string&)>& take_line);

}  // namespace nefsim
