#pragma once
#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/hash.hpp"

namespace nefsim {

/// A store of bytes on disk, keyed by a digest of everything that they depend on. Any number of threads and processes
/// may use it at once. A damaged entry, a full disk or a read-only folder costs only time: nothing here throws Error.
class Cache {
public:
    enum class Section { decoders, programs };

    struct Usage {
        std::uint64_t entries = 0;
        std::uint64_t bytes = 0;  // as taken on the disk
    };

    /// A cache that holds nothing and touches no file, for --no-cache.
    Cache() = default;
    /// Touches no file until it is used. An empty `folder` gives a cache that holds nothing.
    Cache(std::string folder, std::uint64_t limit);
    /// Calls `trim` if this object added enough to make that worthwhile. After hits alone it does nothing.
    ~Cache();
    Cache(const Cache&) = delete;
    Cache& operator=(const Cache&) = delete;

    /// $NEFSIM_CACHE, else $XDG_CACHE_HOME/nefsim, else ~/.cache/nefsim, else empty.
    static std::string default_folder();
    /// $NEFSIM_CACHE_LIMIT in bytes, such as "500M" or "8G", else 4 GiB. Throws Error if that is no size.
    static std::uint64_t default_limit();
    /// The cache at the default folder, with the default limit.
    static Cache standard() { return {default_folder(), default_limit()}; }

    bool enabled() const { return !folder_.empty(); }
    const std::string& folder() const { return folder_; }
    std::uint64_t limit() const { return limit_; }

    std::optional<std::string> get(Section section, const Digest& key) const;
    void put(Section section, const Digest& key, std::string_view bytes) const;

    Usage usage(Section section) const;
    /// If the cache is over its limit, removes the entries that were used least recently.
    void trim() const;
    /// Removes every entry, and nothing else that is in the folder. Returns what was removed.
    Usage clear() const;

private:
    std::string folder_;
    std::uint64_t limit_ = 0;
    mutable std::atomic<std::uint64_t> added_bytes_ = 0;
    mutable std::atomic<bool> unwritable_ = false;
};

}  // namespace nefsim
