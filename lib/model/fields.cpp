#include "model/fields.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "model/formats/text.hpp"
#include "model/limits.hpp"
#include "model/values.hpp"
#include "support/progress.hpp"
#include "support/suggest.hpp"

namespace nefsim::model {
namespace {

std::string subject(const Item& item) { return item.path.empty() ? "the model" : item.path; }

/// "a", "a and b", "a, b and c".
std::string listed(const std::vector<std::string>& names) {
    if (names.size() == 1) return names[0];
    return fmt::format("{} and {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

}  // namespace

std::string suggest(std::string_view name, const std::vector<std::string>& known) {
    constexpr std::size_t few = 24;
    const std::string nearest = did_you_mean(name, known);
    return !nearest.empty() || known.empty() || known.size() > few ? nearest : "\nknown here: " + listed(known);
}

Fields::Fields(Item item, const Keys& keys, Scope& scope) : item_(std::move(item)), keys_(&keys), scope_(&scope) {
    Progress::check();
    if (!item_->is(Json::Kind::object))
        fail(item_, "must be an object, in {{ and }}, but is {}", describe(*item_.json));
    for (const Json& value : item_->items) {
        if (std::ranges::find(keys, value.key, &Key::name) == keys.end()) report_unknown(value);
    }
    std::vector<std::string> missing;
    for (const Key& key : keys) {
        if (key.required && !has(key.name)) missing.push_back(key.name);
    }
    report_missing(missing);
}

void Fields::report_unknown(const Json& value) {
    std::vector<std::string> known;
    for (const Key& key : *keys_) known.push_back(key.name);
    failed_.push_back(value.key);
    for (const std::string& meant : nearest_names(value.key, known)) failed_.push_back(meant);
    scope_->reading().diagnostics.record(Error(
        value.key_where,
        fmt::format("{} has the unknown key {}{}", subject(item_), in_quotes(value.key), suggest(value.key, known)),
        Fault::unknown_key, item_.child(value).path));
}

void Fields::report_missing(const std::vector<std::string>& names) {
    std::vector<std::string> missing;
    for (const std::string& name : names) {
        if (!failed(name)) missing.push_back(in_quotes(name));
        failed_.push_back(name);
    }
    if (missing.empty()) return;
    scope_->reading().diagnostics.record(
        Error(item_->where, fmt::format("{} needs {}", subject(item_), listed(missing))));
}

bool Fields::is_set(std::string_view key) const { return has(key) && !item_->find(key)->is(Json::Kind::null); }

Item Fields::at(std::string_view key) const {
    if (const Json* value = item_->find(key)) return item_.child(*value);
    return {item_.json, item_.path.empty() ? std::string(key) : fmt::format("{}.{}", item_.path, key)};
}

std::optional<types::Value> Fields::value(std::string_view key) {
    std::optional<types::Value> given;
    with(key, [&](const Item& item) {
        const auto field = std::ranges::find(*keys_, key, &Key::name);
        if (field == keys_->end()) throw AlreadyReported{};  // as an unknown key
        given = scope_->remember(item, [&] { return read_field(item, *field, *scope_); });
    });
    return given;
}

bool Fields::failed(std::string_view key) const { return std::ranges::find(failed_, key) != failed_.end(); }

bool Fields::any_failed(std::initializer_list<std::string_view> names) const {
    return std::ranges::any_of(names, [this](std::string_view key) { return failed(key); });
}

void Fields::require_sound() const {
    if (!is_sound()) throw AlreadyReported{};
}

void Fields::assign(const types::Value& value, std::size_t& target) {
    target = static_cast<std::size_t>(std::min(value.number(), max_steps));  // far too large either way
}

void Fields::assign(const types::Value& value, Values& target) {
    target = {value.is_array() ? value.array() : nullptr, value.is_object() ? value.object() : nullptr};
}

}  // namespace nefsim::model
