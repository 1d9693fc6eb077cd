#include "plan/arena_builder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/files.hpp"
#include "support/rounding.hpp"

namespace nefsim::plan {

void require_addressable(const char* what, std::uint64_t elements, std::uint64_t limit) {
    if (elements <= limit) return;
    throw Error(Exit::no_resources,
                fmt::format("the model's {} need more than {} values, the most that a run can hold\n"
                            "make the model smaller, or lower --prealloc",
                            what, limit));
}

void require_room(std::uint64_t bytes, const std::string& of_what, std::uint64_t limit) {
    if (bytes <= limit) return;
    throw Error(Exit::no_resources,
                fmt::format("the model needs {} of {}, and the device allows {}\n"
                            "choose another --device, probe less, lower --prealloc, or make the model smaller",
                            describe_bytes(bytes), of_what, describe_bytes(limit)));
}

void require_buffer(const std::string& what, std::uint64_t bytes, std::uint64_t limit) {
    if (bytes > limit) require_room(bytes, "memory in one buffer, for " + what, limit);
}

std::uint32_t ArenaBuilder::reserve(std::size_t count, std::size_t alignment) {
    const std::uint64_t offset = round_up(size_, alignment);
    size_ = offset + count;
    require_addressable(what_, size_);
    if (bytes() > machine_.max_buffer_bytes)
        require_buffer(std::string("its ") + what_, bytes(), machine_.max_buffer_bytes);
    return static_cast<std::uint32_t>(offset);
}

std::uint32_t ArenaBuilder::add_bytes(std::span<const std::byte> items, std::size_t alignment) {
    const std::uint64_t count = divide_up(items.size(), unit_bytes_);
    std::uint64_t offset = reserve(count, alignment);
    if (pool_ != nullptr) {
        offset = pool_->add(items, alignment * unit_bytes_) / unit_bytes_;
        require_addressable(what_, offset + count);
    } else if (count > 0) {
        static const std::uint64_t available = host_memory();
        if (bytes() > available) {
            throw Error(Exit::no_resources,
                        fmt::format("the model's {} need {} of host memory\n"
                                    "this machine has {}: make the model smaller, or shorten its delays",
                                    what_, describe_bytes(bytes()), describe_bytes(available)));
        }
        head_.resize(bytes());
        std::ranges::copy(items, &head_[offset * unit_bytes_]);
    }
    return static_cast<std::uint32_t>(offset);
}

std::uint32_t ArenaBuilder::add_reals(std::span<const double> values, std::size_t alignment) {
    std::vector<std::byte> image(values.size() * unit_bytes_);
    for (std::size_t i = 0; i < values.size(); ++i) write_real(image.data(), i, machine_.precision, values[i]);
    return add(image, alignment);
}

}  // namespace nefsim::plan
