#include "plot/levels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "plot/colours.hpp"

namespace nefsim::plot {
namespace {

/// {"type":"LIF","tau_rc":0.03} becomes LIF, tau_rc=0.03.
std::string without_json(std::string text) {
    if (!text.starts_with('{')) return text;
    std::erase_if(text, [](char letter) { return std::string_view("{}\"").find(letter) != std::string_view::npos; });
    for (const auto& [from, to] : {std::pair("type:", ""), {":", "="}, {",", ", "}}) boost::replace_all(text, from, to);
    return text;
}

}  // namespace

std::string joined_names(const stats::Keys& keys) {
    std::string text;
    for (const results::KeyColumn* key : keys) text += (text.empty() ? "" : ", ") + key->name;
    return text;
}

Levels::Levels(stats::Keys columns, std::size_t runs) : keys(std::move(columns)) {
    const stats::Groups groups(keys, runs);
    examples = groups.first_runs;
    for (auto key = keys.rbegin(); key != keys.rend(); ++key) {
        if (stats::is_number(**key)) {
            std::ranges::stable_sort(examples, {}, [&](std::uint32_t run) { return (*key)->numbers.values[run]; });
        } else {
            const stats::Groups own({*key}, runs);
            std::ranges::stable_sort(examples, {}, [&](std::uint32_t run) { return own.of_run[run]; });
        }
    }
    std::vector<std::uint32_t> level_of_group(size());
    for (std::uint32_t level = 0; level < size(); ++level) level_of_group[groups.of_run[examples[level]]] = level;
    for (const std::uint32_t group : groups.of_run) of_run.push_back(level_of_group[group]);
}

std::string Levels::title() const { return joined_names(keys); }

std::vector<std::string> Levels::labels() const {
    std::vector<std::string> labels(size());
    for (std::size_t i = 0; i < size(); ++i) {
        for (const results::KeyColumn* key : keys) {
            if (key != keys[0]) labels[i] += ", ";
            labels[i] += stats::is_number(*key) ? fmt::format("{:.6g}", key->numbers.values[examples[i]])
                                                : without_json(key->text(examples[i]));
        }
    }
    return labels;
}

Colour Colouring::colour(std::size_t series) const {
    const bool rises = names.size() == 1 && levels.keys.size() == 1 && stats::is_number(*levels.keys[0]) && size() > 3;
    return rises ? rising_colour(series, size()) : series_colour(series);
}

void Colouring::add_legend(Panel& panel) const {
    if (size() == 1) return;
    panel.legend_title = levels.title();
    for (const std::string& level : levels.labels()) {
        for (const std::string& name : names) {
            const std::string label = names.size() == 1 ? level
                                      : level.empty()   ? name
                                                        : fmt::format("{} ({})", level, name);
            panel.legend.push_back({label, colour(panel.legend.size())});
        }
    }
}

}  // namespace nefsim::plot
