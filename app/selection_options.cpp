#include "app/selection_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace nefsim::app {

std::vector<Option> with_selection_options(std::vector<Option> own) {
    own.insert(
        own.end(),
        {
            {"--by", "KEY", "What makes a condition; repeatable. By default all keys but seeds, subject and trial"},
            {"--where", "EXPRESSION", "Uses only the runs for which it holds, such as 'stopped and error < 0.1'"},
            {"--per", "KEY", "Averages within each value of KEY first. By default subject; run turns it off"},
        });
    return own;
}

stats::Selection requested_selection(const Arguments& arguments) {
    return {arguments.all("--by"), requested_where(arguments), arguments.text("--per")};
}

std::string requested_where(const Arguments& arguments) {
    const std::vector<std::string> all = arguments.all("--where");
    return all.size() < 2 ? arguments.text("--where") : fmt::format("({})", fmt::join(all, ") and ("));
}

}  // namespace nefsim::app
