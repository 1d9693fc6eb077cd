// Simulates a model to watch the input and the neurons of every ensemble. Memory does not grow with the steps.
#pragma once
#include "run/job.hpp"

namespace nefsim::run {

/// What one ensemble did. Times are in steps.
struct Observation {
    /// For one direction along a single dimension, or else for all.
    struct Excess {
        std::uint64_t beyond = 0;      // the radius
        std::uint64_t far_beyond = 0;  // by a tenth of it, which the ripple of spikes seldom is
    };

    std::uint64_t steps = 0;
    Excess upwards, downwards;  // with several dimensions, all counts as upwards
    Array visited;              // some of its inputs, as rows

    std::uint64_t rated_steps = 0;  // for which the next two are known
    std::vector<bool> has_fired;
    std::vector<std::uint64_t> saturated_steps;  // above 80% of the most that the refractory period allows
};

/// One for each ensemble, and empty for a Direct one. A fault or a stop signal ends the simulation early.
std::vector<Observation> observe(model::Description description, const Job& job, const Cache& cache);

}  // namespace nefsim::run
