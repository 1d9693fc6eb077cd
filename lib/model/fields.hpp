// Reads one JSON object against a table of keys.
#pragma once
#include "model/keys.hpp"
#include "model/scope.hpp"

namespace nefsim::model {

/// Records the problem of each key and goes on to the next.
class Fields {
public:
    /// Records unknown keys, and then missing ones. Throws Error if `item` is no object.
    Fields(Item item, const Keys& keys, Scope& scope);

    const Item& item() const { return item_; }
    Scope& scope() const { return *scope_; }
    /// The same object, with its values evaluated in another scope.
    Fields seen_from(Scope& scope) const {
        Fields fields = *this;
        fields.scope_ = &scope;
        return fields;
    }
    bool has(std::string_view key) const { return item_->find(key) != nullptr; }
    /// Given, and not null.
    bool is_set(std::string_view key) const;
    /// The key's value, or else the whole object, as the subject of a message.
    Item at(std::string_view key) const;

    /// Calls `use` with the key's item, if it is given.
    template <class Use>
    void with(std::string_view key, Use&& use) {
        const Json* value = item_->find(key);
        if (value != nullptr && !scope_->reading().diagnostics.attempt([&] { use(item_.child(*value)); })) {
            failed_.emplace_back(key);
        }
    }

    /// The checked value of a key, if it is given and right.
    std::optional<types::Value> value(std::string_view key);

    /// Sets `target` to that value, if there is one. Null resets it.
    template <class Target>
    void read(std::string_view key, Target& target) {
        if (const auto given = value(key)) assign(*given, target);
    }

    /// Records that these keys are missing, unless they seem only to be misspelt.
    void report_missing(const std::vector<std::string>& names);

    /// Whether the key was wrong, missing or misspelt.
    bool failed(std::string_view key) const;
    bool any_failed(std::initializer_list<std::string_view> names) const;
    bool is_sound() const { return failed_.empty(); }
    /// Throws AlreadyReported unless all was well so far.
    void require_sound() const;

private:
    void report_unknown(const Json& value);

    static void assign(const types::Value& value, bool& target) { target = value.flag(); }
    static void assign(const types::Value& value, double& target) { target = value.is_none() ? 0 : value.number(); }
    static void assign(const types::Value& value, std::size_t& target);
    static void assign(const types::Value& value, Seed& target) { target = static_cast<Seed>(value.number()); }
    static void assign(const types::Value& value, std::string& target) { target = value.word(); }
    static void assign(const types::Value& value, ObjectPtr& target) {
        target = value.is_none() ? nullptr : value.object();
    }
    static void assign(const types::Value& value, Values& target);
    template <class Target>
    static void assign(const types::Value& value, std::optional<Target>& target) {
        target.reset();
        if (!value.is_none()) assign(value, target.emplace());
    }

    Item item_;
    const Keys* keys_;
    Scope* scope_;
    std::vector<std::string> failed_;
};

/// A further line for a message: the nearest of `known`, or else all of them if they are few.
std::string suggest(std::string_view name, const std::vector<std::string>& known);

}  // namespace nefsim::model
