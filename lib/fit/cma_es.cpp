#include "fit/cma_es.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "numerics/random_stream.hpp"

namespace nefsim::fit {

using Eigen::MatrixXd, Eigen::VectorXd;

/// The usual defaults for n dimensions.
struct Rates {
    Rates(double n, Eigen::Index population) : weights(population), parents(population / 2) {
        for (Eigen::Index i = 0; i < population; ++i)
            weights[i] = std::log((static_cast<double>(population) + 1) / 2) - std::log(static_cast<double>(i) + 1);
        auto good = weights.head(parents);
        auto bad = weights.tail(population - parents);
        selected = std::pow(good.sum(), 2) / good.squaredNorm();
        const double rejected = std::pow(bad.sum(), 2) / bad.squaredNorm();
        step = (selected + 2) / (n + selected + 5);
        damping = 1 + step + 2 * std::max(0.0, std::sqrt((selected - 1) / (n + 1)) - 1);
        path = (4 + selected / n) / (n + 4 + 2 * selected / n);
        rank_one = 2 / (std::pow(n + 1.3, 2) + selected);
        rank_mu = std::min(1 - rank_one, 2 * (selected - 1.75 + 1 / selected) / (std::pow(n + 2, 2) + selected));
        normal_length = std::sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n));
        good /= good.sum();
        // The last of these keeps the covariance positive definite.
        bad *= std::min({1 + rank_one / rank_mu, 1 + 2 * rejected / (selected + 2),
                         (1 - rank_one - rank_mu) / (n * rank_mu)}) /
               -bad.sum();
    }

    VectorXd weights;  // by rank
    Eigen::Index parents;
    double selected = 0;  // the effective number of parents
    double step = 0, damping = 0, path = 0, rank_one = 0, rank_mu = 0;
    double normal_length = 0;  // the expected one of a standard normal vector
};

struct CmaEs::State {
    numerics::RandomStream stream;
    Rates rates;
    VectorXd mean;
    double step;
    MatrixXd covariance = MatrixXd::Identity(mean.size(), mean.size()), factor = covariance;
    VectorXd step_path = VectorXd::Zero(mean.size()), path = step_path;
    std::vector<VectorXd> normals, moves;  // of the latest generation
    double updates = 0;
};

CmaEs::CmaEs(const Point& start, double step, std::size_t population, std::uint32_t seed)
    : state_(new State{numerics::RandomStream(seed),
                       Rates(static_cast<double>(start.size()), static_cast<Eigen::Index>(population)),
                       Eigen::Map<const VectorXd>(start.data(), static_cast<Eigen::Index>(start.size())), step}) {}

CmaEs::~CmaEs() = default;

std::vector<Point> CmaEs::ask() {
    State& s = *state_;
    s.normals.assign(static_cast<std::size_t>(s.rates.weights.size()), s.mean);
    s.moves.clear();
    std::vector<Point> points;
    for (VectorXd& normal : s.normals) {
        for (double& value : normal) value = s.stream.normal();
        const VectorXd point = s.mean + s.step * s.moves.emplace_back(s.factor.lazyProduct(normal));
        points.emplace_back(point.begin(), point.end());
    }
    return points;
}

void CmaEs::tell(const std::vector<std::size_t>& ranking) {
    constexpr double finest = 1e-13;  // below it the points are all one, and their ranks mean nothing
    if (spread() < finest) return;
    State& s = *state_;
    const Rates& r = s.rates;
    const auto n = static_cast<double>(s.mean.size());
    VectorXd normal = VectorXd::Zero(s.mean.size());
    MatrixXd scatter = MatrixXd::Zero(s.mean.size(), s.mean.size());
    for (Eigen::Index rank = 0; rank < r.weights.size(); ++rank) {
        const std::size_t i = ranking[static_cast<std::size_t>(rank)];
        if (rank < r.parents) normal += r.weights[rank] * s.normals[i];
        const double weight = r.weights[rank] * (rank < r.parents ? 1 : n / s.normals[i].squaredNorm());
        scatter += weight * s.moves[i].lazyProduct(s.moves[i].transpose());
    }
    const VectorXd move = s.factor.lazyProduct(normal);
    s.mean += s.step * move;

    s.step_path = (1 - r.step) * s.step_path + std::sqrt(r.step * (2 - r.step) * r.selected) * normal;
    const double length = s.step_path.norm() / r.normal_length;
    const bool is_steady = length / std::sqrt(1 - std::pow(1 - r.step, 2 * ++s.updates)) < 1.4 + 2 / (n + 1);
    const double renewal = r.path * (2 - r.path);
    s.path = (1 - r.path) * s.path + (is_steady ? std::sqrt(renewal * r.selected) : 0) * move;
    const double kept = 1 - r.rank_one * (is_steady ? 1 : 1 - renewal) - r.rank_mu * r.weights.sum();
    const MatrixXd next =
        kept * s.covariance + r.rank_one * s.path.lazyProduct(s.path.transpose()) + r.rank_mu * scatter;
    if (const Eigen::LLT<MatrixXd> cholesky(next);
        cholesky.info() == Eigen::Success) {  // but for rounding, it always is
        s.covariance = next;
        s.factor = cholesky.matrixL();
    }
    s.step *= std::exp(std::min(1.0, r.step / r.damping * (length - 1)));
}

void CmaEs::widen(double most) { state_->step *= std::clamp(most / spread(), 1.0, 1.5); }

double CmaEs::spread() const { return state_->step * std::sqrt(state_->covariance.diagonal().maxCoeff()); }

}  // namespace nefsim::fit
