// Ridge regression on another device than the host's cores.
#pragma once
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "support/array.hpp"
#include "support/hash.hpp"

namespace nefsim::numerics {

/// A matrix that is never whole on the host.
struct RowSource {
    std::size_t rows = 0, columns = 0;
    /// Writes whole rows, from `first` on. Several threads call it at once.
    std::function<void(std::size_t first, std::span<double> values)> fill;
};

/// The normal equations of a matrix a: a' a, or in the dual form a a'.
class RidgeSystem {
public:
    virtual ~RidgeSystem() = default;
    /// Adds one number to all of the diagonal, or one to each place. False if the result is not positive definite.
    virtual bool factor(const std::vector<double>& diagonal) = 0;
    /// From targets of rows x size to solutions of size x columns.
    virtual Array solve(const Array& targets) = 0;
};

/// Any thread may use it.
class Accelerator {
public:
    virtual ~Accelerator() = default;
    /// What the last bits depend on, or nothing if the host is the better choice. Always the same on one machine.
    virtual std::optional<Digest> offer(std::size_t rows, std::size_t columns) = 0;
    /// Waits until no other system exists.
    virtual std::unique_ptr<RidgeSystem> load(const RowSource& matrix, bool is_dual) = 0;
};

}  // namespace nefsim::numerics
