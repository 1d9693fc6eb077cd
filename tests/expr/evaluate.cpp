// Expected values are NumPy's.
#include "expr/evaluate.hpp"

#include <catch2/catch.hpp>

#include <cmath>

#include "support/error.hpp"
#include "support/suggest.hpp"

using namespace nefsim;
using namespace nefsim::expr;
using Catch::Contains;

namespace {

const Scope& scope() {
    static const Scope values = scope_of({{"v", share(Array::vector({3, -1, 4, 1.5}))},
                                          {"m", share({{2, 3}, {1, 2, 3, 4, 5, 6}})},
                                          {"frequency", share(Array::scalar(3))}});
    return values;
}

Array value_of(const std::string& text) { return *evaluate(*parse(text), scope()); }

void check(const std::string& text, const Shape& shape, const std::vector<double>& values) {
    INFO(text);
    const Array result = value_of(text);
    CHECK(result.shape == shape);
    CHECK_THAT(result.values, Catch::Approx(values).epsilon(1e-14).margin(1e-15));
}

/// Single numbers and arrays are evaluated by different code.
void check_number(const std::string& text, double value) {
    check(text, {}, {value});
    check("[" + text + "]", {1}, {value});
}

void check_error(const std::string& text, const std::string& words) {
    INFO(text.substr(0, 80));
    CHECK_THROWS_WITH(value_of(text), Contains(words));
}

std::string repeated(const std::string& text, std::size_t count) {
    std::string all;
    for (std::size_t k = 0; k < count; ++k) all += text;
    return all;
}

}  // namespace

TEST_CASE("operators have Python's precedence and signs") {
    check_number("1 + 2 * 3 - 4 / 8", 6.5);
    check_number("-2 ** 2", -4);
    check_number("2 ** -1 ** 2", 0.5);
    check_number("2 ** 3 ** 2", 512);
    check_number("-7 // 2", -4);
    check_number("-7 % 3", 2);
    check_number("7 % -3", -2);
    check_number("1 // 0.1", 9);
    check_number("+.5e1 / 2. + 1_000", 1002.5);
    check_number("1 < 2 <= 2 != 3", 1);
    check_number("3 > 2 > 2", 0);
    check_number("not 1 > 2 and 5 or 0", 1);
    check_number("1 if 0 else 2 if 0 else 3", 3);
    check_number("sqrt(-1) if 0 else True", 1);
}

TEST_CASE("elementwise functions") {
    check_number("atan2(1, -1) / pi", 0.75);
    check_number("log(e) + log2(8) + log10(100) + hypot(3, 4)", 11);
    check("round([0.5, 1.5, 2.5, -0.5])", {4}, {0, 2, 2, 0});
    check("sign([-2, 0, 3])", {3}, {-1, 0, 1});
    check("clip(v, 0, 3.5)", {4}, {3, 0, 3.5, 1.5});
    check("max(v, 0, [1, 2, 5, 0])", {4}, {3, 2, 5, 1.5});
    check("where(v > 0, v, 0)", {4}, {3, 0, 4, 1.5});
    for (const char* text : {"min(1, sqrt(-1))", "max(sqrt(-1), 1)", "max(sqrt(v))", "sign(sqrt(-1))"}) {
        CHECK(std::isnan(value_of(text).values[0]));
    }
}

TEST_CASE("arrays are made, joined and broadcast") {
    check("[[1, 2], v[:1], 7]", {4}, {1, 2, 3, 7});
    check("[[1, 2], [3, 4]]", {2, 2}, {1, 2, 3, 4});
    check("reshape(v[:2], 2, 1) * [1, 2, 3]", {2, 3}, {3, 6, 9, -1, -2, -3});
    check("reshape(m, -1, 2)", {3, 2}, {1, 2, 3, 4, 5, 6});
    check("transpose(m)", {3, 2}, {1, 4, 2, 5, 3, 6});
    check("range(7, 0, -3)", {3}, {7, 4, 1});
    check("range(0)", {0}, {});
    check("arange(0, 1, 0.3)", {4}, {0, 0.3, 0.6, 0.9});
    check("linspace(-1, 1, 3)", {3}, {-1, 0, 1});
    check("linspace(2, 5, 1)", {1}, {2});
    check("eye(2) + ones(2, 1) + zeros(2)", {2, 2}, {2, 1, 1, 2});
}

