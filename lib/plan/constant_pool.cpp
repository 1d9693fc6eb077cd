#include "plan/constant_pool.hpp"

#include <algorithm>

#include "support/rounding.hpp"

namespace nefsim::plan {

std::uint64_t ConstantPool::add(std::span<const std::byte> bytes, std::size_t alignment) {
    const Digest key = Digest().add_all(bytes).add(alignment);
    const std::scoped_lock lock(mutex_);
    std::vector<std::byte>& image = all_.numbers;
    const auto [place, is_new] = offsets_.try_emplace(key, round_up(image.size(), alignment));
    if (is_new) {
        image.resize(place->second);
        image.insert(image.end(), bytes.begin(), bytes.end());
        image.resize(round_up(image.size(), alignment));
    }
    return place->second;
}

rows::Base ConstantPool::add(WeightBuffers& own, const Contents& contents, std::uint64_t size,
                             WeightBuffers::Layout layout, const Origin& origin) {
    std::unique_lock lock(mutex_);
    const auto known = known_.find({origin.array.get(), origin.cut});
    const bool is_known = known != known_.end() && !known->second.first.expired();
    Digest key = is_known ? known->second.second : Digest();
    if (!is_known) {
        lock.unlock();
        std::vector<std::byte> image(size * real_bytes(own.precision));
        layout({image.data(), own.precision, contents, false});
        key.add_all(image);
        lock.lock();
        if (origin.array) known_[{origin.array.get(), origin.cut}] = {origin.array, key};
        all_.weights.precision = own.precision;
        all_.weights.largest = own.largest;
        if (!bases_.contains(key)) {
            bases_[key] = all_.weights.add(
                size, [image = std::move(image)](const Transfer& to) { std::ranges::copy(image, to.image); });
        }
    }
    own.sizes.back() += size;
    return own.pieces.emplace_back(WeightBuffers::Piece{bases_[key], size, std::move(layout)}).base;
}

std::uint64_t ConstantPool::size() const {
    const std::scoped_lock lock(mutex_);
    return all_.numbers.size() + all_.weights.bytes();
}

}  // namespace nefsim::plan
