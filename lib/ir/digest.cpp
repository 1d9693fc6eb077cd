#include "ir/digest.hpp"

#include "ir/visit.hpp"

namespace nefsim::ir {
namespace {

void add(Digest& digest, Output /*output*/) { digest.add(0); }
void add(Digest& digest, const ArrayPtr& array) { array ? digest.add(*array) : digest.add(0); }
void add(Digest& digest, const expr::ProgramPtr& program) { digest.add(program ? program->digest() : Digest()); }
void add(Digest& digest, const Weights& weights) { weights ? digest.add_all(weights->shape) : digest.add(0); }

void add(Digest& digest, const DeviceFunction& function) {
    add(digest.add(function.name), function.equations);
    for (const auto* fields : {&function.parameters, &function.state}) {
        for (const NamedValues& field : *fields) add(digest, field.values);
    }
}

void add(Digest& digest, const ListingPtr& listing) { digest.add(listing ? listing->size() : 0); }
void add(Digest& digest, const RecipePtr& recipe) { digest.add(recipe ? recipe->seed : 0); }

template <class Item>
void add(Digest& digest, const Item& item) {
    if constexpr (HasFields<Item>) {
        item.with_fields([&](const auto&... field) { (add(digest, field), ...); });
    } else if constexpr (IsChoice<Item>) {
        std::visit([&](const auto& chosen) { add(digest.add(item.index()), chosen); }, item);
    } else if constexpr (IsList<Item>) {
        for (const auto& element : item) add(digest, element);
        digest.add(item.size());
    } else {
        digest.add(item);
    }
}

}  // namespace

Digest digest_but_for_weights(const Operator& op) {
    Digest digest;
    add(digest, op.kind);
    return digest;
}

}  // namespace nefsim::ir
