#include "codegen/source.hpp"

#include <fmt/format.h>

#include "support/embedded.hpp"

namespace nefsim::codegen {
namespace {

Defines buffer_defines(const char* kind, std::size_t count) {
    std::string each;
    for (std::size_t i = 0; i < count; ++i) each += fmt::format(" DO({})", i);
    return {{fmt::format("{}_BUFFERS", kind), std::to_string(count)}, {fmt::format("EACH_{}(DO)", kind), each}};
}

std::string zero_or_one(bool set) { return set ? "1" : "0"; }

}  // namespace

void Source::define(const Defines& defines) {
    for (const auto& [name, value] : defines) text += fmt::format("#define {} {}\n", name, value);
}

void Source::undefine(const Defines& defines) {
    for (const auto& [name, value] : defines) text += fmt::format("#undef {}\n", name.substr(0, name.find('(')));
}

void Source::include(const std::string& path) { text += fmt::format("\n// ---- {}\n{}", path, embedded_file(path)); }

void Source::add_common(const target::Machine& machine, bool is_general, const std::string& series, std::size_t fixed,
                        std::size_t learned) {
    define(buffer_defines("FIXED", fixed));
    define(buffer_defines("LEARNED", learned));
    define({{"FLOAT64", zero_or_one(machine.real_bytes == 8)},
            {"HAS_FLOAT64", zero_or_one(machine.has_float64)},
            {"HAS_PTX", zero_or_one(machine.has_ptx)},
            {"VECTOR", std::to_string(machine.vector)},
            {"LANES", std::to_string(machine.tuning.lanes)},
            {"BARRIER_POLLS", fmt::format("{}u", machine.tuning.barrier_polls)},
            {"GENERAL", zero_or_one(is_general)},
            {"SERIES", series}});
    for (const char* name : {"numbers", "division", "rows", "context", "packs", "exchanges", "scatter", "gather"}) {
        include(fmt::format("kernels/common/{}.cl", name));
    }
}

}  // namespace nefsim::codegen