TEST_CASE("reductions and products") {
    check("[sum(v), mean(v), prod(v), min(v), max(m), norm([3, 4])]", {6}, {7.5, 1.875, -18, -1, 6, 5});
    check("[argmin(v), argmax([1, 5, 5]), argmax(sqrt(v)), sum([]), prod([])]", {5}, {1, 1, 1, 0, 1});
    check("sum(m, 0)", {3}, {5, 7, 9});
    check("mean(m, axis=-1)", {2}, {2, 5});
    check("dot(m, [1, 0, -1])", {2}, {-2, -2});
    check("dot([1, -1], m)", {3}, {-3, -3, -3});
    check("dot(m, transpose(m))", {2, 2}, {14, 32, 32, 77});
    check("outer([1, 2], [3, 4])", {2, 2}, {3, 4, 6, 8});
    check("cconv([1, 2, 3], [4, 5, 7])", {3}, {33, 34, 29});
}

TEST_CASE("functions for data") {
    check("[len(v), len(m), len([]), std(v), std(3)]", {5}, {4, 2, 0, 1.883314896664920, 0});
    check("std(m, 0)", {3}, {1.5, 1.5, 1.5});
    check("std(m * [[1], [3]], axis=1) ** 2", {2}, {2.0 / 3, 6});
    check("cumsum(m)", {6}, {1, 3, 6, 10, 15, 21});
    check("stack(v[:2], [5, 6], m[0, 1:])", {3, 2}, {3, -1, 5, 6, 2, 3});
    check("interp([-9, 0, 0.5, 1, 2, 3.5, 4, 9], [0, 1, 3, 4], v)", {8}, {3, 3, 1, -1, 1.5, 2.75, 1.5, 1.5});
    check("interp([0.5, 1, 1.5], [0, 1, 1, 2], v)", {3}, {1, 4, 2.75});
    check("interp(m, [[2], [4]], [0, 1])", {2, 3}, {0, 0, 0.5, 1, 1, 1});
    check_number("interp(7, [1], [5])", 5);
    check("permutation(10, 0)", {10}, {2, 8, 4, 9, 1, 6, 7, 3, 0, 5});
    check("permutation(0, 1)", {0}, {});
    check_error("len(3)", "a single number has no length");
    check_error("interp(1, v, v)", "go from 3 to -1 at index 1");
    check_error("interp(1, [1, 2], v)", "vectors of one length");
    check_error("stack(v, [1])", "the rows of a matrix differ");
    check_error("permutation(3, -1)", "the seed is -1");
}

TEST_CASE("indexing") {
    check("v[-1]", {}, {1.5});
    check("v[::-2]", {2}, {1.5, -1});
    check("v[1:100]", {3}, {-1, 4, 1.5});
    check("v[[2, 0, -1]]", {3}, {4, 3, 1.5});
    check("m[1]", {3}, {4, 5, 6});
    check("m[:, 1]", {2}, {2, 5});
    check("m[::-1, [2, 0]]", {2, 2}, {6, 4, 3, 1});
    check("m[[0, 1], [2, -3]]", {2}, {3, 4});
    check("v[4] if frequency > 3 else 2", {}, {2});
}

TEST_CASE("the index of a reference") {
    using Positions = std::vector<std::size_t>;
    const auto resolve = [](const char* text) { return resolve_index(*parse_index(text), 25, scope()); };
    CHECK(resolve("1:3") == Positions{1, 2});
    CHECK(resolve("::10") == Positions{0, 10, 20});
    CHECK(resolve(":-4:-1") == Positions{24, 23, 22});
    CHECK(resolve("[0, 2, 2]") == Positions{0, 2, 2});
    CHECK(resolve("-frequency % 8") == Positions{5});
    CHECK(resolve("30:").empty());
    CHECK_THROWS_WITH(resolve("25"), Contains("index 25 is out of range for 25 values"));
    CHECK_THROWS_WITH(resolve("1, 2"), Contains("a[[0, 2]]"));
}

TEST_CASE("free names leave out functions") {
    CHECK(free_names(*parse("sin(a * t) + a + pi")) == std::vector<std::string>{"a", "t", "pi"});
    CHECK(is_identifier("tau_2"));
    CHECK_FALSE(is_identifier("else"));
    CHECK_FALSE(is_identifier("2a"));
}

