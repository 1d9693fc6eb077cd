#pragma once
#include <optional>

#include "app/command.hpp"

namespace nefsim::app {

struct Invocation {
    Command command;
    Arguments arguments;
};

/// Returns nothing if it has answered --help or --version. Throws an `Error` for a bad command line.
std::optional<Invocation> parse_command_line(const std::vector<Command>& commands, int argc, const char* const* argv);

}  // namespace nefsim::app
