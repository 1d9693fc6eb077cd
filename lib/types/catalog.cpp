#include "types/catalog.hpp"

#include <algorithm>

#include "support/letters.hpp"

namespace nefsim::types {

void Catalog::add(Category category, Type type) {
    type.category = category;
    const auto place = std::ranges::upper_bound(by_category_, category, {}, &Type::category);
    const std::string key = lower_case(type.name);
    by_category_.insert(place, &types_.emplace(key, std::move(type)).first->second);
}

const Type* Catalog::find(std::string_view name) const {
    const auto found = types_.find(lower_case(name));
    return found == types_.end() ? nullptr : &found->second;
}

ObjectPtr Catalog::make(std::string_view name, ValueMap given, Location where) const {
    const Type* type = find(name);
    if (!type) throw std::logic_error("there is no type " + std::string(name));
    auto made = try_make_object(*type, std::move(given), where);
    if (const auto* complaint = std::get_if<Complaint>(&made)) {
        throw Error(std::move(where), type->name + "." + complaint->field + " " + complaint->message);
    }
    return std::get<ObjectPtr>(std::move(made));
}

std::string struct_prefix(std::string_view stem) {
    std::string prefix;
    for (std::size_t i = 0; i < stem.size(); ++i) {
        if (stem[i] != '_') prefix += i == 0 || stem[i - 1] == '_' ? static_cast<char>(stem[i] - 'a' + 'A') : stem[i];
    }
    return prefix;
}

std::vector<ir::NamedValues> number_fields(const std::vector<Field>& fields) {
    std::vector<ir::NamedValues> numbers;
    for (const Field& field : fields) {
        if (field.kind == FieldKind::number) numbers.push_back({field.name, nullptr});
    }
    return numbers;
}

std::vector<ir::NamedValues> numbers_of(const Object& object) {
    std::vector<ir::NamedValues> numbers = number_fields(object.type->fields);
    for (ir::NamedValues& number : numbers) number.values = object.array(number.name);
    return numbers;
}

namespace fields {

Field of_kind(FieldKind kind, const char* name, const Fallback& fallback, const char* description) {
    return {.name = name,
            .kind = kind,
            .description = description,
            .required = !fallback,
            .nullable = fallback && fallback->is_none(),
            .fallback = fallback.value_or(Value{})};
}

Field flag(const char* name, bool fallback, const char* description) {
    return of_kind(FieldKind::flag, name, fallback, description);
}

Field word(const char* name, std::vector<std::string> words, const char* description) {
    Field field = of_kind(FieldKind::word, name, words.front(), description);
    field.words = std::move(words);
    return field;
}

Field number(const char* name, const Fallback& fallback, Range range, const char* description) {
    Field field = of_kind(FieldKind::number, name, fallback, description);
    field.range = range;
    return field;
}

Field whole(const char* name, const Fallback& fallback, Range range, const char* description) {
    Field field = number(name, fallback, range, description);
    field.kind = FieldKind::whole;
    return field;
}

Field wholes(const char* name, const Fallback& fallback, const char* description) {
    Field field = array(name, fallback, {1, 1}, description, positive_count);
    field.kind = FieldKind::wholes;
    return field;
}

Field array(const char* name, const Fallback& fallback, Ranks ranks, const char* description, Range range) {
    Field field = of_kind(FieldKind::array, name, fallback, description);
    field.range = range;
    field.min_rank = ranks.min;
    field.max_rank = ranks.max;
    return field;
}

Field samples(const char* name, const Fallback& fallback, Ranks ranks, const char* description) {
    Field field = array(name, fallback, ranks, description);
    field.kind = FieldKind::samples;
    return field;
}

Field object(const char* name, const Fallback& fallback, Category category, const char* description) {
    Field field = of_kind(FieldKind::object, name, fallback, description);
    field.category = category;
    return field;
}

Field synapse(const char* name, const Fallback& fallback, const char* description) {
    Field field = object(name, fallback, Category::synapse, description);
    field.nullable = true;
    return field;
}

}  // namespace fields
}  // namespace nefsim::types
