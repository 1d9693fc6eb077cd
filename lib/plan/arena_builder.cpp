#include "plan/arena_builder.hpp"

#include <fmt/format.h>

#include "plan/constant_pool.hpp"
#include "plan/machine.hpp"
#include "support/files.hpp"

namespace nefsim::plan {

void require_addressable(const char* what, std::uint64_t elements, std::uint64_t limit) {
    if (elements <= limit) return;
    throw Error(Exit::no_resources,
                fmt::format("the model's {} need more than {} values, the most that a run can hold\n"
                            "make the model smaller, or lower --prealloc",
                            what, limit));
}

std::uint32_t ArenaBuilder::add_to_pool(std::span<const std::byte> bytes, std::size_t alignment) {
    const std::uint64_t offset = pool_->add(bytes, alignment * unit_bytes_) / unit_bytes_;
    const std::uint64_t count = divide_up(bytes.size(), unit_bytes_);
    size_ += count;
    require_addressable(what_, offset + count);
    return static_cast<std::uint32_t>(offset);
}

std::uint32_t ArenaBuilder::reserve(std::size_t count, std::size_t alignment, Fill fill) {
    if (pool_ != nullptr) {
        require_addressable(what_, count);
        std::vector<std::byte> bytes(count * unit_bytes_);
        if (fill) fill(bytes.data());
        return add_to_pool(bytes, alignment);
    }
    const std::uint64_t offset = round_up(size_, alignment);
    size_ = offset + count;
    require_addressable(what_, size_);
    if (fill) fills_.emplace_back(offset * unit_bytes_, std::move(fill));
    return static_cast<std::uint32_t>(offset);
}

std::uint32_t ArenaBuilder::add_bytes(const void* data, std::size_t bytes, std::size_t alignment) {
    if (pool_ != nullptr) return add_to_pool({static_cast<const std::byte*>(data), bytes}, alignment);
    const std::uint32_t offset = reserve(divide_up(bytes, unit_bytes_), alignment);
    if (bytes == 0) return offset;
    copies_.push_back({offset * unit_bytes_, small_.size(), bytes});
    const auto* first = static_cast<const std::byte*>(data);
    small_.insert(small_.end(), first, first + bytes);
    return offset;
}

std::uint32_t ArenaBuilder::add_reals(std::span<const double> values, std::size_t alignment) {
    std::vector<std::byte> image(values.size() * unit_bytes_);
    const Reals reals(image.data(), unit_bytes_);
    for (std::size_t i = 0; i < values.size(); ++i) reals.set(i, values[i]);
    return add(image, alignment);
}

Arena ArenaBuilder::finish() const {
    Arena arena;
    arena.bytes = std::max<std::uint64_t>(bytes(), 64);
    if (pool_ != nullptr) return arena;
    if (bytes() > host_memory()) {
        throw Error(Exit::no_resources,
                    fmt::format("the model's {} need {} of host memory\n"
                                "this machine has {}: make the model smaller, or shorten its delays",
                                what_, describe_bytes(bytes()), describe_bytes(host_memory())));
    }
    arena.head.resize(bytes());
    for (const Copy& copy : copies_) std::memcpy(&arena.head[copy.to], &small_[copy.from], copy.bytes);
#pragma omp parallel for schedule(dynamic) if (bytes() > (1 << 22))
    for (const auto& [offset, fill] : fills_) fill(arena.head.data() + offset);
    return arena;
}

}  // namespace nefsim::plan
