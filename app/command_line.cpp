#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <span>

#include "app/command.hpp"
#include "app/output.hpp"
#include "support/embedded.hpp"
#include "support/error.hpp"
#include "support/process.hpp"
#include "support/suggest.hpp"

namespace nefsim::app {
namespace {

void add_command(CLI::App& parser, const Command& command) {
    CLI::App* inner = parser.add_subcommand(command.name, command.summary);
    inner->footer("Examples:\n" + command.examples);
    for (const Option& option : command.options) {
        if (!option.names.starts_with('-')) {
            CLI::Option* positional = inner->add_option(option.names, option.help)->required();
            if (option.names.ends_with("...")) positional->expected(1, -1)->allow_extra_args();
        } else if (option.value.empty()) {
            inner->add_flag(option.names, option.help);
        } else {
            inner->add_option(option.names, option.help)->type_name(option.value)->take_all();
        }
    }
}

std::map<std::string, std::vector<std::string>> values_of(const CLI::App& parser, const Command& command) {
    std::map<std::string, std::vector<std::string>> values;
    for (const Option& option : command.options) {
        const std::string name = last_name(option);
        const bool is_flag = name.starts_with('-') && option.value.empty();
        for (std::string value : parser.get_option(name)->results()) {
            if (is_flag && value == "true") value.clear();
            if (is_flag ? !value.empty() && !option.flag_takes_value : value.empty()) {
                throw Error(Exit::bad_input, name + (is_flag ? " takes no value" : " is empty"));
            }
            values[name].push_back(value);
        }
    }
    return values;
}

/// `command` is null if none was recognised.
[[noreturn]] void refuse_unknown(const std::string& word, const Command* command,
                                 const std::vector<Command>& commands) {
    std::vector<std::string> known;
    if (command == nullptr) {
        for (const Command& other : commands) known.push_back(other.name);
        throw Error(Exit::bad_input, fmt::format("'{}' is not a command{}\nthe commands are {}", word,
                                                 did_you_mean(word, known), fmt::join(known, ", ")));
    }
    for (const Option& option : command->options) known.push_back(last_name(option));
    const std::string suggestion = word.starts_with('-') ? did_you_mean(word.substr(0, word.find('=')), known) : "";
    throw Error(Exit::bad_input, fmt::format("'nefsim {0}' does not take '{1}'{2}\nsee 'nefsim {0} --help'",
                                             command->name, word, suggestion));
}

}  // namespace

int execute_command_line(const std::vector<Command>& commands, int argc, const char* const* argv) {
    CLI::App parser("Simulates networks of the Neural Engineering Framework on a GPU or CPU.", "nefsim");
    parser.footer("Start with: nefsim run models/lorenz.json --profile\nEach command has a --help of its own.");
    parser.set_version_flag("--version", fmt::format("nefsim {}", version()));
    parser.allow_extras()->require_subcommand(0, 1);
    for (const Command& command : commands) add_command(parser, command);
    try {
        parser.parse(argc, argv);
    } catch (const CLI::Success& request) {
        parser.exit(request);
        return 0;
    } catch (const CLI::ParseError& error) {
        throw Error(Exit::bad_input, fmt::format("{}\n--help shows the usage", error.what()));
    }

    const auto found = std::ranges::find_if(commands, [&](const Command& c) { return parser.got_subcommand(c.name); });
    const Command* command = found != commands.end() ? &*found : nullptr;
    for (const std::string& word : parser.remaining(true)) {
        if (word != "--") refuse_unknown(word, command, commands);
    }
    if (command == nullptr) {
        print_error(parser.help());
        throw Error(Exit::bad_input, "no command was given");
    }
    std::string command_line;
    for (const char* word : std::span(argv, argc)) command_line += (command_line.empty() ? "" : " ") + shell_word(word);
    return command->execute({values_of(*parser.get_subcommand(command->name), *command), command_line});
}

}  // namespace nefsim::app
