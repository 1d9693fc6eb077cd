#include "numerics/fourier.hpp"

#include <bit>
#include <numbers>
#include <unsupported/Eigen/FFT>

namespace nefsim::numerics {

/// Eigen's FFT takes quadratic time in a large prime factor of the length, which is then turned into a convolution
/// (Bluestein's algorithm).
class FourierSums::Plan {
public:
    explicit Plan(std::size_t length) : length_(length) {
        fft_.SetFlag(Eigen::FFT<double>::Unscaled);
        if (!has_large_factor(length)) return;
        std::vector<Complex> kernel(std::bit_ceil(2 * length));
        for (std::size_t j = 0; j < length; ++j) {
            const auto phase = static_cast<double>(j * j % (2 * length)) / static_cast<double>(length);
            chirp_.push_back(std::polar(1.0, std::numbers::pi * phase));
            kernel[j] = kernel[(kernel.size() - j) % kernel.size()] =
                std::conj(chirp_[j]) / static_cast<double>(kernel.size());
        }
        fft_.fwd(kernel_spectrum_, kernel);
    }

    std::vector<Complex> operator()(std::vector<Complex> coefficients) {
        std::vector<Complex> result;
        if (chirp_.empty()) {
            fft_.inv(result, coefficients);
            return result;
        }
        multiply(coefficients, chirp_);
        coefficients.resize(kernel_spectrum_.size());
        fft_.fwd(result, coefficients);
        multiply(result, kernel_spectrum_);
        fft_.inv(coefficients, result);
        coefficients.resize(length_);
        multiply(coefficients, chirp_);
        return coefficients;
    }

private:
    static bool has_large_factor(std::size_t length) {
        for (std::size_t factor = 2; factor < 50; ++factor) {
            while (length % factor == 0) length /= factor;
        }
        return length > 1;
    }

    static void multiply(std::vector<Complex>& values, const std::vector<Complex>& factors) {
        for (std::size_t i = 0; i < values.size(); ++i) values[i] *= factors[i];
    }

    std::size_t length_;
    Eigen::FFT<double> fft_;
    std::vector<Complex> chirp_;
    std::vector<Complex> kernel_spectrum_;
};

FourierSums::FourierSums(std::size_t length) : plan_(std::make_unique<Plan>(length)) {}

FourierSums::~FourierSums() = default;

std::vector<Complex> FourierSums::operator()(std::vector<Complex> coefficients) {
    return (*plan_)(std::move(coefficients));
}

}  // namespace nefsim::numerics
