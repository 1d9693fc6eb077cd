// Collects the problems of a model, so that all are reported together and each only once.
#pragma once
#include <fmt/format.h>

#include <set>

#include "model/formats/json.hpp"

namespace nefsim::model {

/// A value of a model file, with its name in messages: "ensembles.memory.radius".
struct Item {
    const Json* json = nullptr;
    std::string path;

    const Json* operator->() const { return json; }
    /// For a value of this object.
    Item child(const Json& value) const { return {&value, path.empty() ? value.key : path + "." + value.key}; }
    /// For an element of this list.
    Item element(std::size_t index) const { return {&json->items[index], fmt::format("{}[{}]", path, index)}; }

    /// The values of an object whose keys are the user's own names, without its description.
    std::vector<Item> entries() const;
    const std::string& text() const;
};

/// Throws Error with the item's path and then the message.
template <class... Arguments>
[[noreturn]] void fail(const Item& item, fmt::format_string<Arguments...> message, Arguments&&... arguments) {
    throw Error(item->where, item.path + " " + fmt::format(message, std::forward<Arguments>(arguments)...),
                Fault::wrong_value, item.path);
}

/// Throws `error` again, naming `item`, and located there if it has no place of its own.
[[noreturn]] void blame(const Item& item, const Error& error);

/// Calls code that does not know the model, such as that of expressions and files.
template <class Work>
decltype(auto) on_behalf_of(const Item& item, Work&& work) {
    try {
        return work();
    } catch (const Error& error) {
        blame(item, error);
    }
}

/// Thrown on meeting something whose problem has been recorded, so that one mistake gives one message.
struct AlreadyReported {};

/// Thrown when reading on would not help.
struct TooManyProblems {};

class Diagnostics {
public:
    /// Runs `work` and records what it finds wrong. Returns whether it succeeded.
    template <class Work>
    bool attempt(Work&& work) {
        try {
            work();
            return true;
        } catch (const Error& error) {
            record(error);
        } catch (const AlreadyReported&) {
            ++failures_;
        }
        return false;
    }

    void record(const Error& error);
    void warn(const Item& item, const std::string& message);
    /// A warning that an input has another reading. As that may be the cause of errors, they repeat it.
    void doubt(const Problem& warning);

    /// Grows with every failure, even a repeated one.
    std::size_t failures() const { return failures_; }
    void throw_if_any() const;
    const std::vector<Problem>& warnings() const { return warnings_; }

private:
    bool is_new(const Problem& problem, const char* severity);

    std::vector<Problem> problems_;
    std::vector<Problem> warnings_;
    std::string doubts_;
    std::set<std::string> seen_;
    std::size_t failures_ = 0;
    Exit code_ = Exit::no_resources;  // until some problem is bad input
};

}  // namespace nefsim::model
