// The file FILE.ckpt: all that the runs of a result need to go on, on any device and in any later release.
#pragma once
#include <map>
#include <string>

#include "plan/snapshot.hpp"

namespace nefsim::checkpoint {

/// A reduction's sample so far, over a part that is not complete.
struct OpenSample {
    std::uint64_t step = 0;  // the last that went into it
    std::vector<double> values;
};

/// A simulation between two steps.
struct Position {
    plan::Snapshot snapshot;
    std::map<std::string, OpenSample> open_samples;  // by probe
    bool stopped = false;                            // by the model's `stop`
};

/// What makes two runs or sweeps the same but for their lengths.
struct Source {
    std::string model;                // JSON text
    std::vector<std::string> inputs;  // the hashes of the other files that it names
    std::string options;              // those that change what is computed or stored
    std::string sweep;                // a sweep has only this: a digest of all these and of its values, and its shard
};

/// Copies share the large parts.
struct Run {
    std::size_t slot = 0;                    // its place in the result
    std::shared_ptr<const ir::Graph> graph;  // after the passes, with the weights that it has learned
    std::shared_ptr<const Position> position;
    std::map<std::string, std::uint64_t> rows;  // those of each probe that the result held
};

struct Checkpoint {
    Source source;
    std::uint64_t neurons = 0;  // of a single run
    std::string kept_for;       // the sweep's result that another duration may extend, if any
    std::vector<Run> runs;      // a single run is a list of one
};

std::string path_beside(const std::string& result);

/// Replaces `path` in one step, once the new content is on the disk. Hold the result's lock. Throws Error (cannot
/// write), and the earlier checkpoint then stays.
void write(const std::string& path, const Checkpoint& checkpoint);

/// Throws Error (bad input) if it is damaged or from a later release.
Checkpoint read(const std::string& path);

/// Also removes what a killed `write` has left.
void remove(const std::string& path);

}  // namespace nefsim::checkpoint
