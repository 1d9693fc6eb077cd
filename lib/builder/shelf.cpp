#include "builder/shelf.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace nefsim::builder {
namespace {

constexpr auto section = Cache::Section::decoders;

/// Stands before each entry of a shared file. The latest come first.
struct Label {
    Digest key;
    std::uint64_t size = 0;
};

}  // namespace

void Shelf::read() {
    if (std::exchange(is_read_, true)) return;
    const std::string file = cache_->get(section, shared_.value()).value_or("");
    Label label;
    for (std::string_view rest = file; rest.size() >= sizeof label;) {
        std::memcpy(&label, rest.data(), sizeof label);
        const std::string_view bytes = rest.substr(sizeof label, label.size);
        entries_.emplace(label.key, Entry{std::string(bytes), entries_.size() + 1});
        rest.remove_prefix(sizeof label + bytes.size());
    }
}

std::optional<std::string> Shelf::get(const Digest& key) {
    if (cache_ == nullptr) return {};
    if (!shared_) return cache_->get(section, key);
    read();
    const auto found = entries_.find(key);
    if (found == entries_.end()) return {};
    found->second.age = 0;
    return found->second.bytes;
}

void Shelf::put(const Digest& key, const std::string& bytes) {
    if (cache_ == nullptr) return;
    if (!shared_) return cache_->put(section, key, bytes);
    read();
    entries_[key] = {bytes};
    is_changed_ = true;
}

void Shelf::close() {
    std::map<Digest, Entry> entries = std::exchange(entries_, {});
    is_read_ = false;
    if (!std::exchange(is_changed_, false)) return;
    std::vector<std::pair<Digest, Entry>> latest(std::move_iterator(entries.begin()),
                                                 std::move_iterator(entries.end()));
    std::ranges::stable_sort(latest, {}, [](const auto& item) { return item.second.age; });
    latest.resize(std::min(latest.size(), capacity_));
    std::string file;
    for (const auto& [key, entry] : latest) {
        const Label label{key, entry.bytes.size()};
        file.append(reinterpret_cast<const char*>(&label), sizeof label).append(entry.bytes);
    }
    cache_->put(section, shared_.value(), file);
}

}  // namespace nefsim::builder
