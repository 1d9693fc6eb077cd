#include "results/layout.hpp"

#include <array>

namespace nefsim::results {

const char* to_text(Precision precision) { return precision == Precision::float32 ? "float32" : "float64"; }

const char* to_text(Status status) {
    constexpr std::array names{"running", "complete", "interrupted", "failed"};
    return names[static_cast<std::size_t>(status)];
}

}  // namespace nefsim::results
