#include "model/programs.hpp"

#include <algorithm>

#include "model/limits.hpp"
#include "support/counts.hpp"

namespace nefsim::model {

void ProgramText::read_steps(const Item& item, Reading& reading) {
    if (item->is(Json::Kind::list)) {
        for (std::size_t i = 0; i < item->items.size(); ++i) read_steps(item.element(i), reading);
        return;
    }
    const std::string& text = item.text();
    steps_.emplace_back(item, on_behalf_of(item, [&] { return expr::parse_assignment(text); }));
    text_.add("step").add(text);
}

void ProgramText::read_result(const Item& item, Reading& reading) {
    result_ = item;
    add_parts(item, reading);
    if (parts_.empty()) fail(item, "is an empty list\ngive at least one expression");
}

void ProgramText::add_steps(const ProgramText& more, std::string_view skipped) {
    std::ranges::copy_if(more.steps_, std::back_inserter(steps_),
                         [&](const auto& step) { return step.second.name != skipped; });
    text_.add(more.text_).add(skipped);
}

void ProgramText::add_step(const std::string& text, const Item& item) {
    steps_.emplace_back(item, expr::parse_assignment(text));
    text_.add("step").add(text);
}

void ProgramText::set_result(const std::string& text, const Item& item) {
    result_ = item;
    parts_ = {expr::parse(text)};
    text_.add("text").add(text);
}

void ProgramText::assign(const std::string& name, const Item& item, Reading& reading) {
    ProgramText value;
    value.read_result(item, reading);
    if (value.parts_.size() > 1) fail(item, "must be one expression, but is a list of {}", value.parts_.size());
    steps_.emplace_back(item, expr::Assignment{name, value.parts_[0]});
    text_.add(name).add(value.text_);
}

std::set<std::string> ProgramText::assigned_names() const {
    std::set<std::string> all;
    for (const auto& [item, assignment] : steps_) all.insert(assignment.name);
    return all;
}

void ProgramText::add_parts(const Item& item, Reading& reading) {
    const auto add_number = [this](double number) {
        parts_.push_back(expr::literal(number));
        text_.add("number").add(number);
    };
    switch (item->kind) {
        case Json::Kind::boolean:
        case Json::Kind::number: return add_number(item->number);
        case Json::Kind::numbers:
            for (const double number : item->numbers->values) add_number(number);
            return;
        case Json::Kind::text:
            parts_.push_back(on_behalf_of(item, [&] { return reading.syntax(item->text); }));
            text_.add("text").add(item->text);
            return;
        case Json::Kind::list:
            for (std::size_t i = 0; i < item->items.size(); ++i) add_parts(item.element(i), reading);
            return;
        default: fail(item, "must be an expression, but is {}", describe(*item.json));
    }
}

std::set<std::string> ProgramText::names() const {
    std::set<std::string> all;
    const auto add = [&all](const expr::Syntax& syntax) {
        for (const std::string& name : expr::free_names(syntax)) all.insert(name);
    };
    for (const auto& [item, assignment] : steps_) add(*assignment.value);
    for (const expr::SyntaxPtr& part : parts_) add(*part);
    return all;
}

Digest ProgramText::digest(const Signature& signature, Scope& scope) const {
    Digest digest = text_;
    std::set<std::string> constants = names();
    for (const auto* variables : {&signature.inputs, &signature.state, &signature.later_inputs}) {
        digest.add(variables->size());
        for (const expr::Variable& variable : *variables) {
            digest.add(variable.name).add_all(variable.shape);
            constants.erase(variable.name);
        }
    }
    for (const std::string& name : constants) digest.add(scope.digest_of(name));
    return digest.add(signature.has_time).add(signature.joins).add(signature.is_on_device);
}

ProgramPtr ProgramText::compile(const Signature& signature, Scope& scope) const {
    const Digest key = digest(signature, scope);
    std::map<Digest, ProgramPtr>& compiled = scope.reading().programs;
    if (const auto known = compiled.find(key); known != compiled.end()) return known->second;

    expr::ProgramBuilder builder(scope.constants());
    on_behalf_of(result_, [&] {
        if (signature.has_time) builder.allow_time();
        for (const auto& [name, shape] : signature.inputs) builder.add_variable(name, shape);
        for (const auto& [name, shape] : signature.state) builder.add_state(name, shape);
        for (const auto& [name, shape] : signature.later_inputs) builder.add_variable(name, shape);
    });
    for (const auto& step : steps_) on_behalf_of(step.first, [&] { builder.assign(step.second); });
    const ProgramPtr program = on_behalf_of(result_, [&] {
        if (signature.joins || parts_.size() > 1) {
            builder.add_joined_result(parts_);
        } else {
            builder.add_result(*parts_[0]);
        }
        for (const expr::Variable& variable : signature.state) builder.add_state_result(variable.name);
        return builder.finish();
    });
    if (signature.is_on_device && program->length() > max_program_length) {
        fail(result_,
             "takes {} operations{}, and the limit is {}\ncompute with whole arrays, as in dot(w, x), or share the "
             "work among several members",
             describe_count(program->length()), steps_.empty() ? "" : " with its steps",
             describe_count(max_program_length));
    }
    return compiled[key] = program;
}

ProgramPtr read_function(const Item& item, std::size_t size_in, Scope& scope, ProgramText::Signature signature) {
    ProgramText text;
    text.read_result(item, scope.reading());
    signature.inputs = {{"x", {size_in}}};
    ProgramPtr program = text.compile(signature, scope);
    if (program->result_size() == 0) fail(item, "gives no values");
    return program;
}

}  // namespace nefsim::model
