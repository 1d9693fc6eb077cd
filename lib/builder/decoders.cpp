#include "builder/decoders.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "builder/errors.hpp"
#include "builder/matrices.hpp"
#include "builder/tuning.hpp"
#include "expr/program.hpp"
#include "model/decoding.hpp"
#include "numerics/linear_algebra.hpp"
#include "support/memory.hpp"
#include "types/distributions.hpp"
#include "types/solvers.hpp"

namespace nefsim::builder {
namespace {

using numerics::RandomStream;

bool has_own_points(const DecoderRequest& request) { return request.connection && request.connection->eval_points; }

std::size_t count_points(const DecoderRequest& request, const model::Ensemble& ensemble) {
    return count_eval_points(ensemble,
                             has_own_points(request) ? request.connection->eval_points : ensemble.eval_points);
}

bool draws_points(const DecoderRequest& request) {
    return request.connection && request.connection->eval_points.distribution;
}

bool draws(const DecoderRequest& request) { return draws_points(request) || types::solver_draws(*request.solver); }

const expr::Program* function_of(const DecoderRequest& request) {
    const expr::Program* function = request.connection ? request.connection->function.get() : nullptr;
    return function && !function->is_identity() ? function : nullptr;
}

/// All zero for the ensemble's own points.
Digest points_digest(const DecoderRequest& request) {
    Digest digest;
    if (!has_own_points(request)) return digest;
    add_values(digest, request.connection->eval_points);
    digest.add(request.connection->scale_eval_points);
    return draws_points(request) ? digest.add(request.seed) : digest;
}

bool all_zero(const Array& array) {
    return std::ranges::all_of(array.values, [](double value) { return value == 0; });
}

void require_finite(const Array& targets, const Array& points) {
    const auto bad = std::ranges::find_if(targets.values, [](double value) { return !std::isfinite(value); });
    if (bad == targets.values.end()) return;
    const std::size_t row = static_cast<std::size_t>(bad - targets.values.begin()) / targets.columns();
    constexpr std::size_t most_shown = 8;
    const std::span shown(&points.values[row * points.columns()], std::min(points.columns(), most_shown));
    throw Error(Exit::bad_input, fmt::format("its function gives {} at x = [{:.4g}{}]\n"
                                             "decoders are fitted to the function's values at all evaluation points\n"
                                             "make it finite there, or give eval_points that lie where it is",
                                             std::isnan(*bad) ? "NaN" : "infinity", fmt::join(shown, ", "),
                                             points.columns() > most_shown ? ", ..." : ""));
}

Array first_row(const Array& points) {
    const std::span row(points.values.data(), points.columns());
    return {{1, row.size()}, {row.begin(), row.end()}};
}

/// Keeps the last activities and the last factorisation, so it serves requests best that are sorted by those.
class Solving {
public:
    Solving(const model::Ensemble& ensemble, SampledEnsemble& sampled, const Options& options)
        : ensemble_(ensemble),
          sampled_(sampled),
          options_(options),
          ensemble_points_(share(std::move(sampled.eval_points))) {}

    Decoders solve(const DecoderRequest& request) {
        RandomStream stream(request.seed);
        use_points(request, stream);
        Decoders solved;
        const auto draw_transform = [&] {
            if (!request.draws_transform()) return;
            const model::Connection& connection = *request.connection;
            solved.transform = share(types::sample(*connection.transform.values.distribution, connection.size_out,
                                                   connection.size_mid, stream));
        };
        ArrayPtr targets = targets_at(points_, request);
        if (request.post_encoders) {
            draw_transform();
            const ArrayPtr& transform =
                solved.transform ? solved.transform : request.connection->transform.values.array;
            const Array mix = numerics::multiply(*request.post_encoders, *as_matrix(transform, targets->columns()));
            targets = share(numerics::multiply(*targets, mix, numerics::Transpose::no, numerics::Transpose::yes));
        }
        solved.rows = share(decode(request, *targets, stream));
        if (!request.post_encoders) draw_transform();
        return solved;
    }

private:
    void use_points(const DecoderRequest& request, RandomStream& stream) {
        ArrayPtr points =
            has_own_points(request) ? share(own_eval_points(*request.connection, ensemble_, stream)) : ensemble_points_;
        const Digest key = points_digest(request);
        if (points_ && key == points_key_) return;
        decoding_.reset();
        activities_.reset();
        points_ = std::move(points);
        points_key_ = key;
    }

    Error silence() const {
        return {Exit::bad_input,
                fmt::format("no neuron of the ensemble {} fires at any evaluation point\n"
                            "nothing can be decoded from silence\n"
                            "check its intercepts or its gain and bias, its radius and the eval_points",
                            ensemble_.name)};
    }

    const ArrayPtr& activities() {
        if (!activities_) activities_ = share(activities_at(*points_, ensemble_, sampled_));
        if (all_zero(*activities_)) throw silence();
        return activities_;
    }

    Array decode(const DecoderRequest& request, const Array& targets, RandomStream& stream) {
        const types::Object& solver = *request.solver;
        const bool shareable = !types::solver_draws(solver);
        // Learning usually starts from the function 0, which needs no factorisation.
        if (options_.only_check || (shareable && all_zero(targets))) {
            // The first point nearly always shows that some neuron fires.
            if (all_zero(activities_at(first_row(*points_), ensemble_, sampled_))) activities();
            return Array::filled({targets.columns(), ensemble_.n_neurons});
        }
        const Digest key = types::solver_digest(solver);
        if (!decoding_ || !shareable || key != solver_key_) {
            decoding_.reset();
            decoding_ = request.accelerated ? types::make_decoding(solver, activity_rows(*points_, ensemble_, sampled_),
                                                                   *options_.accelerator)
                                            : types::make_decoding(solver, activities(), stream);
            if (!decoding_) throw silence();
            solver_key_ = key;
        }
        return decoding_->solve(targets);
    }

