// Compiling in a process of its own. A driver's compiler cannot be stopped, and PoCL's would hold up all launches.
#pragma once
#include <optional>
#include <string>
#include <vector>

#include "device/devices.hpp"
#include "support/process.hpp"

namespace nefsim::device {

/// A command that calls `serve_compiler` with the two words that follow it. Set it before there are threads.
std::vector<std::string>& compiler_command();

/// Replaces the source in the file that is standard input by its binary, and returns an exit code.
int serve_compiler(const std::string& device, const std::string& folder);

/// Its end stops the compiler.
class Compiler {
public:
    Compiler(const Device& device, const std::string& source);

    /// Nothing while it is at work, and then the binary, which is empty after any failure.
    std::optional<std::string> result(bool waits);

private:
    Descriptor file_;
    BackgroundProcess process_;
};

}  // namespace nefsim::device
