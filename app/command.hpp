// How a command describes itself. Only command_line.cpp knows the parser, which is slow to compile.
#pragma once
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace nefsim::app {

struct Option {
    std::string names;  // "-o,--output"; without dashes, a required positional argument, or several if it ends in "..."
    std::string value;  // its name in the help; empty for a flag
    std::string help;
    bool flag_takes_value = false;  // as in --profile=split
};

inline std::string last_name(const Option& option) { return option.names.substr(option.names.rfind(',') + 1); }

/// What was typed, by each option's last name. Of repeated values the last counts, except in `all`.
/// A value of the wrong form throws an `Error` that names the option.
class Arguments {
public:
    Arguments(std::map<std::string, std::vector<std::string>> values, std::string command_line)
        : values_(std::move(values)), command_line_(std::move(command_line)) {}

    bool has(const std::string& name) const { return values_.contains(name); }
    std::vector<std::string> all(const std::string& name) const;
    /// Empty if the option is absent, or is a flag without a value.
    std::string text(const std::string& name) const;
    /// Empty if absent.
    std::string choice(const std::string& name, const std::vector<std::string>& allowed) const;
    std::optional<double> number(const std::string& name) const;
    /// All that its values list, between commas.
    std::vector<double> numbers(const std::string& name) const;
    std::optional<std::uint64_t> whole(const std::string& name, std::uint64_t least, std::uint64_t most) const;

    Arguments without(const std::string& name) const;

    /// Quoted so that a shell can run it again.
    const std::string& command_line() const { return command_line_; }

private:
    std::map<std::string, std::vector<std::string>> values_;
    std::string command_line_;
};

struct Command {
    std::string name;
    std::string summary;
    std::vector<Option> options;
    std::string examples;
    int (*execute)(const Arguments&) = nullptr;  // returns the exit code
};

/// Executes the command that is named, or answers --help or --version, and returns the exit code. Throws an `Error` for
/// a bad command line.
int execute_command_line(const std::vector<Command>& commands, int argc, const char* const* argv);

Command run_command();
Command sweep_command();
Command fit_command();
Command merge_command();
Command stats_command();
Command show_command();
Command plot_command();
Command export_command();
Command check_command();
Command plan_command();
Command devices_command();
Command cache_command();

}  // namespace nefsim::app
