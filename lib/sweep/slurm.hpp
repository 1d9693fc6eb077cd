// Hands a sweep to Slurm: a job array with a task for each shard, and a merge that waits for it.
#pragma once
#include "sweep/sweep.hpp"

namespace nefsim::sweep {

struct SlurmRequest {
    std::uint64_t shards = 1;
    std::vector<std::string> sweep_arguments;  // from `sweep` to the model; none for the output, summary or shard
    std::vector<std::string> sbatch_options;
    std::string summary;
    bool wait = false;
};

struct Submission {
    std::string output;
    std::string folder;  // of the shards
    bool holds_logs = true;
    std::uint64_t runs = 0, shards = 0;
    std::string array_job, merge_job;     // empty if --resume found nothing to do
    std::optional<results::Tally> tally;  // once the result is there
};

/// Checks every run first. `announce` is called once the array is queued, before any waiting.
/// Throws Error if jobs for the same output are still queued, if Slurm refuses a job, or if the wait ends without a
/// result.
Submission submit_to_slurm(const Job& job, const SlurmRequest& request, const Cache& cache,
                           const std::function<void(const Submission&)>& announce);

}  // namespace nefsim::sweep
