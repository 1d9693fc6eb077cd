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

/// The array that a piece of weights comes from, if there is one, and all else that decides its contents.
struct Origin {
    ArrayPtr array;
    Digest cut;
};

/// The constants of all the runs of a batch, with equal arrays stored once. Each run's tables point into it.
/// The runs must have one dt and one precision. Any thread may add to it.
class ConstantPool {
public:
    /// Where these bytes lie: at a multiple of `alignment`, and followed by zeros up to the next.
    std::uint64_t add(std::span<const std::byte> bytes, std::size_t alignment);
    /// Adds a piece to `own` with the place that it has in the pool. It is laid out at once, unless its origin is
    /// known.
    rows::Base add(WeightBuffers& own, const Contents& contents, std::uint64_t size, WeightBuffers::Layout layout,
                   const Origin& origin);
    std::uint64_t size() const;
    /// Call it once, last.
    Constants take() { return std::move(all_); }

private:
    mutable std::mutex mutex_;
    std::map<Digest, std::uint64_t> offsets_;
    std::map<Digest, rows::Base> bases_;
    /// The keys of `bases_` by origin. Once an array has gone, its address may be another's.
    std::map<std::pair<const Array*, Digest>, std::pair<std::weak_ptr<const Array>, Digest>> known_;
    Constants all_;
};

}  // namespace nefsim::plan
