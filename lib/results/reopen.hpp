#pragma once
#include <memory>

#include "results/earlier.hpp"
#include "results/raw_file.hpp"

namespace nefsim::results {

/// The result at a destination, with its probes numbered as in a new layout.
struct Reopened {
    std::unique_ptr<RawFile> file;
    std::vector<std::uint64_t> counts;  // the rows that are kept
    /// Whether the run can go on in this very file, whose later rows then no longer count. Otherwise it is untouched,
    /// and serves only to be copied from.
    bool in_place = false;
};

/// Sets the `rows` of the layout's event probes to their room in the file. Throws Error (bad input) if the file lacks
/// rows that it had at `progress`.
Reopened reopen(const Destination& destination, Layout& layout, const Progress& progress);

}  // namespace nefsim::results
