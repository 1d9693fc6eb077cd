#include "support/cache.hpp"

#include <fmt/format.h>

#include "app/command.hpp"
#include "app/output.hpp"
#include "run/device_solver.hpp"
#include "run/kernel_supply.hpp"
#include "support/counts.hpp"
#include "support/files.hpp"
#include "support/progress.hpp"
#include "support/stopwatch.hpp"

namespace nefsim::app {
namespace {

Row row_of(const char* name, Cache::Usage usage) {
    return {name, describe_count(usage.entries), usage.entries == 1 ? "entry" : "entries", describe_bytes(usage.bytes)};
}

void warm(const Arguments& arguments, const Cache& cache) {
    const run::DeviceOpener opener(arguments.all("--device"), print_warning);
    for (std::size_t i = 0; i < opener.devices().size(); ++i) {
        const Stopwatch watch;
        run::ProgramStore store(opener.context(i), &cache);
        {
            const Progress::Stage stage("compiling the kernels that all models share");
            run::warm(store);
            run::DeviceSolver::warm(store);
        }
        print(fmt::format("{} was ready after {}", printable(store.device().name), describe_seconds(watch.seconds())));
    }
}

int execute_cache(const Arguments& arguments) {
    const Cache cache = Cache::standard();
    if (!cache.enabled()) {
        print("There is no cache, because none of NEFSIM_CACHE, XDG_CACHE_HOME and HOME is set");
        return 0;
    }
    print(fmt::format("{}, limited to {}", printable(cache.folder()), describe_bytes(cache.limit())));
    if (arguments.has("--clear")) {
        print_table("<><>", {row_of("removed", cache.clear())});
    }
    if (arguments.has("--warm")) warm(arguments, cache);
    if (!arguments.has("--clear") || arguments.has("--warm")) {
        print_table("<><>", {row_of("decoders", cache.usage(Cache::Section::decoders)),
                             row_of("programs", cache.usage(Cache::Section::programs))});
    }
    return 0;
}

}  // namespace

Command cache_command() {
    return {"cache",
            "Shows, empties or prepares the cache of decoders and compiled programs",
            {{"--clear", "", "Removes every entry"},
             {"--warm", "", "Compiles what all models share, so that new ones start at once"},
             {"--device", "D", "Which device that is for, as for run; repeatable, or all"}},
            "  nefsim cache --warm\n"
            "  NEFSIM_CACHE=/scratch/nefsim nefsim cache --clear",
            execute_cache};
}

}  // namespace nefsim::app
