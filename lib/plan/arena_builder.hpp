#pragma once
#include "plan/plan.hpp"
#include "target/machine.hpp"

namespace nefsim::plan {

/// Hands out places in one buffer. Offsets and counts are in units of `unit_bytes`.
class ArenaBuilder {
public:
    /// With a `pool`, all contents go there, and the offsets are the pool's.
    ArenaBuilder(const char* what, std::size_t unit_bytes, const target::Machine& machine, ConstantPool* pool = nullptr)
        : what_(what), unit_bytes_(unit_bytes), machine_(machine), pool_(pool) {}

    /// Zeros.
    std::uint32_t reserve(std::size_t count, std::size_t alignment = 1);
    std::uint32_t add_bytes(std::span<const std::byte> bytes, std::size_t alignment = 1);
    template <class T>
    std::uint32_t add(const std::vector<T>& items, std::size_t alignment = 1) {
        return add_bytes(std::as_bytes(std::span(items)), alignment);
    }
    /// For an arena of reals.
    std::uint32_t add_reals(std::span<const double> values, std::size_t alignment = 1);

    std::uint64_t bytes() const { return size_ * unit_bytes_; }
    Arena finish() { return {std::move(head_), std::max<std::uint64_t>(bytes(), 64)}; }

private:
    const char* what_;
    std::size_t unit_bytes_;
    const target::Machine& machine_;
    ConstantPool* pool_;
    std::uint64_t size_ = 0;
    std::vector<std::byte> head_;
};

/// Refuses a model that needs more than `limit` elements of `what`, which is all that kernels can address.
void require_addressable(const char* what, std::uint64_t elements, std::uint64_t limit = UINT32_MAX);

/// Refuses a model that needs more for `what` than fits in one buffer.
void require_buffer(const std::string& what, std::uint64_t bytes, std::uint64_t limit);

/// PoCL grants buffers without counting them, and other drivers refuse only at their first use.
void require_room(std::uint64_t bytes, const std::string& of_what, std::uint64_t limit);

}  // namespace nefsim::plan
