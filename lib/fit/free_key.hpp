#pragma once
#include <string>

namespace nefsim::fit {

/// A number to search for.
struct FreeKey {
    std::string name;
    double low = 0, high = 1;
    bool is_logarithmic = false;
    bool is_whole = false;  // the model takes no fraction there

    /// The value at that share of the way from `low` to `high`, and back.
    double value_at(double share) const;
    double share_of(double value) const;
};

/// From KEY=LOW:HIGH[:log]. Throws Error.
FreeKey parse_free(const std::string& text);

}  // namespace nefsim::fit
