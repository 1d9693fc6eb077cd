#pragma once
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "results/runs.hpp"
#include "support/precision.hpp"

namespace nefsim::results {

/// A factor: 3 x 0.001 and 6 x 0.0005 are one time, though their last bits differ.
inline constexpr double same_time = 1 + 1e-14;

enum class ProbeKind { samples, metric, metric_in_parts, events };

const char* to_text(ProbeKind kind);

/// What a reader needs to label a probe's values.
struct ProbeMeaning {
    ProbeKind kind = ProbeKind::samples;
    std::string quantity;               // "decoded value"; may be empty, like the unit
    std::string unit;                   // "Hz"
    std::uint64_t spiking_neurons = 0;  // their number, if the probe holds unfiltered spikes
    double spike_area = 1;              // of such a spike: its height times dt
    double start = 0, end = INFINITY;   // the window, in seconds
    std::vector<std::string> labels;    // a name for each value of a sample, or neuron of events; or none
};

struct ProbeLayout {
    std::string name;  // in full: "net.probe"
    ProbeKind kind = ProbeKind::samples;
    Shape sample_shape;         // {size} for a vector, {rows, columns} for weights; empty for events
    std::uint64_t rows = 0;     // samples of a run that goes to its end, or the room for events; may be 0
    std::vector<double> times;  // only in a sweep: one for each row, at which some run samples, rising

    bool has_events() const { return kind == ProbeKind::events; }
    /// The row for one of `times`.
    std::size_t row_of(double time) const;
};

/// An array that each run has, and that is written once the file exists.
struct ArrayLayout {
    std::string path;
    Shape shape;

    bool is_learned() const { return path.starts_with("learned/"); }
};

/// An array of a single run that is known before the first step.
struct BuiltArray {
    std::string path;
    ArrayPtr value;
};

struct FitRecord;

/// Everything that is known about a result before the first step.
struct Layout {
    std::uint64_t steps = 0;  // planned
    double dt = 0.001;
    std::int64_t seed = 0;
    std::int64_t noise_seed = 0;
    std::string device;
    Precision precision = Precision::float32;
    std::string command;

    std::string model;  // JSON text, with overrides applied
    std::vector<Parameter> parameters;
    std::vector<InputFile> inputs;
    std::vector<BuiltArray> build;

    std::optional<SweepLayout> sweep;
    std::shared_ptr<const FitRecord> fit;          // only for writing
    std::vector<ProbeLayout> probes;               // ordered by name
    std::map<std::string, ProbeMeaning> meanings;  // by the probe's name
    std::vector<ArrayLayout> arrays;               // ordered by path

    std::string options;  // those of the command that a resumed run must repeat

    /// A plain one for a probe that has none.
    ProbeMeaning meaning_of(const std::string& probe) const;

    /// Makes room for what a run of a sweep has. Throws Error if that cannot share a dataset with what is there.
    void cover(const ProbeLayout& probe);
    void cover(const ArrayLayout& array);
    /// A value that the runs name differently is labelled with its index.
    void cover_labels(const std::string& probe, const std::vector<std::string>& labels);

    /// Places in `probes` and `arrays`.
    std::size_t probe_named(const std::string& name) const;
    std::size_t array_at(const std::string& path) const;

    std::uint64_t runs() const { return sweep ? sweep->runs : 1; }
    std::uint64_t first_run() const { return sweep ? sweep->first_run : 0; }
    /// Whether rows are added at the end, each with its time. A sweep's samples have fixed places instead.
    bool is_log(const ProbeLayout& probe) const { return !sweep || probe.has_events(); }
    Precision precision_of(const ArrayLayout& array) const;
    /// Of one row of "data" or one entry of "neuron".
    std::uint64_t row_bytes(const ProbeLayout& probe) const;
    std::uint64_t run_bytes(const ArrayLayout& array) const;
};

/// The rows or events that an unfinished run has so far, by probe.
using Rows = std::map<std::string, std::uint64_t>;

/// Adds those of `more` that are new, and keeps all but the first, which is the model, ordered by name.
void add_inputs(std::vector<InputFile>& inputs, const std::vector<InputFile>& more);

}  // namespace nefsim::results
