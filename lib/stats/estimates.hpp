#pragma once
#include <cmath>
#include <span>

namespace nefsim::stats {

/// Of a sample, by Welford's method. What cannot be computed is NaN.
class Moments {
public:
    void add(double value) {
        const long double change = value - mean_;
        mean_ += change / static_cast<long double>(++count_);
        squares_ += change * (value - mean_);
        least_ = std::fmin(least_, value);
        greatest_ = std::fmax(greatest_, value);
    }

    std::size_t count() const { return count_; }
    double least() const { return least_; }
    double greatest() const { return greatest_; }
    double mean() const { return count_ > 0 ? static_cast<double>(mean_) : NAN; }
    /// With n - 1.
    double deviation() const {
        return count_ > 1 ? static_cast<double>(std::sqrt(squares_ / static_cast<long double>(count_ - 1))) : NAN;
    }
    double standard_error() const { return deviation() / std::sqrt(static_cast<double>(count_)); }
    /// Half of Student's 95% interval of the mean.
    double margin() const;

private:
    std::size_t count_ = 0;
    long double mean_ = 0, squares_ = 0;
    double least_ = NAN, greatest_ = NAN;
};

/// With NumPy's default interpolation. NaN if there are no values.
double quantile(std::span<const double> sorted, double share);

}  // namespace nefsim::stats
