#pragma once
#include <complex>
#include <memory>
#include <vector>

namespace nefsim::numerics {

using Complex = std::complex<double>;

/// The sums of c[j] exp(2 pi i j l / n) over j, for each l: the inverse Fourier transform, times n. For one thread.
class FourierSums {
public:
    explicit FourierSums(std::size_t length);
    ~FourierSums();

    std::vector<Complex> operator()(std::vector<Complex> coefficients);

private:
    class Plan;
    std::unique_ptr<Plan> plan_;
};

}  // namespace nefsim::numerics
