// Work that runs on all cores and whose errors are reported together.
#pragma once
#include <algorithm>
#include <functional>
#include <vector>

namespace nefsim::numerics {

/// Calls `work` for 0 ... count - 1, in parallel unless the caller already is. Every call is made even if some throw;
/// their Errors are then joined into one, in the order of the indices.
void for_each_index(std::size_t count, const std::function<void(std::size_t)>& work);

/// Calls work(block, first, last) for consecutive ranges of `size` items that cover `count`.
void for_each_block(std::size_t count, std::size_t size, auto work) {
    for_each_index((count + size - 1) / size,
                   [&](std::size_t block) { work(block, block * size, std::min(count, (block + 1) * size)); });
}

struct Job {
    std::size_t index = 0;
    double cost = 0;         // in any unit
    double bytes = 0;        // of working memory
    bool divisible = false;  // it can keep several cores busy on its own
    bool uses_accelerator = false;
};

/// Calls `work` for each job's index, the dearest first, and joins Errors likewise. A job that would leave the other
/// cores idle, or whose memory is too much to take on every core, runs alone.
void run_jobs(std::vector<Job> jobs, const std::function<void(std::size_t)>& work);

}  // namespace nefsim::numerics
