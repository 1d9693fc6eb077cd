#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "expr/program.hpp"
#include "model/prebuilt/recipes.hpp"

namespace nefsim::model::prebuilt {
namespace {

/// a * b = (((a + b) / sqrt(2))^2 - ((a - b) / sqrt(2))^2) / 2, and each square needs only one dimension.
void add_squares(Maker net, Ensemble settings, std::size_t n_neurons, std::size_t size, double input_magnitude) {
    static const ProgramPtr square = expr::compile("x ** 2", {{"x", {1}}});
    settings.radius = input_magnitude * std::numbers::sqrt2;
    const End a = net.add_port("input_a", size);
    const End b = net.add_port("input_b", size);
    const End output = net.add_port("output", size);
    for (const auto& [name, sign] : {std::pair{"sq1", 1.0}, std::pair{"sq2", -1.0}}) {
        Maker squares = net.add_network(name);
        squares.make_array(settings, std::max<std::size_t>(1, n_neurons / 2), size);
        net.connect(a, squares.port("input"), {times(1 / std::numbers::sqrt2)});
        net.connect(b, squares.port("input"), {times(sign / std::numbers::sqrt2)});
        net.connect(squares.add_output("square", square), output, {times(sign / 2)});
    }
}

/// The transforms between vectors and the four real products that multiply each of their Fourier coefficients:
/// Re a * Re b, Im a * Im b, Re a * Im b and Im a * Re b.
class Fourier {
public:
    using Imaginary = std::array<bool, 4>;  // which of a frequency's channels carry an imaginary part

    explicit Fourier(std::size_t size) : size_(size) {
        for (std::size_t i = 0; i < size; ++i) {
            const double angle = 2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(size);
            cosines_.push_back(std::cos(angle));
            sines_.push_back(2 * i == size ? 0 : std::sin(angle));
        }
    }

    static std::size_t channels(std::size_t size) { return 4 * (size / 2 + 1); }

    ArrayPtr forward(const Imaginary& imaginary, bool conjugate) const {
        Array matrix = Array::filled({channels(size_), size_});
        for (std::size_t channel = 0; channel < matrix.rows(); ++channel) {
            const bool is_imaginary = imaginary.at(channel % 4);
            const std::vector<double>& wave = is_imaginary ? sines_ : cosines_;
            const double sign = is_imaginary && !conjugate ? -1 : 1;
            for (std::size_t x = 0, phase = 0; x < size_; ++x, phase = advanced(phase, channel / 4)) {
                matrix(channel, x) = sign * wave[phase];
            }
        }
        return share(std::move(matrix));
    }

    ArrayPtr inverse() const {
        Array matrix = Array::filled({size_, channels(size_)});
        for (std::size_t x = 0; x < size_; ++x) {
            for (std::size_t w = 0, phase = 0; 2 * w <= size_; ++w, phase = advanced(phase, x)) {
                // The other frequencies also stand for their mirror images.
                const double scale = (w == 0 || 2 * w == size_ ? 1 : 2) / static_cast<double>(size_);
                matrix(x, 4 * w) = scale * cosines_[phase];
                matrix(x, 4 * w + 1) = -scale * cosines_[phase];
                matrix(x, 4 * w + 2) = matrix(x, 4 * w + 3) = -scale * sines_[phase];
            }
        }
        return share(std::move(matrix));
    }

private:
    std::size_t advanced(std::size_t phase, std::size_t step) const {
        return phase + step < size_ ? phase + step : phase + step - size_;
    }

    std::size_t size_;
    std::vector<double> cosines_;
    std::vector<double> sines_;
};

}  // namespace

void make_product(Maker net, const types::Object& options, const Ensemble& settings) {
    add_squares(net, settings, options.count("n_neurons"), options.count("dimensions"),
                options.number("input_magnitude"));
}

void make_circular_convolution(Maker net, const types::Object& options, const Ensemble& settings) {
    const std::size_t size = options.count("dimensions");
    net.require_room_for_weights(3 * Fourier::channels(size), size);
    Maker product = net.add_network("product");
    add_squares(product, settings, options.count("n_neurons"), Fourier::channels(size),
                2 * options.number("input_magnitude"));
    const Fourier fourier(size);
    net.connect(net.add_port("input_a", size), product.port("input_a"),
                {fourier.forward({false, true, false, true}, options.flag("invert_a"))});
    net.connect(net.add_port("input_b", size), product.port("input_b"),
                {fourier.forward({false, true, true, false}, options.flag("invert_b"))});
    net.connect(product.port("output"), net.add_port("output", size), {fourier.inverse()});
}

}  // namespace nefsim::model::prebuilt