    const model::Ensemble& ensemble_;
    const SampledEnsemble& sampled_;
    const Options& options_;
    ArrayPtr ensemble_points_;
    ArrayPtr points_;
    ArrayPtr activities_;
    Digest points_key_;
    std::unique_ptr<types::Decoding> decoding_;
    Digest solver_key_;
};

std::vector<std::size_t> sharing_order(const std::vector<DecoderRequest>& requests) {
    std::vector<std::tuple<Digest, Digest, std::size_t>> keys;
    for (const DecoderRequest& request : requests) {
        keys.emplace_back(points_digest(request), types::solver_digest(*request.solver), keys.size());
    }
    std::ranges::sort(keys);
    std::vector<std::size_t> order;
    for (const auto& key : keys) order.push_back(std::get<2>(key));
    return order;
}

}  // namespace

bool DecoderRequest::draws_transform() const {
    return connection && connection->transform.values.distribution && (post_encoders || draws(*this));
}

Digest DecoderRequest::digest() const {
    Digest digest = points_digest(*this).add(types::solver_digest(*solver));
    if (connection && connection->targets) {
        digest.add("table").add(*connection->targets);
    } else {
        std::vector<std::size_t> indices(slice.count);
        for (std::size_t i = 0; i < slice.count; ++i) indices[i] = slice[i];
        const expr::Program* function = function_of(*this);
        digest.add_all(indices).add(function ? function->digest() : Digest{});
    }
    if (accelerated) digest.add(*accelerated);
    if (draws(*this) || draws_transform()) digest.add(seed);
    if (post_encoders || draws_transform()) {
        add_values(digest, connection->transform.values);
        digest.add(connection->size_out);
    }
    return post_encoders ? digest.add(*post_encoders) : digest;
}

void choose_place(DecoderRequest& request, const model::Ensemble& ensemble, numerics::Accelerator& accelerator) {
    if (types::can_be_accelerated(*request.solver))
        request.accelerated = accelerator.offer(count_points(request, ensemble), ensemble.n_neurons);
}

ArrayPtr targets_at(const ArrayPtr& points, const DecoderRequest& request) {
    if (request.connection && request.connection->targets) return request.connection->targets;
    ArrayPtr sliced = select_columns(points, request.slice);
    const expr::Program* function = function_of(request);
    if (!function) return sliced;
    Array targets = function->evaluate_rows(*sliced);
    require_finite(targets, *sliced);
    return share(std::move(targets));
}

SolvedEnsemble solve_ensemble(const model::Description& description, const model::Ensemble& ensemble,
                              const std::vector<DecoderRequest>& requests, const Options& options) {
    SampledEnsemble sampled = sample_ensemble(ensemble);
    SolvedEnsemble solved;
    solved.decoders.resize(requests.size());
    Solving solving(ensemble, sampled, options);
    for (const std::size_t index : sharing_order(requests)) {
        const DecoderRequest& request = requests[index];
        try {
            solved.decoders[index] = solving.solve(request);
        } catch (const Error& error) {
            const std::string who =
                request.connection ? description.describe(*request.connection) : "the probe " + request.member->name;
            throw blamed(error, who + " cannot be decoded: ", request.member->where);
        }
    }
    solved.encoders = share(scale_encoders(ensemble, sampled));
    solved.gain = share(Array::vector(std::move(sampled.gain)));
    solved.bias = share(Array::vector(std::move(sampled.bias)));
    return solved;
}

numerics::Job estimate_solving(const model::Ensemble& ensemble, const std::vector<DecoderRequest>& requests) {
    const auto n = static_cast<double>(ensemble.n_neurons);
    const auto d = static_cast<double>(ensemble.dimensions);
    const double drawn = (static_cast<double>(count_eval_points(ensemble, ensemble.eval_points)) + 2 * n) * d;
    double m = 0;
    for (const DecoderRequest& request : requests)
        m = std::max(m, static_cast<double>(count_points(request, ensemble)));
    const auto accelerated = static_cast<std::size_t>(
        std::ranges::count_if(requests, [](const DecoderRequest& request) { return request.accelerated.has_value(); }));
    const double side = std::min(m, n);
    constexpr double flops_per_value = 200;  // for a draw or a rate
    constexpr double least_divisible_flops = 5e8;
    const double solving_flops = m * n * (side + flops_per_value);
    const double matrices = accelerated < requests.size() ? m * n + side * side : 0;
    const numerics::Job job{.cost = solving_flops + drawn * flops_per_value,
                            .bytes = sizeof(double) * (drawn + 4 * n + m * d + matrices),
                            .divisible = solving_flops > least_divisible_flops,
                            .uses_accelerator = accelerated > 0};
    require_memory(
        job.bytes, ensemble.where,
        [&] { return (requests.empty() ? "sampling the ensemble " : "decoding the ensemble ") + ensemble.name; },
        "use fewer neurons or a lower n_eval_points, or split it up as an EnsembleArray");
    return job;
}

}  // namespace nefsim::builder
