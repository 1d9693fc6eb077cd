// Calling other programs.
#pragma once
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace nefsim {

/// `word` with the quotes that a POSIX shell needs, if any.
std::string shell_word(const std::string& word);

/// Whether the PATH has this program.
bool is_installed(const std::string& program);

/// Runs a program from the PATH to its end, without a shell, and returns its status as a shell would. `take_line` gets
/// its output as it comes; it shares our standard error. Throws Error if it cannot be started.
int run_process(std::vector<std::string> words, const std::function<void(const std::string&)>& take_line);

/// A program that works silently beside this one, beyond the reach of the terminal's signals. The end of this object
/// kills it, and all that it has started.
class BackgroundProcess {
public:
    BackgroundProcess() = default;
    BackgroundProcess(const BackgroundProcess&) = delete;
    BackgroundProcess& operator=(const BackgroundProcess&) = delete;
    ~BackgroundProcess();

    void start(std::vector<std::string> words, const Descriptor& input);
    /// Nothing while it runs, and then, once, whether it was started and has succeeded.
    std::optional<bool> outcome(bool waits);

private:
    int id_ = 0;
};

}  // namespace nefsim
