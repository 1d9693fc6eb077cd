// Lawson and Hanson's active-set method. It keeps a QR factorisation of the vectors in use, and so does not square the
// problem's condition number.
#include "numerics/nonnegative.hpp"

#include <cblas.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numerics/linear_algebra.hpp"

namespace nefsim::numerics {
namespace {

class ActiveSet {
public:
    ActiveSet(const Array& vectors, std::span<const double> target)
        : count_(static_cast<int>(vectors.rows())),
          length_(static_cast<int>(vectors.columns())),
          work_(vectors.values),
          origin_(count_),
          norms_(count_),
          weights_(count_),
          scratch_(count_ + 1) {
        work_.insert(work_.end(), target.begin(), target.end());
        std::iota(origin_.begin(), origin_.end(), 0);
        for (int i = 0; i < count_; ++i) norms_[i] = cblas_dnrm2(length_, vector(i), 1);
        target_norm_ = cblas_dnrm2(length_, vector(count_), 1);
    }

    std::vector<double> solve() {
        // Each round lowers the residual, so only rounding could make the rounds go on for ever.
        for (int round = 0; round < 30 * count_ && used_ < std::min(count_, length_); ++round) {
            const int entering = steepest_unused();
            if (entering < 0) break;
            start_using(entering);
            while (!move_to_best_fit()) drop_zero_weights();
        }
        std::vector<double> result(count_);
        for (int i = 0; i < used_; ++i) result[origin_[i]] = weights_[i];
        return result;
    }

private:
    /// The vectors in use come first and form a triangle. The target is number `count_`.
    double* vector(int i) { return &work_[static_cast<std::size_t>(i) * length_]; }

    /// The unused vector that lowers the residual fastest, or -1 if none does by more than rounding.
    int steepest_unused() {
        const int free = length_ - used_;
        cblas_dgemv(CblasRowMajor, CblasNoTrans, count_ - used_, free, 1, vector(used_) + used_, length_,
                    vector(count_) + used_, 1, 0, &scratch_[used_], 1);
        while (true) {
            const auto steepest = std::max_element(scratch_.begin() + used_, scratch_.begin() + count_);
            if (!(*steepest > 0)) return -1;
            const int i = static_cast<int>(steepest - scratch_.begin());
            const double new_part = cblas_dnrm2(free, vector(i) + used_, 1);
            if (new_part > 1e-13 * norms_[origin_[i]] && *steepest > 1e-15 * new_part * target_norm_) return i;
            *steepest = 0;
        }
    }

    void swap(int i, int j) {
        cblas_dswap(length_, vector(i), 1, vector(j), 1);
        std::swap(origin_[i], origin_[j]);
        std::swap(weights_[i], weights_[j]);
    }

    /// Extends the triangle by a Householder reflection.
    void start_using(int entering) {
        if (entering != used_) swap(entering, used_);
        const int free = length_ - used_;
        const int others = count_ - used_;
        double* normal = vector(used_) + used_;
        double* rest = vector(used_ + 1) + used_;
        const double diagonal = -std::copysign(cblas_dnrm2(free, normal, 1), normal[0]);
        normal[0] -= diagonal;
        cblas_dgemv(CblasRowMajor, CblasNoTrans, others, free, 1, rest, length_, normal, 1, 0, scratch_.data(), 1);
        cblas_dger(CblasRowMajor, others, free, 1 / (diagonal * normal[0]), scratch_.data(), 1, normal, 1, rest,
                   length_);
        std::fill_n(normal, free, 0);
        normal[0] = diagonal;
        weights_[used_++] = 0;
    }

    /// Moves the weights towards the unconstrained fit. Returns false if one of them reached 0 on the way.
    bool move_to_best_fit() {
        std::vector<double>& fit = scratch_;
        std::copy_n(vector(count_), used_, fit.begin());
        cblas_dtrsv(CblasColMajor, CblasUpper, CblasNoTrans, CblasNonUnit, used_, work_.data(), length_, fit.data(), 1);
        double share = 1;
        int blocking = -1;
        for (int i = 0; i < used_; ++i) {
            if (fit[i] >= 0 || weights_[i] / (weights_[i] - fit[i]) > share) continue;
            share = weights_[i] / (weights_[i] - fit[i]);
            blocking = i;
        }
        for (int i = 0; i < used_; ++i) weights_[i] = (1 - share) * weights_[i] + share * fit[i];
        if (blocking >= 0) weights_[blocking] = 0;
        return blocking < 0;
    }

    void drop_zero_weights() {
        for (int i = used_; i-- > 0;) {
            if (!(weights_[i] > 0)) stop_using(i);
        }
    }

    /// Moves a vector behind the triangle, which Givens rotations restore.
    void stop_using(int leaving) {
        --used_;
        for (int i = leaving; i < used_; ++i) {
            swap(i, i + 1);
            double* pair = vector(i) + i;
            const double radius = std::hypot(pair[0], pair[1]);
            cblas_drot(count_ + 1 - i, pair, length_, pair + 1, length_, pair[0] / radius, pair[1] / radius);
            pair[1] = 0;
        }
    }

    int count_;
    int length_;
    int used_ = 0;
    std::vector<double> work_;
    std::vector<int> origin_;
    std::vector<double> norms_;  // by origin
    std::vector<double> weights_;
    std::vector<double> scratch_;
    double target_norm_ = 0;
};

}  // namespace

std::vector<double> nonnegative_least_squares(const Array& vectors, std::span<const double> target) {
    const SerialBlas serial;
    return ActiveSet(vectors, target).solve();
}

}  // namespace nefsim::numerics
