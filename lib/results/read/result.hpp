#pragma once
#include <optional>

#include "results/sweep_reader.hpp"

namespace nefsim::results {

struct StoredProbe {
    std::string name;
    ProbeMeaning meaning;
    Shape sample_shape;
    std::size_t stored_width = 0;  // with the NaN that pads a run of a sweep to the size of the largest
    std::uint64_t rows = 0;        // the samples of one run, or all events, that count

    bool has_events() const { return meaning.kind == ProbeKind::events; }
    std::size_t width() const { return element_count(sample_shape); }
    /// "[label]", "[2]" or "[2][0]"; empty if a sample is one value without a label.
    std::string index_text(std::size_t element) const;
};

/// Which part of a result to read.
struct Selection {
    std::vector<std::string> probes;   // empty for all
    std::optional<std::uint64_t> run;  // of a sweep, by its place in the whole sweep
};

/// The result of a run or a sweep, finished or not, as it was when it was opened. Use it from one thread.
/// Every call may throw Error (bad input).
class Result {
public:
    explicit Result(std::string path, const Selection& selection = {});

    const std::string& path() const { return path_; }
    const std::string& version() const { return header_.version; }
    /// This and the next three are those of the selected run, if there is one.
    const Layout& source() const { return header_.layout; }
    Status status() const { return header_.status; }
    std::uint64_t steps() const { return header_.steps; }
    bool stopped() const { return header_.stopped; }
    /// Those selected, in the order of the selection, or else of their names.
    const std::vector<StoredProbe>& probes() const { return probes_; }
    /// Paths below /learned, with the shapes that one run has.
    const std::vector<ArrayLayout>& learned() const { return learned_; }

    /// Null for a single run.
    const SweepLayout* sweep() const { return sweep_ ? &sweep_->sweep() : nullptr; }
    const SweepReader& sweep_reader() const { return sweep_.value(); }
    /// One for each slot. A single run has one slot.
    const std::vector<RunOutcome>& outcomes() const { return outcomes_; }
    /// The slots that are selected and whose values count. They rise.
    const std::vector<std::size_t>& slots() const { return slots_; }
    /// Whether one run was selected from a sweep, or there is no other.
    bool is_one_run() const { return is_one_run_; }
    /// Among the selected runs.
    bool is_varied(const std::string& key) const;
    double dt_of(std::size_t slot) const;
    /// The time that a run has reached.
    double end_of(std::size_t slot) const { return static_cast<double>(outcomes_[slot].steps) * dt_of(slot); }
    /// The result and the files that its model was read from.
    std::vector<std::string> files() const;
    /// Of what is selected, given the number of its samples or events.
    Shape shape_of(const StoredProbe& probe, std::uint64_t count) const;

    /// For each neuron of a probe, its place when they are sorted by tuning. Empty if the result has no such order.
    std::vector<std::size_t> tuning_ranks(const StoredProbe& probe, std::size_t slot) const;

    hid_t file() const { return file_; }
    Error damaged(const char* cause) const { return cannot("read", path_, cause); }

private:
    void read(const Selection& selection);
    const KeyColumn* key_named(const std::string& name) const;
    void select_runs(std::optional<std::uint64_t> run);
    void describe_run(std::size_t slot);
    void select_probes(const std::vector<std::string>& wanted);
    StoredProbe read_probe(const std::string& name) const;

    std::string path_;
    hdf5::Handle file_;
    std::optional<SweepReader> sweep_;
    Header header_;
    std::vector<StoredProbe> probes_;
    std::vector<ArrayLayout> learned_;
    std::vector<RunOutcome> outcomes_;
    std::vector<std::size_t> slots_;
    bool is_one_run_ = true;
    bool noise_follows_seed_ = false;  // in a sweep, unless the stored model, which has the overrides too, gives it
};

}  // namespace nefsim::results
