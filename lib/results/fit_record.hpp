// The group /fit of a result: what was asked for, and how the search went.
#pragma once
#include <optional>

#include "support/hdf5.hpp"

namespace nefsim::results {

struct FitRecord {
    struct Key {
        std::string name;
        double low = 0, high = 0;
        std::vector<double> values;  // one for each candidate
    };

    std::string id;      // of all that decides the search, but for its length
    std::string target;  // the table's text
    std::string minimize, where;
    std::uint64_t population = 0;
    std::vector<Key> keys;

    // For each candidate, one generation after another
    std::vector<double> losses;       // infinite for one that ranks last
    std::vector<double> loss_errors;  // about how far other noise would move the loss
    std::vector<double> faults;       // its failed runs, and its targets without a value

    /// Once the search has ended, for each key: how much the loss changes if it alone moves away from the best.
    std::vector<double> effects;

    std::size_t generations() const { return losses.size() / population; }
    /// Whether `one` ranks before `other`.
    bool is_better(std::size_t one, std::size_t other) const {
        return std::pair(losses[one], faults[one]) < std::pair(losses[other], faults[other]);
    }
    /// Among the first `generations`, which must be 1 or more.
    std::size_t best(std::size_t generations) const;
    std::size_t best() const { return best(generations()); }
    /// Of the finite losses of one generation; infinite if there are none.
    double median_loss(std::size_t generation) const;
    /// An upper bound on its size in the file.
    std::size_t bytes() const;
};

/// Both may throw hdf5::Failure.
void write_fit(hid_t file, const FitRecord& fit);
std::optional<FitRecord> read_fit(hid_t file);

}  // namespace nefsim::results
