// Reads back a result that a run is to continue.
#pragma once
#include <map>

#include "results/header.hpp"
#include "results/skeleton.hpp"

namespace nefsim::results {

/// How far a result had come when it was last made safe on the disk.
struct Progress {
    std::uint64_t steps = 0;
    Rows rows;
};

struct Earlier : Header {
    struct Probe {
        std::uint64_t rows = 0;  // with those that are not yet written
        std::uint64_t row_bytes = 0;
        Offsets::Probe place;  // zeros if its values do not lie in one piece
    };

    std::map<std::string, Probe> probes;          // by `link_name`
    std::map<std::string, std::uint64_t> arrays;  // the places of all others, by path
};

/// All of these throw Error (bad input) if `path` is no result of a single run, or is damaged.
Earlier read_earlier(const std::string& path);

/// The first `rows` samples of a probe, one after another.
std::vector<double> read_first_rows(const std::string& path, const std::string& probe, std::uint64_t rows);

/// All that `Layout::build` had.
std::vector<BuiltArray> read_build(const std::string& path);

inline Error cannot_resume(const std::string& path, const std::string& cause) { return cannot("resume", path, cause); }
/// For a result that has fewer rows of a probe than its checkpoint says.
Error lost_rows(const std::string& path, const std::string& probe);

}  // namespace nefsim::results
