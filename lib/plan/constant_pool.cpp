#include "plan/constant_pool.hpp"

#include "plan/machine.hpp"

namespace nefsim::plan {

std::uint64_t ConstantPool::add(std::span<const std::byte> bytes, std::size_t alignment) {
    const Digest key = Digest().add_all(bytes).add(alignment);
    const std::scoped_lock lock(mutex_);
    const auto [place, is_new] = offsets_.try_emplace(key, round_up(image_.size(), alignment));
    if (is_new) {
        image_.resize(place->second);
        image_.insert(image_.end(), bytes.begin(), bytes.end());
        image_.resize(round_up(image_.size(), alignment));
    }
    return place->second;
}

std::uint64_t ConstantPool::size() const {
    const std::scoped_lock lock(mutex_);
    return image_.size();
}

}  // namespace nefsim::plan
