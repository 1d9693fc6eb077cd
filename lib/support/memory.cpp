#include "support/memory.hpp"

#include <fmt/format.h>

#include "support/files.hpp"

namespace nefsim {
namespace {

std::string size_text(double bytes) {
    return bytes < 1e18 ? describe_bytes(static_cast<std::uint64_t>(bytes)) : fmt::format("{:.2g} bytes", bytes);
}

}  // namespace

void require_memory(double bytes, const Location& where, const std::function<std::string()>& what, const char* advice,
                    double taken) {
    const auto limit = static_cast<double>(host_memory());
    if (bytes + taken <= limit) return;
    const std::string rest = bytes <= limit ? " beside the " + size_text(taken) + " of other members" : "";
    const std::string message = fmt::format("{} needs about {} of memory{}\nthis machine has {}\n{}", what(),
                                            size_text(bytes), rest, size_text(limit), advice);
    throw Error(Exit::no_resources, {{where, message, Fault::too_large}});
}

}  // namespace nefsim
