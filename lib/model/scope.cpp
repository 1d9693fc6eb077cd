#include "model/scope.hpp"

#include <algorithm>

#include "model/formats/text.hpp"
#include "model/values.hpp"

namespace nefsim::model {

Scope Scope::inner() {
    Scope scope(*reading_, *path_);
    scope.outer_ = this;
    scope.seed = [this] { return seed(); };
    return scope;
}

Scope Scope::loop() {
    Scope scope = inner();
    scope.is_loop_ = true;
    return scope;
}

Scope Scope::kept() {
    if (!is_loop_) return inner();
    Scope scope = outer_->inner();
    scope.bindings_ = bindings_;
    return scope;
}

Scope Scope::inside(const Item& definition) {
    Scope scope = inner();
    scope.definition_ = definition.json;
    return scope;
}

bool Scope::is_inside(const Item& definition) const {
    return definition_ == definition.json || (outer_ != nullptr && outer_->is_inside(definition));
}

void Scope::bind(const std::string& name, types::Value value, const Item& definition) {
    bindings_[name] = {Binding::State::done, definition, std::move(value), std::nullopt};
}

void Scope::declare(const Item& definition) {
    bindings_.try_emplace(definition->key, Binding{Binding::State::waiting, definition, {}, {}, definition->key});
}

void Scope::declare(const std::string& name, const Item& definition, const Vocabulary& owner,
                    std::function<types::Value()> make) {
    bindings_[name] = {Binding::State::waiting, definition, {}, {}, name, &owner, std::move(make)};
}

void Scope::evaluate_parameters() {
    for (auto& [name, parameter] : bindings_) {
        if (parameter.state == Binding::State::waiting) require(parameter);
    }
}

// A chain of parameters can be longer than the call stack is deep. So at some depth the stack is unwound, and the
// outermost call works through the chain from its end.
void Scope::require(Binding& parameter) {
    constexpr std::size_t deepest = 16;
    if (parameter.state == Binding::State::active) fail_cycle(parameter);
    parameter.state = Binding::State::active;
    chain_.push_back(&parameter);
    if (nesting_ >= deepest) throw Postponed{this};
    if (nesting_ > 0) return evaluate_last();
    while (!chain_.empty()) {
        try {
            evaluate_last();
        } catch (const Postponed& postponed) {
            if (postponed.scope != this) throw;
            nesting_ = 0;
        }
    }
}

void Scope::evaluate_last() {
    Binding& parameter = *chain_.back();
    const Usage::Defining defining(reading_->usage, parameter.make ? Item() : parameter.definition);
    ++nesting_;
    const bool done = reading_->diagnostics.attempt(
        [&] { parameter.value = parameter.make ? parameter.make() : read_parameter(parameter.definition, *this); });
    --nesting_;
    parameter.state = done ? Binding::State::done : Binding::State::failed;
    chain_.pop_back();
}

void Scope::fail_cycle(const Binding& parameter) const {
    std::string cycle;
    for (auto link = std::ranges::find(chain_, &parameter); link != chain_.end(); ++link) {
        cycle += (*link)->name + " -> ";
    }
    fail(parameter.definition, "depends on itself: {}{}\ngive one of these a value of its own", cycle, parameter.name);
}

Scope::Binding* Scope::binding(const std::string& name) {
    const auto own = bindings_.find(name);
    if (own == bindings_.end()) return outer_ != nullptr ? outer_->binding(name) : nullptr;
    Binding& found = own->second;
    if (!chain_.empty() && chain_.back() == &found && outer_ != nullptr && !found.make) {
        if (Binding* hidden = outer_->binding(name)) return hidden;  // as in "tau": "2 * tau"
    }
    ++reads_;
    if (found.definition.json != nullptr) reading_->usage.note_read(found.definition.json);
    if (found.state == Binding::State::waiting || found.state == Binding::State::active) require(found);
    if (found.state == Binding::State::failed) throw AlreadyReported{};
    return &found;
}

const types::Value* Scope::find(const std::string& name) {
    const Binding* found = binding(name);
    return found != nullptr ? &found->value : nullptr;
}

Scope::Origin Scope::origin_of(const std::string& name) const {
    if (this == reading_->around_files) return {};
    if (const auto own = bindings_.find(name); own != bindings_.end()) return {this, own->second.vocabulary};
    return outer_ != nullptr ? outer_->origin_of(name) : Origin();
}

const std::shared_ptr<const Vocabulary>& Scope::vocabulary() const {
    return vocabulary_ || outer_ == nullptr ? vocabulary_ : outer_->vocabulary();
}

Digest Scope::digest_of(const std::string& name) {
    Binding* found = binding(name);
    if (found == nullptr) return {};
    if (!found->digest) found->digest = found->value.digest();
    return *found->digest;
}

std::vector<std::string> Scope::names() const {
    std::vector<std::string> known = outer_ != nullptr ? outer_->names() : std::vector<std::string>{};
    for (const auto& [name, parameter] : bindings_) known.push_back(name);
    return known;
}

std::vector<Item> Scope::types() const {
    std::vector<Item> known = outer_ != nullptr ? outer_->types() : std::vector<Item>{};
    known.insert(known.begin(), types_.begin(), types_.end());
    return known;
}

expr::Scope Scope::constants() {
    const auto numbers = [this](const std::string& name) -> ArrayPtr {
        const types::Value* value = find(name);
        if (value == nullptr) return nullptr;
        if (value->is_flag()) return share(Array::scalar(value->flag() ? 1 : 0));
        if (value->is_array()) return value->array();
        throw Error(Exit::bad_input, fmt::format("the parameter {} is {}, so an expression cannot compute with it",
                                                 in_quotes(name), types::to_text(*value)));
    };
    return {numbers, [this] { return names(); }};
}

ArrayPtr Scope::evaluate(const std::string& text, const Item& item) {
    const expr::Syntax& syntax = *on_behalf_of(item, [&] { return reading_->syntax(text); });
    for (const std::string& name : expr::free_names(syntax)) find(name);  // evaluates the parameters that it needs
    return on_behalf_of(item, [&] { return expr::evaluate(syntax, constants()); });
}

types::Value Scope::remember(const Item& item, const std::function<types::Value()>& read) {
    if (!is_loop_) return read();
    if (const auto known = remembered_.find(item.json); known != remembered_.end()) return known->second;
    const std::size_t reads_before = reads_;
    types::Value value = read();
    if (reads_ == reads_before) remembered_[item.json] = value;
    return value;
}

}  // namespace nefsim::model
