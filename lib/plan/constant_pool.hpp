#pragma once
#include <map>
#include <mutex>

#include "plan/weights.hpp"
#include "support/hash.hpp"

namespace nefsim::plan {

/// What the runs of a batch read and never change.
struct Constants {
    std::vector<std::byte> numbers;
    WeightBuffers weights;
};

/// The constants of all the runs of a batch, with equal arrays stored once. Each run's tables point into it.
/// The runs must have one dt and one precision. Any thread may add to it.
class ConstantPool {
public:
    /// Where these bytes lie: at a multiple of `alignment`, and followed by zeros up to the next.
    std::uint64_t add(std::span<const std::byte> bytes, std::size_t alignment);
    /// Lays a piece out at once, and adds it to `own` with the place that it has in the pool.
    rows::Base add(WeightBuffers& own, const Contents& contents, std::uint64_t size, WeightBuffers::Layout layout);
    std::uint64_t size() const;
    /// Call it once, last.
    Constants take() { return std::move(all_); }

private:
    mutable std::mutex mutex_;
    std::map<Digest, std::uint64_t> offsets_;
    std::map<Digest, rows::Base> bases_;
    Constants all_;
};

}  // namespace nefsim::plan
