#include "plot/grouping.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <numeric>

#include "support/suggest.hpp"

namespace nefsim::plot {
namespace {

using results::KeyColumn;

std::string joined_names(const std::vector<const KeyColumn*>& keys) {
    std::string text;
    for (const KeyColumn* key : keys) text += (text.empty() ? "" : ", ") + key->name;
    return text;
}

/// {"type":"LIF","tau_rc":0.03} becomes LIF, tau_rc=0.03.
std::string without_json(std::string text) {
    if (!text.starts_with('{')) return text;
    std::erase_if(text, [](char letter) { return std::string_view("{}\"").find(letter) != std::string_view::npos; });
    for (const auto& [from, to] : {std::pair("type:", ""), {":", "="}, {",", ", "}}) boost::replace_all(text, from, to);
    return text;
}

/// For each slot a number that orders and identifies its value.
std::vector<double> ranks_of(const KeyColumn& key, std::size_t slots) {
    if (is_number(key)) return key.numbers.values;
    std::map<std::string, double> seen;
    std::vector<double> ranks(slots);
    for (std::size_t slot = 0; slot < slots; ++slot) {
        ranks[slot] = seen.emplace(key.text(slot), static_cast<double>(seen.size())).first->second;
    }
    return ranks;
}

}  // namespace

bool is_number(const KeyColumn& key) { return key.kind != KeyColumn::Kind::text && key.numbers.rank() == 1; }

bool is_seed(const KeyColumn& key) {
    return key.name == "seed" || key.name.ends_with("_seed") || key.name.ends_with(".seed");
}

Levels::Levels(std::vector<const KeyColumn*> columns, std::size_t slots)
    : title(joined_names(columns)), of_slot(slots), keys(std::move(columns)) {
    std::vector<std::vector<double>> ranks;
    for (const KeyColumn* key : keys) ranks.push_back(ranks_of(*key, slots));
    const auto comes_before = [&](std::size_t one, std::size_t other) {
        for (const std::vector<double>& rank : ranks) {
            if (const auto order = std::strong_order(rank[one], rank[other]); order != 0) return order < 0;
        }
        return false;
    };
    std::vector<std::size_t> order(slots);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, comes_before);
    for (const std::size_t slot : order) {
        if (examples.empty() || comes_before(examples.back(), slot)) examples.push_back(slot);
        of_slot[slot] = examples.size() - 1;
    }
}

std::vector<std::string> Levels::labels() const {
    std::vector<std::string> labels(size());
    for (std::size_t i = 0; i < size(); ++i) {
        for (const KeyColumn* key : keys) {
            if (key != keys[0]) labels[i] += ", ";
            labels[i] += is_number(*key) ? fmt::format("{:.6g}", key->numbers.values[examples[i]])
                                         : without_json(key->text(examples[i]));
        }
    }
    return labels;
}

Grouping::Grouping(const results::Result& result, const std::string& against) : slots_(result.outcomes().size()) {
    std::vector<std::string> names;
    std::tuple<bool, bool, std::size_t> best;
    for (const KeyColumn& key : result.sweep()->keys) {
        names.push_back(key.name);
        const std::size_t count = Levels({&key}, slots_).size();
        if (count > 1 && !is_seed(key)) conditions.push_back(&key);
        const std::tuple merit(!is_seed(key), is_number(key), count);
        if (against.empty() ? count > 1 && merit > best : key.name == against) {
            across = &key;
            best = merit;
        }
    }
    if (across == nullptr && !against.empty()) {
        throw Error(Exit::bad_input, fmt::format("the sweep '{}' has no key '{}'{}\nits keys: {}", result.path(),
                                                 against, did_you_mean(against, names), fmt::join(names, ", ")));
    }
}

Levels Grouping::colours(const KeyColumn* skipped, std::size_t most) const {
    Levels levels({}, slots_);
    for (const KeyColumn* key : conditions) {
        if (key == skipped) continue;
        std::vector<const KeyColumn*> keys = levels.keys;
        keys.push_back(key);
        if (Levels finer(std::move(keys), slots_); finer.size() <= most) levels = std::move(finer);
    }
    return levels;
}

std::string Grouping::pooled(const Levels& colours, const KeyColumn* skipped) const {
    std::vector<const KeyColumn*> keys = conditions;
    std::erase_if(keys,
                  [&](const KeyColumn* key) { return key == skipped || std::ranges::count(colours.keys, key) > 0; });
    return keys.empty() ? "" : ", over all " + joined_names(keys);
}

}  // namespace nefsim::plot
