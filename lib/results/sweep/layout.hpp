// What a sweep's result has beyond that of a single run. A slot is a run's place in one file.
#pragma once
#include <span>

#include "results/layout.hpp"

namespace nefsim::results {

/// A factor: 3 x 0.001 and 6 x 0.0005 are one time, though their last bits differ.
inline constexpr double same_time = 1 + 1e-14;

/// The values of one key: numbers with a leading axis of runs, or else a text for each run.
struct KeyColumn {
    enum class Kind { whole, real, text };
    std::string name;
    Kind kind = Kind::real;
    Array numbers;
    std::vector<std::string> texts;

    /// Adds the runs of `other`, which is of the same kind.
    void append(const KeyColumn& other);
    /// The value of one run, as it could be typed.
    std::string text(std::size_t slot) const;
    Parameter parameter(std::size_t slot) const;
};

/// A number, or nested lists of them.
std::string array_text(std::span<const double> values, std::span<const std::size_t> shape);

struct SweepProbe {
    std::string name;
    ProbeKind kind = ProbeKind::samples;
    Shape sample_shape;         // covers those of all runs
    std::vector<double> times;  // at which any run samples, rising
    std::uint64_t event_room = 0;

    /// The row for one of `times`.
    std::size_t row_of(double time) const;
};

/// An array of /learned or /build that each run has.
struct RunArray {
    std::string path;
    Shape shape;  // covers those of all runs
    Precision precision = Precision::float32;
};

struct SweepLayout {
    std::string id;  // equal for all shards of one sweep
    std::uint64_t total_runs = 0;
    std::uint64_t shard = 0, shards = 1;
    std::uint64_t first_run = 0, runs = 0;  // those in this file
    std::vector<KeyColumn> keys;
    std::vector<SweepProbe> probes;  // ordered by name
    std::vector<RunArray> arrays;    // ordered by path

    /// Makes room for what another run has. Throws Error if that cannot share a dataset with what is there.
    void cover(const SweepProbe& probe);
    void cover(const RunArray& array);

    /// Places in `probes` and `arrays`.
    std::size_t probe_named(const std::string& name) const;
    std::size_t array_at(const std::string& path) const;
};

enum class RunStatus : std::uint8_t { pending, complete, failed };

const char* to_text(RunStatus status);

struct RunOutcome {
    RunStatus status = RunStatus::pending;
    bool stopped = false;
    std::uint64_t steps = 0;
};

/// What a result file holds.
struct Tally {
    std::uint64_t runs = 0, complete = 0, failed = 0, stopped = 0;
    std::uint64_t steps = 0;  // of all runs together

    Tally() = default;
    explicit Tally(const std::vector<RunOutcome>& outcomes);
    std::uint64_t pending() const { return runs - complete - failed; }
    Status status() const;
};

/// Adds those of `more` that are new, and keeps all but the first, which is the model, ordered by name.
void add_inputs(std::vector<InputFile>& inputs, const std::vector<InputFile>& more);

}  // namespace nefsim::results
