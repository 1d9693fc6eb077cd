// How the keys of a sweep are spread over an axis and colours.
#pragma once
#include "plot/panel.hpp"
#include "results/read/result.hpp"

namespace nefsim::plot {

/// The distinct values that some keys take together.
struct Levels {
    std::string title;
    std::vector<std::size_t> of_slot;
    std::vector<std::size_t> examples;  // a slot for each level. Numbers rise; others come as they were given
    std::vector<const results::KeyColumn*> keys;

    Levels(std::vector<const results::KeyColumn*> keys, std::size_t slots);
    std::size_t size() const { return examples.size(); }
    std::vector<std::string> labels() const;
};

/// Seeds only repeat an experiment, so runs that differ in nothing else are pooled.
struct Grouping {
    /// `against` names the key for the x axis. Without it, that is the one with the most values, and a seed only if
    /// nothing else varies. Throws Error if there is no such key.
    Grouping(const results::Result& result, const std::string& against);

    std::vector<const results::KeyColumn*> conditions;  // the keys that vary and are no seeds
    const results::KeyColumn* across = nullptr;         // null if no key varies

    /// Those of the conditions but `skipped` that fit into `most` colours.
    Levels colours(const results::KeyColumn* skipped, std::size_t most) const;
    /// Names the conditions that are in neither: ", over all tau".
    std::string pooled(const Levels& colours, const results::KeyColumn* skipped) const;

private:
    std::size_t slots_;
};

bool is_number(const results::KeyColumn& key);
bool is_seed(const results::KeyColumn& key);

}  // namespace nefsim::plot
