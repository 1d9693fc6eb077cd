// Many runs of one model, from the model file to a closed result file.
#pragma once
#include "results/sweep_reader.hpp"
#include "run/job.hpp"
#include "sweep/models.hpp"

namespace nefsim::sweep {

struct Job : run::Job {
    std::vector<Axis> axes;
    std::uint64_t shard = 0, shards = 1;
};

struct Report : run::JobReport {
    results::Tally tally;
    std::uint64_t resumed = 0;    // runs that had ended in the file before
    std::uint64_t continued = 0;  // runs that were to go on from the checkpoint
    std::uint64_t simulated_steps = 0;
    std::uint64_t batches = 0;
    std::map<std::uint64_t, std::vector<Problem>> failures;  // of the first few runs that failed
};

/// Adds its phases to `phases`. Once the result file exists, a stop signal ends the sweep after the present block,
/// with a checkpoint. Failures of single runs are in the report; any other is thrown.
Report run_sweep(const Job& job, const Cache& cache, run::Phases& phases);

}  // namespace nefsim::sweep
