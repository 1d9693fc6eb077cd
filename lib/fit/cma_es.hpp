#pragma once
#include <cstdint>
#include <memory>
#include <vector>

namespace nefsim::fit {

using Point = std::vector<double>;

/// The evolution strategy with covariance matrix adaptation and negative weights. It samples with a Cholesky factor
/// instead of eigenvectors. All its draws follow from the seed and the rankings that it is told.
/// Debian 12's optimisers (pagmo's CMA-ES, NLopt) ask for one point at a time, and a sweep needs a whole generation.
class CmaEs {
public:
    /// `population` is 2 or more.
    CmaEs(const Point& start, double step, std::size_t population, std::uint32_t seed);
    ~CmaEs();

    /// The next generation.
    std::vector<Point> ask();
    /// `ranking` has the places of that generation's points, from the best to the worst.
    void tell(const std::vector<std::size_t>& ranking);
    /// Instead, if none was of any use: the next are drawn from further away.
    void widen(double most);

    /// The largest deviation of any coordinate.
    double spread() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace nefsim::fit
