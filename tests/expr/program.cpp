#include "expr/program.hpp"

#include <catch2/catch.hpp>

#include <array>
#include <cmath>

#include "expr/lowered.hpp"

using namespace nefsim;
using namespace nefsim::expr;
using Catch::Contains;
using Values = std::vector<double>;

namespace {

ProgramPtr of_x(const std::string& text, std::size_t size = 3, double k = 2) {
    return compile(text, {{"x", {size}}}, scope_of({{"k", share(Array::scalar(k))}}));
}

Values at(const std::string& text, const Values& x, double t = 0) {
    return of_x(text, x.size())->evaluate({Array::vector(x)}, t)[0].values;
}

}  // namespace

TEST_CASE("a program knows what it depends on") {
    CHECK(of_x("k * [1, 2]")->is_constant());
    CHECK(of_x("sin(t)")->uses_time());
    CHECK(of_x("[k, x][0]")->is_constant());
    CHECK(of_x("x[:]")->is_identity());
    CHECK_FALSE(of_x("x[::-1]")->is_identity());
    CHECK(of_x("max(x, 0) ** k", 1)->is_elementwise());
    CHECK_FALSE(of_x("sum(x * [1, 2])", 1)->is_elementwise());
    CHECK(of_x("outer(x, x)")->result_shapes() == std::vector<Shape>{{9}});
    CHECK(of_x("k * x")->digest() == of_x("(2*x)")->digest());
    CHECK(of_x("k * x")->digest() != of_x("3 * x")->digest());
    CHECK_THROWS_WITH(of_x("ones(x[0])"), Contains("a length changes during the run"));
}

TEST_CASE("a computed index fails only where it is used") {
    CHECK(at("[4, 5, 6][x]", {2.9, -1, -0.5}) == Values{6, 6, 4});
    CHECK(at("eye(3)[argmax(x)]", {1, 7, 2}) == Values{0, 1, 0});
    CHECK(at("where(x < 3, [4, 5, 6][x], 0)", {1, 7, 2}) == Values{5, 0, 6});
    CHECK(at("x[9 * t] if t < 0.3 else -1", {1, 7, 2}, 1) == Values{-1});
    CHECK_THROWS_WITH(at("[4, 5, 6][x[0]] > 0", {3}), Contains("out of range"));
    CHECK_THROWS_WITH(at("[4, 5, 6][sqrt(x)]", {-1}), Contains("out of range"));
}

TEST_CASE("many rows give what each gives alone") {
    const ProgramPtr program =
        of_x("[dot([[1, 2, 3], [0, k, 1]], x), cconv(x, sin(x)), x[argmin(x)], dot(x, eye(3)) / norm(x), k]");
    Array points = Array::filled({301, 3});
    for (std::size_t k = 0; k < points.size(); ++k) points.values[k] = std::cos(static_cast<double>(k));
    Values expected;
    for (std::size_t row = 0; row < points.rows(); ++row) {
        const Values one =
            program->evaluate({Array::vector({points(row, 0), points(row, 1), points(row, 2)})})[0].values;
        expected.insert(expected.end(), one.begin(), one.end());
    }
    CHECK(program->evaluate_rows(points) == Array{{301, 10}, expected});
}

TEST_CASE("assignments run in order, and a state keeps its shape") {
    ProgramBuilder builder({});
    builder.add_variable("x", {1});
    builder.add_state("a", {});
    builder.add_state("p", {2});
    for (const char* step : {"a += 2 * x", "twice = a", "twice *= 1 + 1", "p -= twice - 1"}) {
        builder.assign(parse_assignment(step));
    }
    CHECK_THROWS_WITH(builder.assign(parse_assignment("p = [p, a]")), Contains("'p' is 2 values, but is assigned 3"));
    builder.add_joined_result(std::array{parse("p[1]"), literal(7)});
    builder.add_state_result("a");
    builder.add_state_result("p");
    const auto results = builder.finish()->evaluate({Array::vector({3}), Array::scalar(1), Array::vector({0, 20})});
    CHECK(results == std::vector{Array::vector({7, 7}), Array::scalar(7), Array::vector({-13, 7})});
    CHECK_THROWS_WITH(parse_assignment("p[0] = 1"), Contains("cannot assign to part of an array"));
    CHECK_THROWS_WITH(parse_assignment("p == 1"), Contains("expected an assignment"));
}

TEST_CASE("a state that starts as one number widens to what it is assigned") {
    ProgramBuilder builder({});
    builder.add_variable("x", {2});
    builder.add_state("place", {});
    builder.add_state("speed", {});
    for (const char* step : {"place += speed", "speed += x"}) builder.assign(parse_assignment(step));
    builder.add_state_result("place");
    const ProgramPtr program = builder.finish();
    CHECK(program->variables()[1].shape == Shape{2});
    CHECK(program->evaluate({Array::vector({0, 0}), Array::vector({1, 2}), Array::vector({10, 20})})[0] ==
          Array::vector({11, 22}));
}

TEST_CASE("a state can be stepped in place") {
    const ProgramPtr program = compile("v + j", {{"v", {}}, {"j", {}}});
    Values v(300, 1);
    const double current = 0.5;
    RowEvaluator evaluator(*program);
    for (int step = 0; step < 4; ++step) {
        evaluator.run(v.size(), std::array<RowEvaluator::Column, 2>{{{v.data(), 1}, {&current, 0}}},
                      std::array{v.data()});
    }
    CHECK(v == Values(300, 3));
}

TEST_CASE("the structure ignores the values of constants") {
    const auto structure = [](const char* text, double k) { return lower(*of_x(text, 40, k)).structure; };
    CHECK(structure("k * x + 2", 2) == structure("k * x + 2", 5));
    CHECK(structure("x[k] * t", 2) == structure("x[k] * t", 5));
    CHECK(structure("x[[k, 0]]", 2) == structure("x[[k, 0]]", 5));
    CHECK(structure("k * x", 2) != structure("k + x", 2));
    CHECK(structure("x[:k]", 2) != structure("x[:k]", 5));
}

TEST_CASE("constants of time terms are exact") {
    const Lowered lowered = lower(*of_x("3 * x[[2, -3]] + cos(k * 25 * (t + 1e6))"));
    CHECK(lowered.constants == Values{3});
    CHECK(lowered.exact_constants == Values{1e6, 50});
    CHECK(lowered.integers == std::vector<std::uint32_t>{2, 0});
    CHECK(lowered.scratch_scalars == 0);
    CHECK(lower(*of_x("dot(eye(3), sin(x))")).scratch_scalars == 3);
}

TEST_CASE("terms of t can move to the host") {
    const TimeSplit split = split_time_terms(*of_x("x * (t > 0.5) + k * t * [1, 2, 3]"));
    std::vector<Array> variables = split.host->evaluate({}, 1);
    CHECK(variables == std::vector{Array::vector({1}), Array::vector({2, 4, 6})});
    variables.insert(variables.begin(), Array::vector({10, 20, 30}));
    CHECK_FALSE(split.device->uses_time());
    CHECK(split.device->evaluate(variables)[0].values == Values{12, 24, 36});
    CHECK(split_time_terms(*of_x("x")).host == nullptr);
}
