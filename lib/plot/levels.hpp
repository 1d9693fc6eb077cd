#pragma once
#include "plot/panel.hpp"
#include "stats/conditions.hpp"

namespace nefsim::plot {

/// The distinct values that some keys take together. Numbers rise; others come as they were given.
struct Levels {
    Levels(stats::Keys keys, std::size_t runs);

    stats::Keys keys;
    std::vector<std::uint32_t> of_run;
    std::vector<std::uint32_t> examples;  // a run for each level

    std::size_t size() const { return examples.size(); }
    std::string title() const;
    std::vector<std::string> labels() const;
};

std::string joined_names(const stats::Keys& keys);

/// A colour for each of some levels and, within it, each of some things that are named.
struct Colouring {
    Levels levels;
    std::vector<std::string> names;  // one, which is not shown, or several

    std::size_t size() const { return levels.size() * names.size(); }
    std::size_t series_of(std::size_t run, std::size_t name) const { return levels.of_run[run] * names.size() + name; }
    Colour colour(std::size_t series) const;
    /// As `Series::shift`.
    double shift(std::size_t series) const { return static_cast<double>(series) - static_cast<double>(size() - 1) / 2; }
    void add_legend(Panel& panel) const;
};

}  // namespace nefsim::plot
