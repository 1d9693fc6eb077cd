#pragma once
#include "fit/cma_es.hpp"
#include "fit/free_key.hpp"
#include "fit/objective.hpp"
#include "results/fit_record.hpp"

namespace nefsim::fit {

/// Proposes values within the bounds, and knows when to end. Its whole state follows from its record.
class Search {
public:
    /// Goes through the generations of `record` again. Throws Error if they are not those that it would have made.
    Search(std::vector<FreeKey> free, results::FitRecord record, std::uint32_t seed);

    const results::FitRecord& record() const { return record_; }
    /// Of the next generation.
    const std::vector<Point>& candidates() const { return candidates_; }
    void add(const std::vector<Score>& scores);

    bool has_converged() const;
    /// Whether it should end though it has not converged.
    bool is_hopeless() const;
    /// Needs a generation, as do the others below.
    Point best() const;
    /// The best with each key in turn moved down, and up.
    std::vector<Point> neighbours() const;
    void set_effects(const std::vector<Score>& of_neighbours);
    /// Of keys that end at a bound or hardly matter.
    std::vector<Problem> warnings() const;

private:
    void propose();
    void learn_from(std::size_t generation);
    double best_loss(std::size_t generations) const { return record_.losses[record_.best(generations)]; }
    /// How far a typical candidate of the `count` generations before `end` was from the best of all.
    double excess(std::size_t end, std::size_t count) const;

    std::vector<FreeKey> free_;
    results::FitRecord record_;
    CmaEs strategy_;
    std::vector<Point> candidates_;
};

}  // namespace nefsim::fit
