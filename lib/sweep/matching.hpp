// --load-run matching: which run of an earlier sweep each run starts from.
#pragma once
#include <unordered_map>

#include "sweep/grid.hpp"

namespace nefsim::sweep {

class Matching {
public:
    /// Throws Error unless `path` is the result of a sweep.
    Matching(std::string path, const Grid& grid);

    bool depends_on(const std::string& key) const;
    /// The place in its whole sweep of the run that has these values. Throws Error if there is none, or several.
    std::uint64_t run_with(const Grid::Settings& settings) const;
    /// Of the earlier sweep.
    const std::string& id() const { return id_; }

private:
    std::string path_, id_;
    std::vector<std::string> shared_, others_;                          // its keys
    std::unordered_map<std::string, std::vector<std::uint64_t>> runs_;  // by their values of the shared keys
};

}  // namespace nefsim::sweep
