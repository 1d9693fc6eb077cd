// One run, from a model file to a closed result file.
#pragma once
#include <optional>

#include "results/destination.hpp"
#include "results/layout.hpp"
#include "results/metric.hpp"
#include "run/member_profile.hpp"
#include "run/prepare.hpp"

namespace nefsim::run {

struct CheckpointOptions {
    double seconds = 300;  // of wall time between two
    bool keep = false;     // runs that have ended stay in the checkpoint, so that they can be extended
};

/// A sweep's job adds to it.
struct Job {
    ModelRequest model;
    std::string output;  // empty: the first free name
    bool replace_output = false;
    bool resume = false;  // needs `output`
    CheckpointOptions checkpoints;
    std::vector<std::string> devices;  // as for `device::choose_devices`; a single run takes the last
    bool profiling = false;
    std::string command;  // to be recorded in the result

    /// Counts the steps of a run, or the runs of a sweep. Called from any thread, but one at a time.
    std::function<void(std::uint64_t done, std::uint64_t total)> progress;
    /// As `run::Tell`.
    std::function<void(const std::string& text, bool is_news)> tell;

    results::Destination claim_output() const {
        return results::Destination::claim(output, replace_output || resume, model.path);
    }
};

/// What is told of a run and of a sweep alike.
struct JobReport {
    std::string output;
    std::string device;
    Precision precision = Precision::float32;
    std::uint64_t neurons = 0;     // of the largest run
    std::optional<Error> failure;  // why a single run failed, or why the last checkpoint did

    double setup_seconds = 0;  // until the first step
    double run_seconds = 0;    // from then until the file was closed

    // Only with `Job::profiling`
    std::vector<KernelProfile> kernels;
    std::vector<ir::Member> members;
};

struct Report : JobReport {
    results::Status status = results::Status::complete;
    bool stopped = false;  // by the model's `stop`
    int signal = 0;        // what interrupted it
    std::uint64_t steps = 0;
    std::uint64_t resumed_at = 0;  // the steps that an earlier process had simulated
    double dt = 0;
    std::uint64_t device_bytes = 0;
    std::size_t decoders_solved = 0, decoders_cached = 0;
    bool program_cached = false;
    std::uint64_t general_steps = 0;
    MemberFigures member_figures;  // only with `Job::profiling`
    std::vector<results::Metric> metrics;
};

/// Adds its phases to `phases`, whose earlier ones count as set-up. Once the result file exists, a stop signal ends
/// the run after the present block, with a checkpoint. A failure of the simulation is in the report; any other is
/// thrown.
Report run_job(const Job& job, const Cache& cache, Phases& phases);

}  // namespace nefsim::run
