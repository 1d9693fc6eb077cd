// Slurm's commands. Their own complaints go straight to standard error.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace nefsim::sweep {

struct SlurmJob {
    std::string id;       // empty if sbatch refused it
    std::string cluster;  // empty for the local one
    int status = 0;       // of sbatch, which with --wait is the job's
};

/// Runs sbatch, and adds the job to the file `record` as soon as it is queued.
SlurmJob queue_job(std::vector<std::string> options, const std::string& record);

/// The ids of the jobs in `record` that are waiting or running. Throws Error if Slurm does not answer.
std::vector<std::string> jobs_in_queue(const std::string& record);

/// The cluster's MaxArraySize, if it tells.
std::optional<std::uint64_t> largest_array();

}  // namespace nefsim::sweep
