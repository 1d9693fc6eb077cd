// Two runs of a sweep, for the readers of what names its keys and metrics.
#pragma once
#include <cmath>

#include "stats/runs.hpp"

namespace nefsim::tests {

inline const stats::Runs& two_runs() {
    using enum results::KeyColumn::Kind;
    static const stats::Runs runs{
        .keys = {{"n", whole, Array::vector({1, 2})},
                 {"nodes.u.output", real, {{2, 2}, {0.5, 1, 1.5, 2}}},
                 {"kind", text, {}, {"LIF", "Tanh"}}},
        .outcomes = {{results::RunStatus::complete, true, 5}, {results::RunStatus::failed, false, 0}},
        .metrics = {{"rt", {}, 1, 1, false, {0.3, NAN}},
                    {"n", {}, 1, 1, false, {4, NAN}},
                    {"a.b", {"left", "1"}, 2, 2, false, {1, 2, NAN, NAN}},
                    {"parts", {"A * B"}, 1, 2, true, {1, 2, NAN, NAN}}},
        .has_stop = true};
    return runs;
}

}  // namespace nefsim::tests
