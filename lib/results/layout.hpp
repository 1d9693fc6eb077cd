#pragma once
#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "support/array.hpp"
#include "support/precision.hpp"
#include "support/provenance.hpp"

namespace nefsim::results {

enum class Status { running, complete, interrupted, failed };
enum class ProbeKind { samples, metric, metric_in_parts, events };

const char* to_text(Status status);
const char* to_text(ProbeKind kind);

/// What a reader needs to label a probe's values.
struct ProbeMeaning {
    ProbeKind kind = ProbeKind::samples;
    std::string quantity;               // "decoded value"; may be empty, like the unit
    std::string unit;                   // "Hz"
    std::uint64_t spiking_neurons = 0;  // their number, if the probe holds unfiltered spikes
    double spike_area = 1;              // of such a spike: its height times dt
    double start = 0, end = INFINITY;   // the window, in seconds
};

struct ProbeLayout {
    std::string name;        // in full: "net.probe"
    Shape sample_shape;      // {size} for a vector, {rows, columns} for weights
    std::uint64_t rows = 0;  // samples of a run that goes to its end; may be 0
    bool events = false;     // spikes as (t, neuron); the two fields above are then unused
};

/// Names a matrix under /learned.
struct LearnedName {
    enum class Kind { connection, ensemble };
    Kind kind = Kind::connection;
    std::string name;  // as the model spells it: "net.channel", "a[0:2]->b.neurons#2"
};

struct LearnedLayout {
    LearnedName name;
    Shape shape;
};

/// Stored as /build/ensembles/MEMBER/FIELD or /build/connections/MEMBER/FIELD.
struct BuiltArray {
    LearnedName member;
    std::string field;  // "encoders", "weights" and so on
    ArrayPtr value;
};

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
    std::vector<BuiltArray> build;  // empty without --save-build

    std::vector<ProbeLayout> probes;
    std::map<std::string, ProbeMeaning> meanings;  // by the probe's name
    std::vector<LearnedLayout> learned;

    std::string options;  // those of the command that a resumed run must repeat

    /// A plain one for a probe that has none.
    ProbeMeaning meaning_of(const std::string& probe) const;
};

}  // namespace nefsim::results