TEST_CASE("errors quote the expression and give a remedy") {
    check_error("v^2", "unexpected '^', at column 2 of \"v^2\"\n  '^' is not a power: write '**'");
    check_error("sin(2 * v", "'(' is never closed, at column 4");
    check_error("sin(freqency)",
                "unknown name 'freqency', at column 5 of \"sin(freqency)\"\n  did you mean 'frequency'?");
    check_error("sqr(2)", "did you mean 'sqrt'?");
    check_error("__import__('math').pi", "unknown function '__import__'");
    check_error("2 v", "a product needs '*'");
    check_error("", "a value is missing");
    check_error("1 if v", "expected 'else'");
    check_error("atan2(1)", "write atan2(y, x)");
    check_error("v + [1, 2]", "cannot combine 4 values with 2 values");
    check_error("dot(m, v)", "2 x 3 with 4 values");
    check_error("[[1, 2], [3]]", "the rows of a matrix differ");
    check_error("v[4] + 1", "index 4 is out of range");
    check_error("v[::0]", "the step of a slice is 0");
    check_error("ones(2.5)", "2.5, not a whole number");
    check_error("sum(v, 1)", "there is no axis 1");
    check_error("max([])", "an empty array");
}

TEST_CASE("habits from other programs get a hint that leads to what was meant") {
    check_error("~v", "(involution) of a pointer of n values is a[-range(n)]");
    check("v[-range(4)]", {4}, {3, 1.5, 4, -1});
    check_error("v ~= 1", "write '!='");
    for (const char* text : {"0.1 * randn()", "np.random.normal(0, 1)", "rand"}) check_error(text, "WhiteNoise");
    for (const char* text : {"lambda t: t**2", "lambda: 1", "@(t) t"}) check_error(text, "only the function's value");
    for (const char* text : {"0:0.5:0.1", "[1:5]", "{1..5}"}) check_error(text, "arange(start, stop, step)");
    for (const char* text : {"w.csv", "../data/w.NPY", "/w.h5", "2 w.txt"}) check_error(text, R"({"file": "w.csv"})");
    check_error("np.sin(v)", "write sin(a)");
    check_error("np.maximum(v, 0)", "max(a, b, ...)");
    check_error("np.inf", "must be finite");
    check_error("sort(v)", "nothing sorts");
    check_error("sinc(v)", "sin(pi * a) / (pi * a)");
    check_error("m.T", "transpose(a)");
    check_error("v.^2", "element by element");
    check_error("[1, 2; 3, 4]", "[[a, b], [c, d]]");
    check_error("[1 2]", "a comma or an operator");
    check_error("v(1)", "an index goes in square brackets");
    check_error("v[end]", "a[-1]");
    check_error("5ms", "times are in seconds");
    check_error("$frequency", "bare name");
    check_error("fft(v)", "the functions are");
    check_error("maximum(v, 0)", "did you mean 'max'?");
}

TEST_CASE("sizes are bounded") {
    check_error("ones(1e7, 1e7)", "GB of memory");
    check_error("range(1e30)", "GB of memory");
    check_error("outer(ones(1e6), ones(1e6))", "GB of memory");
    check_error(repeated("sin(", 201) + "1" + repeated(")", 201), "more than 200 deep");
    check_number(repeated("(", 199) + "1" + repeated(")", 199), 1);
    check_number("1" + repeated(" + 1", 100'000), 100'001);
    check_number(repeated("-", 100'001) + "1", -1);
    check_number(repeated("1 if 0 else ", 50'000) + "2", 2);
}

TEST_CASE("all equally near names are suggested") {
    CHECK(did_you_mean("tau_r", {"tau_rd", "amplitude", "tau_rc"}) == "\ndid you mean 'tau_rc' or 'tau_rd'?");
    CHECK(did_you_mean("memroy", {"memory", "motor"}) == "\ndid you mean 'memory'?");
    CHECK(did_you_mean("zebra", {"intercepts"}).empty());
    CHECK(did_you_mistype("std", {"sum", "rms"}).empty());
    CHECK(did_you_mistype("maen", {"max", "mean"}) == "\ndid you mean 'mean'?");
}
