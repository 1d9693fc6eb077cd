// Many runs of one model, from the model file to a closed result file.
#pragma once
#include "results/sweep_reader.hpp"
#include "run/job.hpp"
#include "sweep/models.hpp"

namespace nefsim::sweep {

struct Job : run::Job {
    Design design;
    std::uint64_t shard = 0, shards = 1;
    std::shared_ptr<const results::FitRecord> fit;  // for the result, if this is the check of a fit
};

struct Report : run::JobReport {
    results::Tally tally;
    std::uint64_t resumed = 0;    // runs that had ended in the file before
    std::uint64_t continued = 0;  // runs that were to go on from the checkpoint
    std::uint64_t simulated_steps = 0;
    std::uint64_t batches = 0;
    double device_seconds = 0;  // in which a device, or the busiest of several, was taking steps
    std::map<std::uint64_t, std::vector<Problem>> failures;  // of the first few runs that failed
};

/// Adds its phases to `phases`. Once the result file exists, a stop signal ends the sweep after the present block,
/// with a checkpoint. Failures of single runs are in the report; any other is thrown.
Report run_sweep(Job job, const Cache& cache, run::Phases& phases);

class Crew;

/// The same for a caller that has all these already. It takes `destination` once signals are deferred, and adds to
/// `report`.
void sweep_into(std::optional<results::Destination>& destination, const Job& job, const Models& models, Crew& crew,
                run::Phases& phases, Report& report);

/// Of a result that tells only of its model, keys and command.
results::Layout layout_without_runs(const Models& models, const Job& job, const Report& report);

}  // namespace nefsim::sweep
