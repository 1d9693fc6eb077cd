// The runs of a result, and how each has ended. A slot is a run's place in one file; a single run has slot 0.
#pragma once
#include <cstdint>
#include <span>

#include "support/provenance.hpp"

namespace nefsim::results {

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

/// A KEY without "parameters." in front.
inline std::string_view short_key(std::string_view key) {
    constexpr std::string_view section = "parameters.";
    return key.substr(key.starts_with(section) ? section.size() : 0);
}

/// A number, or nested lists of them.
std::string array_text(std::span<const double> values, std::span<const std::size_t> shape);

/// What a sweep's result has beyond that of a single run.
struct SweepLayout {
    std::string id;  // equal for all shards of one sweep
    std::uint64_t total_runs = 0;
    std::uint64_t shard = 0, shards = 1;
    std::uint64_t first_run = 0, runs = 0;  // those in this file
    std::vector<KeyColumn> keys;
    std::vector<KeyColumn> seeds;  // "seed" and "noise_seed", where they differ among runs and are no keys
};

enum class Status { running, complete, interrupted, failed };
enum class RunStatus : std::uint8_t { pending, complete, failed };

const char* to_text(Status status);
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

}  // namespace nefsim::results
