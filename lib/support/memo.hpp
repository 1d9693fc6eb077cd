#pragma once
#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "support/hash.hpp"

namespace nefsim {

/// Values in memory, keyed by a digest of all that they depend on. Any thread may use it.
class Memo {
public:
    /// The value for `key`. Only the first to ask calls `make`, and the others wait for it. `bytes_of` sizes its
    /// result.
    template <class Value>
    Value get(const Digest& key, const std::function<Value()>& make,
              const std::function<std::size_t(const Value&)>& bytes_of) {
        const std::shared_ptr<Entry> entry = find(key);
        const std::scoped_lock lock(entry->mutex);
        if (!entry->value) {
            auto value = std::make_shared<const Value>(make());
            count(bytes_of(*value));
            entry->value = std::move(value);
        }
        return *static_cast<const Value*>(entry->value.get());
    }

    /// Each time some MiB have been added, forgets what nobody has asked for since the time before.
    void trim();

private:
    struct Entry {
        std::mutex mutex;
        std::shared_ptr<const void> value;
        bool was_asked_for = true;
    };

    std::shared_ptr<Entry> find(const Digest& key);
    void count(std::size_t bytes);

    std::mutex mutex_;
    std::map<Digest, std::shared_ptr<Entry>> entries_;
    std::size_t added_bytes_ = 0;  // since the last trim
};

}  // namespace nefsim
