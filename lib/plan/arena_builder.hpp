#pragma once
#include <cstring>
#include <functional>

#include "plan/plan.hpp"

namespace nefsim::plan {

/// Reals in a buffer's image, in the run's precision.
class Reals {
public:
    Reals(std::byte* data, std::size_t real_bytes) : data_(data), is_float_(real_bytes == 4) {}

    void set(std::size_t index, double value) const {
        if (is_float_) {
            const auto single = static_cast<float>(value);
            std::memcpy(data_ + index * sizeof single, &single, sizeof single);
        } else {
            std::memcpy(data_ + index * sizeof value, &value, sizeof value);
        }
    }

private:
    std::byte* data_;
    bool is_float_;
};

/// Hands out places in a buffer. Large contents are written only at the end, straight into the image and in parallel.
/// Offsets and counts are in units of `unit_bytes`.
class ArenaBuilder {
public:
    using Fill = std::function<void(std::byte*)>;

    /// With a `pool`, all contents go there at once, and the offsets are the pool's.
    ArenaBuilder(const char* what, std::size_t unit_bytes, ConstantPool* pool = nullptr)
        : what_(what), unit_bytes_(unit_bytes), pool_(pool) {}

    /// Zeros, unless `fill` writes there.
    std::uint32_t reserve(std::size_t count, std::size_t alignment = 1, Fill fill = nullptr);
    std::uint32_t add_bytes(const void* data, std::size_t bytes, std::size_t alignment = 1);
    template <class T>
    std::uint32_t add(const std::vector<T>& items, std::size_t alignment = 1) {
        return add_bytes(items.data(), items.size() * sizeof(T), alignment);
    }
    /// For an arena of reals.
    std::uint32_t add_reals(std::span<const double> values, std::size_t alignment = 1);

    std::uint64_t bytes() const { return size_ * unit_bytes_; }
    std::uint32_t size() const { return static_cast<std::uint32_t>(size_); }
    Arena finish() const;

private:
    struct Copy {
        std::size_t to, from, bytes;
    };
    std::uint32_t add_to_pool(std::span<const std::byte> bytes, std::size_t alignment);

    const char* what_;
    std::size_t unit_bytes_;
    ConstantPool* pool_;
    std::uint64_t size_ = 0;
    std::vector<std::byte> small_;
    std::vector<Copy> copies_;
    std::vector<std::pair<std::size_t, Fill>> fills_;
};

/// Refuses a model that needs more than `limit` elements of `what`, which is all that kernels can address.
void require_addressable(const char* what, std::uint64_t elements, std::uint64_t limit = UINT32_MAX);

}  // namespace nefsim::plan
