#include "model/diagnostics.hpp"

namespace nefsim::model {

std::vector<Item> Item::entries() const {
    if (!json->is(Json::Kind::object)) {
        fail(*this, "must be an object of the form {{\"name\": ...}}, but is {}", describe(*json));
    }
    std::vector<Item> items;
    for (const Json& value : json->items) {
        if (value.key != "description" || !value.is(Json::Kind::text)) items.push_back(child(value));
    }
    return items;
}

const std::string& Item::text() const {
    if (!json->is(Json::Kind::text)) fail(*this, "must be text in double quotes, but is {}", describe(*json));
    return json->text;
}

void blame(const Item& item, const Error& error) {
    std::vector<Problem> problems = error.problems();
    for (Problem& problem : problems) {
        if (problem.where.file) {
            problem.message += "\nneeded for " + item.path;
        } else {
            problem.where = item->where;
            problem.message.insert(0, item.path + ": ");
        }
        problem.field = item.path;
    }
    throw Error(error.code(), std::move(problems));
}

// One place holds one mistake, however often `for` or an included file repeats it.
bool Diagnostics::is_new(const Problem& problem, const char* severity) {
    const Location& where = problem.where;
    const std::string cause = where.column == 0 ? problem.message.substr(0, problem.message.find('\n')) : "";
    return seen_.insert(to_text({where, cause}, severity)).second;
}

void Diagnostics::record(const Error& error) {
    constexpr std::size_t most = 100;
    ++failures_;
    if (error.code() != Exit::no_resources) code_ = Exit::bad_input;
    for (const Problem& problem : error.problems()) {
        if (is_new(problem, "error")) problems_.push_back(problem);
    }
    if (problems_.size() < most) return;
    problems_.push_back({{}, fmt::format("stopped reading after {} errors", problems_.size())});
    throw TooManyProblems{};
}

void Diagnostics::warn(const Item& item, const std::string& message) {
    Problem warning{item->where, item.path + " " + message};
    if (is_new(warning, "warning")) warnings_.push_back(std::move(warning));
}

void Diagnostics::doubt(const Problem& warning) {
    if (!is_new(warning, "warning")) return;
    warnings_.push_back(warning);
    doubts_ += "\n" + to_text({warning.where, ""}, "note") + warning.message;
}

void Diagnostics::throw_if_any() const {
    if (!problems_.empty()) {
        std::vector<Problem> problems = problems_;
        problems.back().message += doubts_;
        throw Error(code_, std::move(problems));
    }
    if (failures_ > 0) throw std::logic_error("a part of the model was skipped without a message");
}

}  // namespace nefsim::model
