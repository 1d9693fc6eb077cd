#pragma once
#include <string>

#include "support/error.hpp"

namespace nefsim::builder {

/// `error` with `prefix` before each message. Problems without a location get `where`.
inline Error blamed(const Error& error, const std::string& prefix, const Location& where) {
    std::vector<Problem> problems = error.problems();
    for (Problem& problem : problems) {
        problem.message.insert(0, prefix);
        if (!problem.where.file) problem.where = where;
    }
    return {error.code(), std::move(problems)};
}

}  // namespace nefsim::builder
