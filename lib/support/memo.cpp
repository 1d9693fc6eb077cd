#include "support/memo.hpp"

#include <utility>

namespace nefsim {

std::shared_ptr<Memo::Entry> Memo::find(const Digest& key) {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<Entry>& entry = entries_[key];
    if (!entry) entry = std::make_shared<Entry>();
    entry->was_asked_for = true;
    return entry;
}

void Memo::count(std::size_t bytes) {
    constexpr std::size_t overhead = 512;
    const std::scoped_lock lock(mutex_);
    added_bytes_ += bytes + overhead;
}

void Memo::trim() {
    constexpr std::size_t generation_bytes = 16 << 20;
    const std::scoped_lock lock(mutex_);
    if (added_bytes_ < generation_bytes) return;
    added_bytes_ = 0;
    for (auto entry = entries_.begin(); entry != entries_.end();) {
        entry = std::exchange(entry->second->was_asked_for, false) ? std::next(entry) : entries_.erase(entry);
    }
}

}  // namespace nefsim
