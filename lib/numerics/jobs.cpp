#include "numerics/jobs.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <future>
#include <map>
#include <mutex>
#include <set>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/progress.hpp"

namespace nefsim::numerics {
namespace {

constexpr std::size_t most_problems = 20;

/// Exceptions must not leave an OpenMP region, so they wait here.
class Failures {
public:
    void attempt(std::size_t index, const std::function<void(std::size_t)>& work) {
        try {
            Progress::check();
            work(index);
        } catch (...) {
            const std::lock_guard lock(mutex_);
            thrown_.emplace(index, std::current_exception());
        }
    }

    void rethrow() const {
        if (thrown_.empty()) return;
        std::vector<Problem> problems;
        std::set<std::string> places;
        Exit code = Exit::no_resources;
        for (const auto& [index, thrown] : thrown_) {
            try {
                std::rethrow_exception(thrown);
            } catch (const Error& error) {
                code = std::min(code, error.code());
                // One place holds one mistake, however many members were made from it.
                std::ranges::copy_if(error.problems(), std::back_inserter(problems), [&](const Problem& problem) {
                    return problem.where.column == 0 || places.insert(to_text({problem.where, ""})).second;
                });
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

/// Some of the memory that all builds of the process share, as those of a sweep do. A job waits for it unless it would
/// be alone.
class MemoryClaim {
public:
    MemoryClaim(double bytes, double limit) : bytes_(static_cast<std::uint64_t>(bytes)) {
        std::unique_lock lock(mutex_);
        freed_.wait(lock,
                    [&] { return claimed_ == 0 || bytes_ == 0 || static_cast<double>(claimed_) + bytes <= limit; });
        claimed_ += bytes_;
    }
    ~MemoryClaim() {
        const std::scoped_lock lock(mutex_);
        claimed_ -= bytes_;
        freed_.notify_all();
    }
    MemoryClaim(const MemoryClaim&) = delete;
    MemoryClaim& operator=(const MemoryClaim&) = delete;

private:
    static inline std::mutex mutex_;
    static inline std::condition_variable freed_;
    static inline std::uint64_t claimed_ = 0;
    std::uint64_t bytes_;
};

}  // namespace

void for_each_index(std::size_t count, const std::function<void(std::size_t)>& work) {
    Failures failures;
    if (count > 1 && omp_in_parallel() == 0) {
        Progress* const progress = Progress::current();
#pragma omp parallel for schedule(dynamic)
        for (std::size_t index = 0; index < count; ++index) {
            const Progress::Scope scope(progress);
            failures.attempt(index, work);
        }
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
    const auto on_host = std::ranges::stable_partition(jobs, &Job::uses_accelerator);
    const auto together = std::ranges::stable_partition(on_host, [&](const Job& job) {
        return (job.divisible && job.cost * threads > 1.5 * total) || job.bytes * threads > memory / 2;
    });

    Failures failures;
    const auto run = [&](const Job& job) {
        const MemoryClaim claim(job.bytes, memory / 2);
        failures.attempt(job.index, work);
    };
    // These mostly wait for an accelerator, so the cores do the others meanwhile.
    std::future<void> accelerated =
        std::async(on_host.size() == jobs.size() ? std::launch::deferred : std::launch::async,
                   [&, progress = Progress::current()] {
                       const Progress::Scope scope(progress);
                       omp_set_num_threads(threads);
                       std::for_each(jobs.begin(), on_host.begin(), run);
                   });
    std::for_each(on_host.begin(), together.begin(), run);
    for_each_index(together.size(), [&](std::size_t i) { run(together[i]); });
    accelerated.get();
    failures.rethrow();
}

}  // namespace nefsim::numerics
