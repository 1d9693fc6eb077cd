#include "builder/errors.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/files.hpp"

namespace nefsim::builder {

Error blamed(const Error& error, const std::string& prefix, const Location& where) {
    std::vector<Problem> problems = error.problems();
    for (Problem& problem : problems) {
        problem.message.insert(0, prefix);
        if (!problem.where.file) problem.where = where;
    }
    return {error.code(), std::move(problems)};
}

void require_memory(double bytes, const Location& where, const std::function<std::string()>& what, const char* advice) {
    if (bytes <= static_cast<double>(host_memory())) return;
    const std::string message = fmt::format("{} needs {} of memory\nthis machine has {}\n{}", what(),
                                            describe_bytes(static_cast<std::uint64_t>(std::min(bytes, 0x1p63))),
                                            describe_bytes(host_memory()), advice);
    throw Error(Exit::no_resources, {Problem{where, message}});
}

}  // namespace nefsim::builder
