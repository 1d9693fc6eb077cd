// The input's last line is an expression, and the lines before it are assignments. It is also given to the options
// that take formulas and values.
#include "expr/lowered.hpp"
#include "fit/free_key.hpp"
#include "fuzz/study.hpp"
#include "fuzz/target.hpp"
#include "stats/formula.hpp"
#include "sweep/grid.hpp"

using namespace nefsim;
using namespace nefsim::expr;
using namespace nefsim::tests;

namespace {

const Scope& scope() {
    static const Scope values = scope_of({{"v", share(Array::vector({3, -1, 4, 1.5}))},
                                          {"m", share({{2, 3}, {1, 2, 3, 4, 5, 6}})},
                                          {"n", share(Array::scalar(3))},
                                          {"dt", share(Array::scalar(0.001))}});
    return values;
}

ProgramPtr program_of(std::string_view text) {
    ProgramBuilder builder(scope());
    builder.allow_time();
    builder.add_variable("x", {3});
    builder.add_state("p", {});
    for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
        builder.assign(parse_assignment(text.substr(0, end)));
        text.remove_prefix(end + 1);
    }
    builder.add_result(*parse(text));
    builder.add_state_result("p");
    return builder.finish();
}

void lower_and_evaluate(const Program& program) {
    lower(program);
    lower(*split_time_terms(program).device);
    std::vector<Array> variables;
    for (const Variable& variable : program.variables()) variables.push_back(Array::filled(variable.shape, 1));
    const std::vector<Array> results = program.evaluate(variables, 0.5);
    require_whole(results[0]);
    require(results[0].shape == program.result_shapes()[0], "a result has the promised shape");
}

void read_as_options(const std::string& text) {
    attempt([&] { require(stats::filter_runs(two_runs(), text).holds.size() == 2, "--where judges every run"); });
    attempt([&] {
        const sweep::Grid grid({sweep::parse_vary("k=" + text)});
        require(grid.runs() > 0, "--vary gives a run");
        const std::string shown = grid.columns(0, 1).at(0).text(0);
        require(sweep::canonical(shown) == sweep::canonical(grid.settings(0).at(0).second),
                "a result gives back the value that was varied");
    });
    attempt([&] {
        const fit::FreeKey key = fit::parse_free("k=" + text);
        require(key.value_at(0.5) >= key.low && key.value_at(0.5) <= key.high, "a candidate lies within its bounds");
        require(std::isfinite(key.share_of(key.high)), "a value has a place between its bounds");
    });
}

void read_in_every_way(const std::string& text) {
    read_as_options(text);
    attempt([&] { require_whole(*evaluate(*parse(text), scope())); });
    attempt([&] {
        for (const std::size_t position : resolve_index(*parse_index(text), 7, scope())) {
            require(position < 7, "an index is in range");
        }
    });
    attempt([&] {
        require_whole(compile(text, {{"x", {3}}}, scope())->evaluate_rows({{2, 3}, {0, 1, 2, -1, 0.5, 9}}));
    });
    lower_and_evaluate(*program_of(text));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    return fuzz(data, size, "2M", read_in_every_way);
}
