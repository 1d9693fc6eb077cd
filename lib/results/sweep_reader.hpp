#pragma once
#include "results/writer.hpp"

namespace nefsim::results {

/// A sweep's result or shard, finished or not. Use it from one thread. Every call may throw Error (bad input).
class SweepReader {
public:
    explicit SweepReader(const std::string& path) : SweepReader(path, hdf5::open_file(path)) {}
    SweepReader(std::string path, hdf5::Handle file);

    const std::string& path() const { return path_; }
    const Layout& layout() const { return layout_; }
    const SweepLayout& sweep() const { return *layout_.sweep; }
    const std::vector<RunOutcome>& outcomes() const { return outcomes_; }
    /// Whether the sweep went to its end, with or without failed runs.
    bool is_finished() const { return is_finished_; }

    /// All values of a probe for `count` runs from the slot `first` on.
    std::vector<double> values(std::size_t probe, std::size_t first, std::size_t count) const;

    /// Gives `writer`, whose layout covers this one, the runs that have ended. Those `under_way`, by slot, are instead
    /// left pending, with their build and exactly these rows.
    void copy_runs(Writer& writer, const std::map<std::size_t, Rows>& under_way = {}) const;

private:
    class Copier;

    void read_runs(SweepLayout& sweep);
    void read_keys(SweepLayout& sweep);
    void read_probes();
    void read_arrays(const std::string& group);
    hdf5::Handle probe_dataset(std::size_t probe, const char* name) const;
    bool has_ended(std::size_t slot) const { return outcomes_[slot].status != RunStatus::pending; }

    std::string path_;
    hdf5::Handle file_;
    Layout layout_;
    std::vector<RunOutcome> outcomes_;
    bool is_finished_ = false;
};

}  // namespace nefsim::results
