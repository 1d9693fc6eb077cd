#include "builder/errors.hpp"

namespace nefsim::builder {

Error blamed(const Error& error, const std::string& prefix, const Location& where) {
    std::vector<Problem> problems = error.problems();
    for (Problem& problem : problems) {
        problem.message.insert(0, prefix);
        if (!problem.where.file) problem.where = where;
    }
    return {error.code(), std::move(problems)};
}

}  // namespace nefsim::builder
