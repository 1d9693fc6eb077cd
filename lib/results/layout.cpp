#include "results/layout.hpp"

#include <array>

namespace nefsim::results {

const char* to_text(Status status) {
    constexpr std::array names{"running", "complete", "interrupted", "failed"};
    return names[static_cast<std::size_t>(status)];
}

const char* to_text(ProbeKind kind) {
    constexpr std::array names{"samples", "metric", "metric in parts", "events"};
    return names[static_cast<std::size_t>(kind)];
}

ProbeMeaning Layout::meaning_of(const std::string& probe) const {
    const auto found = meanings.find(probe);
    return found == meanings.end() ? ProbeMeaning() : found->second;
}

}  // namespace nefsim::results
