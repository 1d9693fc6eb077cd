#include "support/hash.hpp"

#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>

namespace nefsim {

Digest& Digest::add_bytes(const void* data, std::size_t size) {
    const XXH128_hash_t item = XXH3_128bits(data, size);
    const std::array<std::uint64_t, 4> both{low, high, item.low64, item.high64};
    const XXH128_hash_t joined = XXH3_128bits(both.data(), sizeof both);
    low = joined.low64;
    high = joined.high64;
    return *this;
}

std::string Digest::hex() const { return fmt::format("{:016x}{:016x}", high, low); }

}  // namespace nefsim
