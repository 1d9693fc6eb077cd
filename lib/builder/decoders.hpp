// Solves one ensemble for all the decoders that are asked of it.
#pragma once
#include "builder/build.hpp"
#include "model/description.hpp"
#include "numerics/jobs.hpp"

namespace nefsim::builder {

/// What a connection or a probe decodes.
struct DecoderRequest {
    const model::Member* member = nullptr;
    const model::Connection* connection = nullptr;  // null for a probe, which decodes the identity
    model::Slice slice;
    model::ObjectPtr solver;  // never null
    model::Seed seed = 0;
    /// If set, n_post x size_out: the solver is given the post neurons' currents as its targets.
    ArrayPtr post_encoders;
    std::optional<Digest> accelerated;  // as `numerics::Accelerator::offer` gives it

    /// Whether the connection's random transform must be drawn here, since it shares a stream with the solving.
    bool draws_transform() const;
    /// Equal for requests that get the same answer from one ensemble.
    Digest digest() const;
};

struct Decoders {
    ArrayPtr rows;       // size_mid x n, or with `post_encoders` n_post x n
    ArrayPtr transform;  // if the request draws it
};

struct SolvedEnsemble {
    ArrayPtr encoders;  // scaled
    ArrayPtr gain;
    ArrayPtr bias;
    std::vector<Decoders> decoders;  // one for each request
};

/// Sets `accelerated` if that is the faster way.
void choose_place(DecoderRequest& request, const model::Ensemble& ensemble, numerics::Accelerator& accelerator);

/// The values to be decoded at each of `points`.
ArrayPtr targets_at(const ArrayPtr& points, const DecoderRequest& request);

/// Activities and their factorisation are shared among requests where possible. Throws Error.
/// `only_check` samples the neurons and evaluates the functions, but gives decoders of 0.
SolvedEnsemble solve_ensemble(const model::Description& description, const model::Ensemble& ensemble,
                              const std::vector<DecoderRequest>& requests, const Options& options);

/// The time and working memory that `solve_ensemble` takes. Throws Error if that is more memory than there is.
numerics::Job estimate_solving(const model::Ensemble& ensemble, const std::vector<DecoderRequest>& requests);

}  // namespace nefsim::builder
