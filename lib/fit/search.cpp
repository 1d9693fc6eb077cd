#include "fit/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <numeric>

namespace nefsim::fit {
namespace {

/// The strategy knows no bounds, so its coordinates are folded into them. A best value at a bound is then a smooth
/// minimum like any other.
double folded(double coordinate) { return (1 - std::cos(std::numbers::pi * coordinate)) / 2; }

constexpr double first_step = 0.2;
constexpr double neighbour_share = 0.25;  // of a key's range

}  // namespace

Search::Search(std::vector<FreeKey> free, results::FitRecord record, std::uint32_t seed)
    : free_(std::move(free)),
      record_(std::move(record)),
      strategy_(Point(free_.size(), 0.5), first_step, record_.population, seed) {
    propose();
    for (std::size_t i = 0; i < record_.losses.size(); ++i) {
        for (std::size_t key = 0; key < free_.size(); ++key) {
            const double now = free_[key].share_of(candidates_[i % record_.population][key]);
            if (std::abs(now - free_[key].share_of(record_.keys.at(key).values[i])) < 1e-6) continue;
            throw Error(Exit::bad_input,
                        "cannot resume: the candidates in the file are not those of this search\n"
                        "another release may have made them; start again with --force");
        }
        if ((i + 1) % record_.population == 0) learn_from(i / record_.population);
    }
}

void Search::propose() {
    candidates_ = strategy_.ask();
    for (Point& candidate : candidates_) {
        for (std::size_t key = 0; key < free_.size(); ++key)
            candidate[key] = free_[key].value_at(folded(candidate[key]));
    }
}

void Search::learn_from(std::size_t generation) {
    const std::size_t first = generation * record_.population;
    std::vector<std::size_t> ranking(record_.population);
    std::iota(ranking.begin(), ranking.end(), 0);
    const auto is_better = [&](std::size_t one, std::size_t other) {
        return record_.is_better(first + one, first + other);
    };
    std::ranges::stable_sort(ranking, is_better);
    // While all have been alike, only a wider look helps.
    const bool is_flat = !is_better(ranking.front(), ranking.back());
    if (is_flat && !record_.is_better(record_.best(generation + 1), first) && !record_.is_better(first, 0)) {
        strategy_.widen(0.5);
    } else {
        strategy_.tell(ranking);
    }
    propose();
}

void Search::add(const std::vector<Score>& scores) {
    for (std::size_t i = 0; i < scores.size(); ++i) {
        for (std::size_t key = 0; key < free_.size(); ++key) record_.keys[key].values.push_back(candidates_[i][key]);
        record_.losses.push_back(scores[i].loss);
        record_.loss_errors.push_back(scores[i].error);
        record_.faults.push_back(scores[i].faults);
    }
    record_.effects.clear();
    learn_from(record_.generations() - 1);
}

double Search::excess(std::size_t end, std::size_t count) const {
    std::vector<double> medians;
    for (std::size_t generation = end - count; generation < end; ++generation)
        medians.push_back(record_.median_loss(generation));
    std::ranges::sort(medians);
    return medians[count / 2] - best_loss(record_.generations());
}

bool Search::has_converged() const {
    const std::size_t now = record_.generations();
    const std::size_t window = 6 + free_.size();
    if (now <= window || std::isinf(best_loss(now))) return false;
    if (strategy_.spread() < 1e-4) return true;
    const double gain = best_loss(now - window) - best_loss(now);
    // Other noise would change the loss by more than the candidates differ, and by far more than was lately gained.
    const double error = record_.loss_errors[record_.best(now)];
    if (excess(now, 3) < error && gain < error / 8) return true;
    // The candidates come no closer to the best, which itself hardly moves. That is also so for a while in a curved
    // valley.
    if (const std::size_t longer = 2 * window; now >= (strategy_.spread() < 0.02 ? 2 : 5) * longer) {
        const double late = excess(now, longer);
        if (late >= 0.6 * excess(now - longer, longer) && best_loss(now - longer) - best_loss(now) <= late / 20)
            return true;
    }
    // A key without effect keeps the spread wide.
    return std::isfinite(excess(window, window)) && excess(now, 3) < 1e-7 * excess(window, window);
}

bool Search::is_hopeless() const {
    const std::size_t now = record_.generations();
    return now >= 100 * (free_.size() + 1) || (now >= 10 && std::isinf(best_loss(now)));
}

Point Search::best() const {
    Point values;
    for (const auto& key : record_.keys) values.push_back(key.values[record_.best()]);
    return values;
}

std::vector<Point> Search::neighbours() const {
    std::vector<Point> points;
    for (std::size_t i = 0; i < free_.size(); ++i) {
        const FreeKey& key = free_[i];
        const double reach = std::max(neighbour_share, key.is_whole ? 1 / (key.high - key.low) : 0);
        for (const double shift : {-reach, reach}) {
            double& value = points.emplace_back(best())[i];
            value = key.value_at(key.share_of(value) + shift);
        }
    }
    return points;
}

void Search::set_effects(const std::vector<Score>& of_neighbours) {
    const double best = best_loss(record_.generations());
    record_.effects.assign(free_.size(), 0);
    for (std::size_t i = 0; i < of_neighbours.size(); ++i)
        record_.effects[i / 2] = std::max(record_.effects[i / 2], std::abs(of_neighbours[i].loss - best));
}

std::vector<Problem> Search::warnings() const {
    const std::size_t best = record_.best();
    std::vector<Problem> warnings;
    if (record_.effects.empty()) return warnings;
    double noticed = std::max(0.01 * std::abs(record_.losses[best]), record_.loss_errors[best]);
    for (const double effect : record_.effects) noticed = std::max(noticed, std::isinf(effect) ? 0 : 1e-6 * effect);
    for (std::size_t i = 0; i < free_.size(); ++i) {
        const FreeKey& key = free_[i];
        const double value = record_.keys[i].values[best];
        const double share = key.share_of(value);
        if (record_.effects[i] <= noticed) {
            warnings.push_back({{},
                                fmt::format("{} hardly changes the loss, so its value {:.6g} means little\n"
                                            "moving it by a quarter of its range changes the loss by {:.3g}; give it a "
                                            "value with --set, or add a target that depends on it",
                                            key.name, value, record_.effects[i])});
        } else if (share < 0.01 || share > 0.99) {
            warnings.push_back(
                {{},
                 fmt::format("{} ends at its {} bound, {}\na better value may lie beyond it: widen the range", key.name,
                             share < 0.5 ? "lower" : "upper", share < 0.5 ? key.low : key.high)});
        }
    }
    return warnings;
}

}  // namespace nefsim::fit
