#include "model/limits.hpp"

#include <fmt/format.h>

#include "support/files.hpp"

namespace nefsim::model {
namespace {

std::string size_text(double bytes) {
    return bytes < 1e18 ? describe_bytes(static_cast<std::uint64_t>(bytes)) : fmt::format("{:.2g} bytes", bytes);
}

}  // namespace

double memory_limit() {
    static const auto limit = static_cast<double>(host_memory());
    return limit;
}

void require_memory(double bytes, const Location& where, const std::string& what, double taken) {
    if (bytes + taken <= memory_limit()) return;
    const std::string rest = bytes <= memory_limit() ? " beside the " + size_text(taken) + " of other members" : "";
    throw Error(Exit::no_resources,
                {{where, fmt::format("{} needs about {} of memory{}\nthis machine has {}: make the model smaller", what,
                                     size_text(bytes), rest, size_text(memory_limit()))}});
}

}  // namespace nefsim::model
