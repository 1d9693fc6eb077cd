#pragma once
#include <cstddef>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "support/hash.hpp"

namespace nefsim::plan {

/// The constants of all the runs of a batch, with equal arrays stored once. Each run's tables point into it.
/// The runs must have one dt and one precision. Any thread may add to it.
class ConstantPool {
public:
    /// Where these bytes lie: at a multiple of `alignment`, and followed by zeros up to the next.
    std::uint64_t add(std::span<const std::byte> bytes, std::size_t alignment);
    std::uint64_t size() const;
    /// Call it once, last.
    std::vector<std::byte> take() { return std::move(image_); }

private:
    mutable std::mutex mutex_;
    std::map<Digest, std::uint64_t> offsets_;
    std::vector<std::byte> image_;
};

}  // namespace nefsim::plan
