#include "numerics/jobs.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <exception>
#include <map>
#include <mutex>

#include "support/error.hpp"
#include "support/files.hpp"

namespace nefsim::numerics {
namespace {

constexpr std::size_t most_problems = 20;

/// Exceptions must not leave an OpenMP region, so they wait here.
class Failures {
public:
    void attempt(std::size_t index, const std::function<void(std::size_t)>& work) {
        try {
            work(index);
        } catch (...) {
            const std::lock_guard lock(mutex_);
            thrown_.emplace(index, std::current_exception());
        }
    }

    void rethrow() const {
        if (thrown_.empty()) return;
        std::vector<Problem> problems;
        Exit code = Exit::no_resources;
        for (const auto& [index, thrown] : thrown_) {
            try {
                std::rethrow_exception(thrown);
            } catch (const Error& error) {
                code = std::min(code, error.code());
                problems.insert(problems.end(), error.problems().begin(), error.problems().end());
            }
        }
        if (problems.size() > most_problems + 1) {
            const std::size_t more = problems.size() - most_problems;
            problems.resize(most_problems);
            problems.push_back({{}, fmt::format("there are {} more errors", more)});
        }
        throw Error(code, std::move(problems));
    }

private:
    std::mutex mutex_;
    std::map<std::size_t, std::exception_ptr> thrown_;
};

}  // namespace

void for_each_index(std::size_t count, const std::function<void(std::size_t)>& work) {
    Failures failures;
    if (count > 1 && omp_in_parallel() == 0) {
#pragma omp parallel for schedule(dynamic)
        for (std::size_t index = 0; index < count; ++index) failures.attempt(index, work);
    } else {
        for (std::size_t index = 0; index < count; ++index) failures.attempt(index, work);
    }
    failures.rethrow();
}

void run_jobs(std::vector<Job> jobs, const std::function<void(std::size_t)>& work) {
    if (jobs.empty()) return;
    const int threads = omp_get_max_threads();
    const auto memory = static_cast<double>(host_memory());
    double total = 0;
    for (const Job& job : jobs) total += job.cost;
    std::ranges::stable_sort(jobs, std::greater{}, &Job::cost);
    const auto together = std::ranges::stable_partition(jobs, [&](const Job& job) {
        return (job.divisible && job.cost * threads > 1.5 * total) || job.bytes * threads > memory / 2;
    });

    Failures failures;
    for (auto job = jobs.begin(); job != together.begin(); ++job) failures.attempt(job->index, work);
    for_each_index(together.size(), [&](std::size_t i) { failures.attempt(together[i].index, work); });
    failures.rethrow();
}

}  // namespace nefsim::numerics
