#include "model/reading.hpp"

#include "model/limits.hpp"
#include "support/memory.hpp"

namespace nefsim::model {

const expr::SyntaxPtr& Reading::syntax(const std::string& text) {
    expr::SyntaxPtr& parsed = syntax_[text];
    if (!parsed) parsed = expr::parse(text);
    return parsed;
}

const expr::SyntaxPtr& Reading::index_syntax(const std::string& text) {
    expr::SyntaxPtr& parsed = index_syntax_[text];
    if (!parsed) parsed = expr::parse_index(text);
    return parsed;
}

void Reading::note_input(const InputFile& input) {
    if (noted_.insert(input.name).second) description.inputs.push_back(input);
}

void Reading::admit_members(double count, const Item& item) {
    constexpr double values_per_member = 128;  // its entry in the description, its name and its operators
    if (const double total = std::max(members_ + count, count * outer_turns); total > max_members) {
        fail(item, "brings the model to {:.0f} members\na model can have {:.0f} million at most", total,
             max_members / 1e6);
    }
    admit_values(count * values_per_member, item);
    members_ += count;
}

void Reading::admit_values(double count, const Item& item) {
    require_memory(
        count * sizeof(double), item->where, [&] { return item.path; }, "make the model smaller", bytes_);
    bytes_ += count * sizeof(double);
}

}  // namespace nefsim::model
