#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <new>
#include <span>

#include "app/command.hpp"
#include "app/json.hpp"
#include "app/output.hpp"
#include "device/compiler.hpp"
#include "run/signals.hpp"

namespace nefsim::app {
namespace {

constexpr std::string_view compiler_word = "--serve-compiler";  // how this program calls itself

// OpenBLAS starts its threads while it is loaded, so the top of `main` is too late to block signals in all of them.
[[gnu::used, gnu::section(".preinit_array")]] void (*const before_libraries)() = run::block_stop_signals;

/// If a standard stream is closed, the next file to be opened would take its number and receive its text.
void occupy_standard_streams() {
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
    }
}

int report(const Error& error, bool as_json) {
    const int code = static_cast<int>(error.code());
    print_error(error.what());
    if (as_json)
        print(Json::object({{"status", "error"}, {"exit", code}, {"errors", to_json(error.problems())}}).text());
    return code;
}

int execute(int argc, const char* const* argv) {
    const bool as_json = std::ranges::count(std::span(argv, argc), std::string_view("--json")) > 0;
    try {
        if (argc == 4 && argv[1] == compiler_word) return device::serve_compiler(argv[2], argv[3]);
        device::compiler_command() = {"/proc/self/exe", std::string(compiler_word)};
        const auto is_quiet = [](std::string_view word) { return word == "-q" || word == "--quiet"; };
        const auto display = std::ranges::any_of(std::span(argv, argc), is_quiet) ? nullptr : show_set_up();
        return execute_command_line(
            {run_command(), sweep_command(), fit_command(), merge_command(), stats_command(), show_command(),
             plot_command(), export_command(), check_command(), plan_command(), devices_command(), cache_command()},
            argc, argv);
    } catch (const Error& error) {
        return report(error, as_json);
    } catch (const std::bad_alloc&) {
        return report({Exit::no_resources, "not enough host memory\nfree some, or make the model smaller"}, as_json);
    } catch (const std::exception& bug) {
        return report(
            {Exit::bug, std::string("this is a bug in nefsim; please report it with the model\n") + bug.what()},
            as_json);
    }
}

}  // namespace
}  // namespace nefsim::app

int main(int argc, char** argv) {
    nefsim::run::watch_stop_signals();
    nefsim::app::occupy_standard_streams();
    // A listing is often cut short on purpose, but the metrics of a run should not vanish without a word.
    const std::string_view command = argc > 1 ? argv[1] : "";
    return nefsim::app::account_for_output(nefsim::app::execute(argc, argv),
                                           command == "run" || command == "sweep" || command == "fit");
}
