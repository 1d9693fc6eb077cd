#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "numerics/linear_algebra.hpp"
#include "numerics/polar_angle.hpp"
#include "support/memory.hpp"
#include "types/distributions.hpp"

namespace nefsim::types {
namespace {

using namespace numerics;

double fraction(double positive) { return positive - static_cast<double>(static_cast<std::int64_t>(positive)); }

/// The root above 1 of x^(q + 1) = x + 1, whose powers spread points best in q dimensions (Roberts, 2018).
double golden_ratio(std::size_t q) {
    double ratio = 1;
    for (double last = 0; ratio > last;) {
        last = ratio;
        ratio = std::pow(1 + ratio, 1 / static_cast<double>(q + 1));
    }
    return ratio;
}

/// Turns a uniform variate into the length of a point that is uniform in a ball or shell.
class Length {
public:
    Length(const Object& sphere, std::size_t dimensions)
        : hollow_(std::pow(sphere.number("min_magnitude"), static_cast<double>(dimensions))),
          exponent_(1 / static_cast<double>(dimensions)) {}

    double operator()(double uniform) const {
        const double volume = hollow_ + (1 - hollow_) * uniform;
        return exponent_ == 1 ? volume : std::pow(volume, exponent_);
    }

private:
    double hollow_;
    double exponent_;
};

void scale(std::span<double> values, double factor) {
    for (double& value : values) value *= factor;
}

Array base_points(const Object& sphere, std::size_t count, std::size_t dimensions, RandomStream& stream) {
    const Object& base = *sphere.object("base");
    Array points = sample(base, count, dimensions, stream);
    const auto outside = std::ranges::find_if(points.values, [](double z) { return !(z >= 0 && z <= 1); });
    if (outside == points.values.end()) return points;
    throw Error(sphere.where,
                fmt::format("the base of ScatteredHypersphere must give values from 0 to 1, but {} gave {:g}",
                            base.name(), *outside));
}

Array scattered_line(const Object& sphere, std::size_t count, RandomStream& stream) {
    if (sphere.flag("surface")) {
        Array signs = base_points(sphere, count, 1, stream);
        for (double& z : signs.values) z = z < 0.5 ? -1 : 1;
        return signs;
    }
    const Length length(sphere, 1);
    Array points{{count, 1}, {}};
    points.values.reserve(count);
    for (const double z : base_points(sphere, count / 2, 1, stream).values) points.values.push_back(length(z));
    for (const double z : base_points(sphere, count - count / 2, 1, stream).values) points.values.push_back(-length(z));
    stream.shuffle_rows(points.values, 1);
    return points;
}

/// Spherical coordinates, with each angle at the quantile that one coordinate of the cube gives.
Array directions_by_angles(const Array& cube, std::size_t dimensions, bool exact) {
    std::vector<const UnitInterpolant*> tables(dimensions);
    for (std::size_t m = 1; m < dimensions && !exact; ++m) tables[m] = &squared_sine_table(m);
    Array points = Array::filled({cube.rows(), dimensions});
    // A few rows at a time, so that both they and one angle's table stay in the cache.
    constexpr std::size_t tile = 128;
    for (std::size_t top = 0; top < cube.rows(); top += tile) {
        const std::size_t rows = std::min(tile, cube.rows() - top);
        std::array<double, tile> sines;
        sines.fill(1);
        for (std::size_t axis = 0; axis + 1 < dimensions; ++axis) {
            const std::size_t m = dimensions - 1 - axis;
            for (std::size_t i = 0; i < rows; ++i) {
                const double z = cube(top + i, axis);
                const double probability = 2 * std::min(z, 1 - z);
                const double squared = exact ? squared_sine_quantile(m, probability) : (*tables[m])(probability);
                const double sine = std::sqrt(squared);
                const double cosine = std::copysign(std::sqrt(std::max(1 - squared, 0.0)), 0.5 - z);
                // The last angle is doubled, to go all the way round.
                points(top + i, axis) = sines[i] * (m > 1 ? cosine : 1 - 2 * squared);
                sines[i] *= m > 1 ? sine : 2 * sine * cosine;
            }
        }
        for (std::size_t i = 0; i < rows; ++i) points(top + i, dimensions - 1) = sines[i];
    }
    return points;
}

void put_on_circle(double* pair, double radius, double turns) {
    pair[0] = radius * std::cos(2 * std::numbers::pi * turns);
    pair[1] = radius * std::sin(2 * std::numbers::pi * turns);
}

/// The method of Tashiro, Fang, Wang and Wong: shares the squared length among pairs of axes, and turns each pair.
Array directions_by_pairs(const Array& cube, std::size_t dimensions) {
    const std::size_t pairs = dimensions / 2;
    const std::size_t odd = dimensions % 2;
    Array points = Array::filled({cube.rows(), dimensions});
    for (std::size_t row = 0; row < cube.rows(); ++row) {
        const auto turn = [&](std::size_t j) { return cube(row, pairs - 1 + j); };
        double remaining = 1;
        for (std::size_t j = pairs - 1; j > 0; --j) {
            const double below = remaining * std::pow(cube(row, j - 1), 2 / static_cast<double>(2 * j + odd));
            put_on_circle(&points(row, 2 * j + odd), std::sqrt(remaining - below), turn(j + odd));
            remaining = below;
        }
        double radius = std::sqrt(remaining);
        if (odd == 1) {
            points(row, 0) = radius * (1 - 2 * turn(0));
            radius *= 2 * std::sqrt(turn(0) * (1 - turn(0)));
        }
        put_on_circle(&points(row, odd), radius, turn(odd));
    }
    return points;
}

/// Both ways give a uniformly random orthogonal matrix from the same draws. The faster one serves where the points
/// differ from Nengo's anyway.
Array random_rotation(std::size_t dimensions, bool as_in_nengo, RandomStream& stream) {
    Array normals = Array::filled({dimensions, dimensions});
    stream.fill_normal(normals.values);
    if (!as_in_nengo) {
        orthonormalize(normals);
        return normals;
    }
    const SingularValues parts = singular_values(std::move(normals));
    return multiply(parts.left, parts.right);
}

}  // namespace

Array quasirandom_sequence(const Object& /*sequence*/, std::size_t count, std::size_t dimensions,
                           RandomStream& stream) {
    std::vector<double> shifts(dimensions);
    stream.fill_uniform(shifts);
    Array points = Array::filled({count, dimensions});
    if (dimensions == 1) {
        const double step = 1 / static_cast<double>(count);
        for (std::size_t i = 0; i < count; ++i) points.values[i] = fraction(shifts[0] + static_cast<double>(i) * step);
    } else {
        const double inverse = 1 / golden_ratio(dimensions);
        std::vector<double> steps(dimensions);
        for (std::size_t j = 0; j < dimensions; ++j) steps[j] = std::pow(inverse, static_cast<double>(j + 1));
        for (std::size_t i = 0; i < count; ++i) {
            const auto index = static_cast<double>(i + 1);
            for (std::size_t j = 0; j < dimensions; ++j) points(i, j) = fraction(shifts[j] + index * steps[j]);
        }
    }
    stream.shuffle_rows(points.values, dimensions);
    return points;
}

Array uniform_hypersphere(const Object& sphere, std::size_t count, std::size_t dimensions, RandomStream& stream) {
    Array points = Array::filled({count, dimensions});
    stream.fill_normal(points.values);
    const bool surface = sphere.flag("surface");
    const Length length(sphere, dimensions);
    for (std::size_t row = 0; row < count; ++row) {
        double squares = 0;
        for (const double x : row_of(points, row)) squares += x * x;
        for (double& x : row_of(points, row)) x /= std::sqrt(squares);
        if (!surface) scale(row_of(points, row), length(stream.uniform()));
    }
    return points;
}

Array scattered_hypersphere(const Object& sphere, std::size_t count, std::size_t dimensions, RandomStream& stream) {
    if (dimensions == 1) return scattered_line(sphere, count, stream);
    constexpr double copies = 6;
    require_memory(
        copies * sizeof(double) * std::pow(static_cast<double>(dimensions), 2), sphere.where,
        [&] { return fmt::format("the rotation of ScatteredHypersphere, a matrix of {0} x {0},", dimensions); },
        "use UniformHypersphere");
    const bool surface = sphere.flag("surface");
    const std::string& method = sphere.word("method");
    const Array cube = base_points(sphere, count, surface ? dimensions - 1 : dimensions, stream);
    Array points = method == "tfww" ? directions_by_pairs(cube, dimensions)
                                    : directions_by_angles(cube, dimensions, method == "sct");
    const Length length(sphere, dimensions);
    for (std::size_t row = 0; row < count && !surface; ++row)
        scale(row_of(points, row), length(cube(row, dimensions - 1)));
    const bool as_in_nengo = method != "sct-approx" || dimensions - 1 <= largest_matched_sphere;
    return multiply(points, random_rotation(dimensions, as_in_nengo, stream));
}

}  // namespace nefsim::types
