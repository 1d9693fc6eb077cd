// Sorts the user's options for sbatch, some of which must not reach both of a sweep's jobs as they are.
#pragma once
#include <cstdint>
#include <string>
#include <vector>

namespace nefsim::sweep {

struct SbatchOptions {
    std::vector<std::string> for_both, for_array;
    std::string throttle;  // "%4" or empty, to follow the array's range
    bool wait = false;
    bool moves_logs = false;
};

/// `words` may use any spelling that sbatch takes. SBATCH_* variables that matter here count as options before them,
/// and are unset. `asked` is the N of --slurm, and `shards` is less if there are fewer runs. Throws Error for an
/// option that a sweep cannot follow.
SbatchOptions sort_sbatch_options(const std::vector<std::string>& words, std::uint64_t asked, std::uint64_t shards);

}  // namespace nefsim::sweep
