#include "support/cache.hpp"

#include <fmt/format.h>

#include "app/command.hpp"
#include "app/output.hpp"
#include "support/counts.hpp"
#include "support/files.hpp"

namespace nefsim::app {
namespace {

Row row_of(const char* name, Cache::Usage usage) {
    return {name, describe_count(usage.entries), usage.entries == 1 ? "entry" : "entries", describe_bytes(usage.bytes)};
}

int execute(const Arguments& arguments) {
    const Cache cache = Cache::standard();
    if (!cache.enabled()) {
        print("There is no cache, because none of NEFSIM_CACHE, XDG_CACHE_HOME and HOME is set");
        return 0;
    }
    print(fmt::format("{}, limited to {}", printable(cache.folder()), describe_bytes(cache.limit())));
    if (arguments.has("--clear")) {
        print_table("<><>", {row_of("removed", cache.clear())});
    } else {
        print_table("<><>", {row_of("decoders", cache.usage(Cache::Section::decoders)),
                             row_of("programs", cache.usage(Cache::Section::programs))});
    }
    return 0;
}

}  // namespace

Command cache_command() {
    return {"cache",
            "Shows or empties the cache of decoders and compiled programs",
            {{"--clear", "", "Removes every entry"}},
            "  nefsim cache\n"
            "  NEFSIM_CACHE=/scratch/nefsim nefsim cache --clear",
            execute};
}

}  // namespace nefsim::app
