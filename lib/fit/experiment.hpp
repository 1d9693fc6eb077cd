#pragma once
#include "fit/cma_es.hpp"
#include "fit/fit.hpp"
#include "sweep/survey.hpp"

namespace nefsim::fit {

/// The runs that each candidate is put through.
class Experiment {
public:
    /// Reads the model and the targets, and checks the runs with each free key at both of its bounds. Throws Error.
    Experiment(const Job& job, const Cache& cache);

    const std::vector<FreeKey>& free() const { return free_; }
    const Objective& objective() const { return objective_; }
    /// The runs of one candidate, with the model's own values for the free keys.
    const sweep::Models& models() const { return *models_; }
    std::uint32_t search_seed() const { return model::derived_seed(noise_seed_, "fit"); }
    /// Without candidates.
    const results::FitRecord& record() const { return record_; }

    /// A point has a value for each free key. Empty if a signal has come.
    std::vector<Score> score(const std::vector<Point>& candidates, sweep::Crew& crew, sweep::Report& report) const;

    /// The sweep of that candidate on fresh noise.
    sweep::Job check_job(const Point& candidate) const;

private:
    void examine_free_keys(const sweep::Models& pooled);
    void read_conditions(const sweep::Models& pooled);
    void survey_bounds();
    sweep::Design design_for(const std::vector<Point>& candidates) const;

    const Job& job_;
    std::vector<FreeKey> free_;
    run::ModelRequest request_;  // for the search
    sweep::Design design_;       // of one candidate
    std::optional<sweep::Models> models_;
    sweep::Survey survey_;  // its families have the slots of one candidate
    stats::Runs pending_;
    Objective objective_;
    model::Seed noise_seed_ = 0;
    results::FitRecord record_;
};

}  // namespace nefsim::fit
