#include "sweep/matching.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "results/sweep_reader.hpp"

namespace nefsim::sweep {

Matching::Matching(std::string path, const Grid& grid) : path_(std::move(path)) {
    const std::scoped_lock lock(hdf5::library_mutex);
    const results::SweepReader earlier(path_);
    id_ = earlier.sweep().id;
    std::vector<const results::KeyColumn*> columns;
    for (const results::KeyColumn& key : earlier.sweep().keys) {
        const auto is_shared = [&](const Axis& axis) {
            return axis.role != Axis::Role::candidate &&
                   std::ranges::count(axis.keys, results::short_key(key.name), results::short_key) > 0;
        };
        if (std::ranges::any_of(grid.axes(), is_shared)) {
            shared_.emplace_back(results::short_key(key.name));
            columns.push_back(&key);
        } else {
            others_.push_back(key.name);
        }
    }
    for (std::size_t slot = 0; slot < earlier.sweep().runs; ++slot) {
        std::vector<std::string> values;
        for (std::size_t i = 0; i < columns.size(); ++i)
            values.push_back(shared_[i] + '=' + canonical(columns[i]->text(slot)));
        runs_[fmt::format("{}", fmt::join(values, ", "))].push_back(earlier.sweep().first_run + slot);
    }
}

bool Matching::depends_on(const std::string& key) const { return std::ranges::count(shared_, key) > 0; }

std::uint64_t Matching::run_with(const Grid::Settings& settings) const {
    std::vector<std::string> values;
    for (const std::string& key : shared_) {
        const auto own =
            std::ranges::find(settings, key, [](const auto& setting) { return results::short_key(setting.first); });
        values.push_back(key + '=' + canonical(own->second));
    }
    const std::string text = fmt::format("{}", fmt::join(values, ", "));
    const auto found = runs_.find(text);
    if (found == runs_.end()) {
        throw Error(Exit::bad_input, fmt::format("--load-run matching finds no run of '{}' with {}\n"
                                                 "give the keys that both sweeps vary only values that it has",
                                                 path_, text.empty() ? "any values" : text));
    }
    if (found->second.size() == 1) return found->second[0];
    throw Error(Exit::bad_input,
                fmt::format("--load-run matching finds {} runs of '{}' {}\n{}", found->second.size(), path_,
                            text.empty() ? "and no key that both sweeps vary" : "with " + text,
                            others_.empty() ? "it has these values more than once"
                                            : fmt::format("it also varies {}: do so here too, with one value or more",
                                                          fmt::join(others_, ", "))));
}

}  // namespace nefsim::sweep
