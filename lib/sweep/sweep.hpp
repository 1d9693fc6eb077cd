// Many runs of one model, from the model file to a closed result file.
#pragma once
#include "results/sweep_reader.hpp"
#include "run/job.hpp"
#include "sweep/models.hpp"

namespace nefsim::sweep {

struct Job {
    run::ModelRequest model;
    std::vector<Axis> axes;
    std::uint64_t shard = 0, shards = 1;
    std::string output;  // empty: the first free name
    bool replace_output = false;
    bool resume = false;
    run::CheckpointOptions checkpoints;
    std::vector<std::string> devices;  // each as for `device::choose_device`, or "all"
    bool profiling = false;
    std::string command;  // to be recorded in the result

    /// Counts runs. Called from any thread, but one at a time.
    std::function<void(std::uint64_t done, std::uint64_t total)> progress;
};

struct Report {
    results::Tally tally;
    std::uint64_t resumed = 0;    // runs that had ended in the file before
    std::uint64_t continued = 0;  // runs that were to go on from the checkpoint
    std::uint64_t simulated_steps = 0;
    std::uint64_t batches = 0;
    std::map<std::uint64_t, std::vector<Problem>> failures;  // of the first few runs that failed
    std::optional<Error> checkpoint_failure;                 // of the last one

    std::string output;
    std::string device;
    Precision precision = Precision::float32;
    std::uint64_t neurons = 0;  // of the largest run
    double setup_seconds = 0, run_seconds = 0;

    // Only with `Job::profiling`
    std::vector<run::KernelProfile> kernels;
    std::vector<ir::Member> members;
};

/// Adds its phases to `phases`. Once the result file exists, a stop signal ends the sweep after the present block,
/// with a checkpoint. Failures of single runs are in the report; any other is thrown.
Report run_sweep(const Job& job, const Cache& cache, run::Phases& phases);

results::Destination claim_output(const Job& job);

}  // namespace nefsim::sweep
