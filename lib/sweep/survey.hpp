// Checks every run before the first starts, and finds what the result file and the batches need to know.
#pragma once
#include "results/layout.hpp"
#include "sweep/models.hpp"

namespace nefsim::sweep {

/// Runs that look alike before they are optimised, and so will mostly share batches.
struct Family {
    std::vector<std::uint32_t> slots;  // rising
    std::uint64_t most_steps = 0;
    bool is_large = false;
};

struct Survey {
    results::Layout layout;  // its probes and arrays
    std::vector<InputFile> inputs;
    std::vector<Family> families;  // ordered by their first slots
    std::uint64_t most_neurons = 0;
};

/// Of `count` runs from `first` on. Each warning is given once. Throws one Error for the first few bad runs.
Survey survey(const Models& models, std::uint64_t first, std::uint64_t count, const run::Warn& warn);

}  // namespace nefsim::sweep
