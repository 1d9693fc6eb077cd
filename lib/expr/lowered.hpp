#pragma once
#include <cstdint>
#include <memory>
#include <vector>

#include "expr/program.hpp"

namespace nefsim::expr {

struct Schedule;

/// A program as the device runs it: the form of its code, and the tables that the code reads.
struct Lowered {
    /// Equal where the generated code is equal. It covers shapes, but not the contents of the three tables.
    Digest structure;
    std::vector<double> constants;        // stored in the run's precision
    std::vector<double> exact_constants;  // always float64: those in terms of t alone
    std::vector<std::uint32_t> integers;  // index maps
    std::size_t scratch_scalars = 0;      // working memory of one call
    std::size_t scratch_doubles = 0;
    std::size_t flops = 0;
    std::size_t pack_flops = 0;      // those of them that are done in packs
    std::size_t repeated_flops = 0;  // those that each part must do, if several share the results among them
    bool is_map = false;             // a result's element needs only the same element of each variable, or its only one
    bool uses_time = false;
    std::shared_ptr<const Schedule> schedule;  // for the code generator
};

Lowered lower(const Program& program);

/// For devices without float64.
struct TimeSplit {
    ProgramPtr host;    // has no variables; its results are the largest terms of t alone. Null if there are none
    ProgramPtr device;  // has no t; its variables are the original's and then one for each result of `host`
};
TimeSplit split_time_terms(const Program& program);

}  // namespace nefsim::expr
