// Calling other programs.
#pragma once
#include <string>
#include <vector>

namespace nefsim {

/// `word` with the quotes that a POSIX shell needs, if any.
std::string shell_word(const std::string& word);

/// Whether the PATH has this program.
bool is_installed(const std::string& program);

struct ProcessResult {
    int status = 0;  // as a shell gives it
    std::string output;
};

/// Runs a program from the PATH to its end, without a shell. It shares our standard error. Throws Error if it cannot
/// be started.
ProcessResult run_process(std::vector<std::string> words);

}  // namespace nefsim
