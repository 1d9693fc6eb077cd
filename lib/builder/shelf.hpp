#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/cache.hpp"

namespace nefsim::builder {

/// Where the cache keeps solved ensembles. Each has a file of its own, unless a model has very many small ones: then a
/// shelf of them shares one. For one thread at a time.
class Shelf {
public:
    /// `cache` may be null. A shared file has the key `shared`, and keeps the latest `capacity` entries.
    explicit Shelf(const Cache* cache, std::optional<Digest> shared = {}, std::size_t capacity = 0)
        : cache_(cache), shared_(shared), capacity_(capacity) {}

    std::optional<std::string> get(const Digest& key);
    void put(const Digest& key, const std::string& bytes);
    /// Writes a shared file if something has been put, and frees its memory.
    void close();

private:
    struct Entry {
        std::string bytes;
        std::size_t age = 0;
    };

    void read();

    const Cache* cache_;
    std::optional<Digest> shared_;
    std::size_t capacity_;
    std::map<Digest, Entry> entries_;
    bool is_read_ = false, is_changed_ = false;
};

}  // namespace nefsim::builder
