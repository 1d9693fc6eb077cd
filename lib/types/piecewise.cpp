#include <lapacke.h>

#include <algorithm>
#include <boost/iterator/counting_iterator.hpp>
#include <cmath>

#include "numerics/linear_algebra.hpp"
#include "types/processes.hpp"

namespace nefsim::types {
namespace {

constexpr std::uint64_t never = std::uint64_t{1} << 53;

/// The first step whose time passes a test that stays true from then on. The times are those of the run, so a knot on
/// the grid of steps falls on the same side as in Nengo.
std::uint64_t first_step_where(double dt, auto test) {
    using Step = boost::counting_iterator<std::int64_t>;
    return *std::partition_point(Step(0), Step(never),
                                 [&](auto step) { return !test(static_cast<double>(step) * dt); });
}

/// Collects pieces in the order of time, starting from one that is 0.
class Pieces {
public:
    Pieces(std::size_t degree, std::size_t size) : terms_(degree + 1), size_(size) { start(0); }

    /// The zeroed coefficients of a new piece. It replaces one that started in the same step, and so was never seen.
    double* start(std::uint64_t step) {
        if (steps_.empty() || steps_.back() < step) steps_.push_back(step);
        coefficients_.resize((steps_.size() - 1) * terms_ * size_);
        coefficients_.resize(steps_.size() * terms_ * size_);
        return &coefficients_[coefficients_.size() - terms_ * size_];
    }

    ir::Piecewise finish() {
        ArrayPtr coefficients = share({{steps_.size(), terms_, size_}, std::move(coefficients_)});
        return {std::move(steps_), std::move(coefficients)};
    }

private:
    std::size_t terms_;
    std::size_t size_;
    std::vector<std::uint64_t> steps_;
    std::vector<double> coefficients_;
};

double midpoint_after(const Array& data, std::size_t row) { return data(row, 0) / 2 + data(row + 1, 0) / 2; }

/// The spline of degree 1, 2 or 3 through the rows of a Piecewise's data, as a sum of B-splines.
class Spline {
public:
    Spline(const Object& piecewise, std::size_t degree) : data_(*piecewise.array("data")), degree_(degree) {
        const std::size_t count = data_.rows();
        breaks_.assign(degree + 1, data_(0, 0));
        for (std::size_t i = 0; i + degree + 1 < count; ++i) {
            breaks_.push_back(degree == 2 ? midpoint_after(data_, i + 1) : data_(i + (degree + 1) / 2, 0));
        }
        breaks_.insert(breaks_.end(), degree + 1, data_(count - 1, 0));
        if (!fit()) throw Error(piecewise.where, "Piecewise has times too close together to interpolate between");
    }

    /// Adds each polynomial that some step up to `end` sees.
    void add_to(Pieces& pieces, std::uint64_t end, double dt) const {
        const std::size_t size = data_.columns() - 1;
        for (std::size_t interval = degree_; interval < data_.rows(); ++interval) {
            const std::uint64_t step = first_step_where(dt, [&](double t) { return t >= breaks_[interval]; });
            if (step >= end) return;
            double* coefficients = pieces.start(step);
            const Basis basis = basis_at(interval, static_cast<double>(step) * dt);
            for (std::size_t i = 0; i < (degree_ + 1) * size; ++i) {
                for (std::size_t b = 0; b <= degree_; ++b) {
                    coefficients[i] += basis[b][i / size] * weights_(i % size, interval - degree_ + b);
                }
            }
        }
    }

private:
    using Polynomial = std::array<double, 4>;  // the constant first
    using Basis = std::array<Polynomial, 4>;

    /// The B-splines that are not 0 in an interval, in powers of the time since `origin`: Cox and de Boor's recurrence.
    Basis basis_at(std::size_t interval, double origin) const {
        Basis basis{{{1}}};
        for (std::size_t degree = 1; degree <= degree_; ++degree) {
            Basis raised{};
            for (std::size_t b = 0; b < degree; ++b) {
                const double left = breaks_[interval + 1 + b - degree];
                const double right = breaks_[interval + 1 + b];
                for (std::size_t power = 0; power < degree; ++power) {
                    const double share = basis[b][power] / (right - left);
                    raised[b][power] += share * (right - origin);
                    raised[b][power + 1] -= share;
                    raised[b + 1][power] += share * (origin - left);
                    raised[b + 1][power + 1] += share;
                }
            }
            basis = raised;
        }
        return basis;
    }

    /// Solves the banded equations that make the spline pass through the data.
    bool fit() {
        const std::size_t count = data_.rows();
        const std::size_t size = data_.columns() - 1;
        Array bands = Array::filled({count, 3 * degree_ + 1});
        weights_ = Array::filled({size, count});
        std::size_t interval = degree_;
        for (std::size_t row = 0; row < count; ++row) {
            while (interval + 1 < count && breaks_[interval + 1] <= data_(row, 0)) ++interval;
            const Basis basis = basis_at(interval, data_(row, 0));
            for (std::size_t b = 0; b <= degree_; ++b) {
                const std::size_t column = interval - degree_ + b;
                bands(column, 2 * degree_ + row - column) = basis[b][0];
            }
            for (std::size_t i = 0; i < size; ++i) weights_(i, row) = data_(row, i + 1);
        }
        const auto n = static_cast<lapack_int>(count);
        const auto width = static_cast<lapack_int>(degree_);
        std::vector<lapack_int> pivots(count);
        const numerics::SerialBlas serial;
        return LAPACKE_dgbsv_work(LAPACK_COL_MAJOR, n, width, width, static_cast<lapack_int>(size), bands.values.data(),
                                  3 * width + 1, pivots.data(), weights_.values.data(), n) == 0;
    }

    const Array& data_;
    std::size_t degree_;
    std::vector<double> breaks_;
    Array weights_;  // size x B-splines
};

std::size_t degree_of(const std::string& interpolation, std::size_t knots) {
    if (interpolation == "zero" || interpolation == "nearest" || knots == 1) return 0;
    return interpolation == "cubic" ? 3 : interpolation == "quadratic" ? 2 : 1;
}

/// The first step that shows this row's value, where values are held.
std::uint64_t first_step_of(const Array& data, std::size_t row, bool nearest, double dt) {
    return first_step_where(dt, [&](double t) {
        if (!nearest) return data(row, 0) < t + dt / 2;
        return row == 0 ? t >= data(0, 0) : t > midpoint_after(data, row - 1);
    });
}

}  // namespace

ir::Piecewise piecewise_operator(const Object& piecewise, double dt) {
    const Array& data = *piecewise.array("data");
    const std::size_t size = data.columns() - 1;
    const bool ends = piecewise.word("interpolation") != "zero";
    const std::size_t degree = degree_of(piecewise.word("interpolation"), data.rows());
    const std::uint64_t end = first_step_where(dt, [&](double t) { return ends && t > data(data.rows() - 1, 0); });
    Pieces pieces(degree, size);
    if (degree > 0) Spline(piecewise, degree).add_to(pieces, end, dt);
    for (std::size_t row = 0; degree == 0 && row < data.rows(); ++row) {
        const std::uint64_t step = first_step_of(data, row, ends, dt);
        if (step < end) std::copy_n(&data.values[row * data.columns() + 1], size, pieces.start(step));
    }
    if (end < never) pieces.start(end);
    return pieces.finish();
}

}  // namespace nefsim::types
