// Lists of numbers with many digits were recorded from Nengo 4.1.
#include <catch2/catch.hpp>
#include <numbers>
#include <random>

#include "expr/program.hpp"
#include "near.hpp"
#include "numerics/linear_algebra.hpp"
#include "numerics/nonnegative.hpp"
#include "types/distributions.hpp"
#include "types/neurons.hpp"
#include "types/processes.hpp"
#include "types/registry.hpp"
#include "types/solvers.hpp"
#include "types/synapses.hpp"

using namespace nefsim;
using namespace nefsim::numerics;
using namespace nefsim::types;
using Catch::Contains;
using testing::check_near;

namespace {

using Numbers = std::vector<double>;

/// The last values depend on every draw before them.
Numbers last_draws(const char* name, const ValueMap& given, std::size_t dimensions) {
    RandomStream stream(7);
    const Numbers values = sample(*make_object(name, given), 301, dimensions, stream).values;
    return {values.end() - 3, values.end()};
}

Array tabulate(int rows, int columns, double (*entry)(int, int)) {
    Array table = Array::filled({static_cast<std::size_t>(rows), static_cast<std::size_t>(columns)});
    for (int i = 0; i < rows * columns; ++i) table.values[i] = entry(i / columns, i % columns);
    return table;
}

double activity(int point, int neuron) { return 100 * std::max(std::sin(0.13 * point * (1 + neuron) + neuron), 0.0); }
double target(int point, int /*column*/) { return std::cos(0.11 * point); }

Numbers decoders(const char* name, const ValueMap& given = {}, int points = 40, int neurons = 4) {
    RandomStream stream(3);
    const auto decoding = make_decoding(*make_object(name, given), share(tabulate(points, neurons, activity)), stream);
    return decoding->solve(tabulate(points, 1, target)).values;
}

template <class Real>
Numbers simulate(const ir::StateSpace& system, const Numbers& input) {
    const std::size_t order = system.b.size();
    std::vector<Real> state(order);
    Numbers output;
    for (const double u : input) {
        const std::vector<Real> old = state;
        Real y = static_cast<Real>(system.d) * static_cast<Real>(u);
        for (std::size_t i = 0; i < order; ++i) {
            y += static_cast<Real>(system.c[i]) * old[i];
            Real change = static_cast<Real>(system.b[i]) * static_cast<Real>(u);
            for (std::size_t j = 0; j < order; ++j) change += static_cast<Real>(system.a[i * order + j]) * old[j];
            state[i] += change;
        }
        output.push_back(y);
    }
    return output;
}

types::ObjectPtr linear_filter(Numbers num, Numbers den, ValueMap more = {}) {
    more["num"] = Array::vector(std::move(num));
    more["den"] = Array::vector(std::move(den));
    return make_object("LinearFilter", more);
}

/// The first two outputs and the twentieth.
Numbers response(const types::ObjectPtr& synapse) {
    Numbers input;
    for (int k = 0; k < 20; ++k) input.push_back(std::sin(0.3 * k) + 1);
    const Numbers output = simulate<double>(std::get<ir::StateSpace>(discretize(*synapse, 0.001)), input);
    return {output[0], output[1], output[19]};
}

Numbers times(const Numbers& a, const Numbers& b) {
    Numbers product(a.size() + b.size() - 1);
    for (std::size_t i = 0; i < a.size() * b.size(); ++i)
        product[i / b.size() + i % b.size()] += a[i / b.size()] * b[i % b.size()];
    return product;
}

Numbers piecewise_values(const char* interpolation) {
    const Array data{{4, 2}, {0.009, 2, 0.002, 1, 0.0045, 3, 0.006, -1}};
    const ir::Piecewise op =
        piecewise_operator(*make_object("Piecewise", {{"data", data}, {"interpolation", interpolation}}), 0.001);
    const std::size_t terms = op.coefficients->shape[1];
    Numbers values;
    for (const std::uint64_t step : {1, 2, 4, 7, 8, 9}) {
        const std::size_t piece = std::ranges::upper_bound(op.first_steps, step) - op.first_steps.begin() - 1;
        const double since = static_cast<double>(step - op.first_steps[piece]) * 0.001;
        double value = 0;
        for (std::size_t power = terms; power-- > 0;)
            value = value * since + op.coefficients->values[piece * terms + power];
        values.push_back(value);
    }
    return values;
}

Numbers white_signal(const ValueMap& given) {
    const Array table = white_signal_table(*make_object("WhiteSignal", given), 2, 0.001, 4);
    const std::size_t late = 300 % table.rows();
    return {table(1, 0), table(1, 1), table(late, 0), table(late, 1)};
}

}  // namespace

TEST_CASE("The stream has the words of std::mt19937") {
    RandomStream stream(123);
    std::mt19937 standard(123);
    int equal = 0;
    for (int i = 0; i < 2000; ++i) equal += stream.word() == standard() ? 1 : 0;
    CHECK(equal == 2000);
}

TEST_CASE("Filling gives what single draws give, at any alignment") {
    RandomStream bulk(5), single(5);
    for (const std::size_t count : {1, 2, 777, 3, 2000}) {
        Numbers found(2 * count), expected;
        bulk.fill_normal(std::span(found).first(count));
        bulk.fill_uniform(std::span(found).last(count));
        for (std::size_t i = 0; i < 2 * count; ++i) expected.push_back(i < count ? single.normal() : single.uniform());
        CHECK(found == expected);
        CHECK(bulk.word() == single.word());
    }
}

TEST_CASE("Distributions draw what Nengo's do") {
    check_near(last_draws("Uniform", {{"low", -2}, {"high", 3}}, 2),
               {0.1773588441098, 1.963356386585, -0.8756136498033});
    check_near(last_draws("Uniform", {{"low", -2}, {"high", 9}, {"integer", true}}, 2), {5, 2, 2});
    check_near(last_draws("Gaussian", {{"mean", 1}, {"std", 2}}, 3),
               {0.2645365635463, -0.08694254624328, -0.4548407069378});
    check_near(last_draws("Exponential", {{"scale", 0.5}, {"shift", 0.1}, {"high", 0.6}}, 1),
               {0.2209006722371, 0.6, 0.6});
    check_near(last_draws("Choice", {{"options", Array::vector({1, 2, 3})}, {"weights", Array::vector({1, 0, 2})}}, 1),
               {1, 3, 3});
    check_near(last_draws("PDF", {{"x", Array::vector({-1, 0, 2})}, {"p", Array::vector({0.1, 0.6, 0.3})}}, 1),
               {-0.5291775679751, 1.613653656805, 2});
    check_near(last_draws("SqrtBeta", {{"n", 1}}, 1), {0.6561014053614, 0.9384419189661, 0.8466572083196});
    check_near(last_draws("CosineSimilarity", {{"dimensions", 8}}, 1),
               {0.3165306603297, -0.4095145101877, -0.06083369646778});
    check_near(last_draws("UniformHypersphere", {{"min_magnitude", 0.5}}, 3),
               {-0.3282827378117, -0.4851695641667, -0.6493852266217});
    check_near(last_draws("ScatteredHypersphere", {}, 1), {0.1229749560406, 0.1829749560406, 0.4429749560406});
    check_near(last_draws("ScatteredHypersphere", {}, 2), {0.7654192568703, -0.6988522667093, -0.2016533893169});
    check_near(last_draws("ScatteredHypersphere", {{"surface", true}}, 27),
               {-0.3272538037299, -0.07527844267746, -0.1362705537954});
    check_near(last_draws("ScatteredHypersphere", {{"method", "sct"}}, 4),
               {0.9155807470662, 0.1842022126129, 0.02295457445509});
    check_near(last_draws("ScatteredHypersphere", {{"method", "tfww"}}, 5),
               {0.3665666840702, -0.4792091891897, 0.1054586731948});
    CHECK_THROWS_WITH(last_draws("Samples", {{"samples", Array::vector({1, 2})}}, 1), Contains("301 x 1 are needed"));
    CHECK_THROWS_WITH(last_draws("Choice", {{"options", Array::vector({1, 0})}}, 2), Contains("but 2 are needed"));
}

TEST_CASE("A distribution without spread gives the one value that is left") {
    CHECK(last_draws("Gaussian", {{"mean", 0.25}, {"std", 0}}, 2) == Numbers(3, 0.25));
    CHECK(last_draws("Exponential", {{"scale", 0}, {"shift", -2}}, 2) == Numbers(3, -2));
    CHECK(last_draws("Uniform", {{"low", 3}, {"high", 3}}, 2) == Numbers(3, 3));
    for (const char* sphere : {"UniformHypersphere", "ScatteredHypersphere"}) {
        const Numbers point = last_draws(sphere, {{"min_magnitude", 1}}, 3);
        CHECK(std::hypot(point[0], point[1], point[2]) == Approx(1).epsilon(1e-12));
    }
    CHECK_THROWS_WITH(make_object("Gaussian", {{"mean", 0}, {"std", -1}}), Contains("must be at least 0"));
}

TEST_CASE("In many dimensions the tables scatter points as exact angles do, but for a rotation") {
    const auto dot_products = [](const char* method) {
        RandomStream stream(1);
        const auto sphere = make_object("ScatteredHypersphere", {{"method", method}, {"surface", true}});
        return gram(sample(*sphere, 20, 100, stream), Transpose::yes).values;
    };
    check_near(dot_products("sct-approx"), dot_products("sct"), 2e-3);
}

TEST_CASE("A zero initial state uses up its draws") {
    const ValueMap start{{"adaptation", make_object("Uniform", {{"low", 1}, {"high", 2}})}};
    const auto state =
        start_neurons(*make_object("AdaptiveLIF", {{"initial_state", start}}), 2, 5, 0.001)[0].function.state;
    check_near(state[0].values->values, {0.892860151436, 0.3319798053012});
    CHECK(state[1].values->values == Numbers{0});
    check_near(state[2].values->values, {1.107656679936, 1.595052064206});
}

TEST_CASE("Solvers find Nengo's decoders") {
    check_near(decoders("Lstsq", {{"rcond", 0.45}}),
               {0.007610511366481, -0.0001987752882471, -0.005520353120276, -0.006949486619639});
    check_near(decoders("LstsqL2"), {0.007022366466882, -0.0002560362555584, -0.005110831511796, -0.00644203415416});
    check_near(decoders("LstsqL2", {}, 3),
               {0.00169601931025, 0.007806370042735, 0.003556442878158, 0.0005586800440195});
    check_near(decoders("LstsqL2nz"), {0.00727317306499, -0.0002267667608892, -0.005294001954577, -0.006680103175693});
    check_near(decoders("LstsqNoise"), {0.007682354680946, -0.001005596934191, -0.005015912224401, -0.007162227631894});
    check_near(decoders("LstsqMultNoise"),
               {0.007547999434422, -0.0001376710154915, -0.005577050908234, -0.007002880672871});
    check_near(decoders("LstsqL1", {{"l1", 0.05}}), {0.003026610556229, -0, -0.002098636131981, -0.0031790673904},
               1e-3);
    check_near(decoders("LstsqDrop"), {0.007005552628254, 0, -0.005192178604862, -0.006457752259657});
    check_near(decoders("Nnls"), {0.002559766329632, 0, 0, 0});
    check_near(decoders("NnlsL2"), {0.002990828013657, 0.004135455316193, 0, 0});
    check_near(decoders("NnlsL2nz"), {0.003003005828479, 0.00419261349681, 0, 0});
    CHECK(decoders("LstsqDrop", {{"drop", 1}}) == Numbers(4));
}

TEST_CASE("A system of several tiles is solved") {
    const Array tall = tabulate(1100, 701, [](int i, int j) { return std::sin(0.37 * i * j + i) + (i == j ? 30 : 0); });
    const Array solutions = tabulate(2, 701, [](int i, int j) { return std::cos(i + j); });
    const Array right_sides = multiply(multiply(tall, solutions, Transpose::no, Transpose::yes), tall, Transpose::yes);
    for (Array matrix : {gram(tall), gram(transposed(tall), Transpose::yes)}) {
        REQUIRE(factor_cholesky(matrix));
        Array rows = right_sides;
        solve_cholesky(matrix, rows);
        CHECK_THAT(rows.values, Catch::Approx(solutions.values).margin(1e-10));
    }
}

TEST_CASE("A singular system is explained") {
    RandomStream stream(0);
    const ArrayPtr one_silent = share({{3, 2}, {1, 0, 2, 0, 3, 0}});
    CHECK_THROWS_WITH(make_decoding(*make_object("LstsqL2", {{"reg", 0}}), one_silent, stream), Contains("raise reg"));
}

TEST_CASE("No nonnegative weight can be changed for the better, even with dependent vectors") {
    Array vectors = transposed(tabulate(30, 50, activity));
    std::copy_n(&vectors(0, 0), 30, &vectors(1, 0));
    Array residual = tabulate(30, 1, target);
    const Array weights{{50, 1}, nonnegative_least_squares(vectors, residual.values)};
    const Array fit = multiply(vectors, weights, Transpose::yes);
    for (std::size_t i = 0; i < fit.size(); ++i) residual.values[i] -= fit.values[i];
    const Array slopes = multiply(vectors, residual);
    for (std::size_t i = 0; i < weights.size(); ++i) {
        CHECK(weights.values[i] >= 0);
        CHECK((weights.values[i] > 0 ? std::abs(slopes.values[i]) : slopes.values[i]) < 1e-9);
    }
}

TEST_CASE("Filters respond as in Nengo") {
    CHECK(std::get<ir::FirstOrder>(discretize(*types::lowpass(0), 0.001)).rate == 1);
    CHECK(std::get<ir::FirstOrder>(discretize(*types::lowpass(0.01), 0.001)).rate == Approx(1 - std::exp(-0.1)));
    check_near(std::get<ir::MovingSum>(discretize(*make_object("Triangle", {{"t", 0.002}}), 0.001)).taps,
               {3. / 6, 2. / 6, 1. / 6});
    CHECK(std::get<ir::MovingSum>(discretize(*linear_filter({2}, {1, 0, 0}, {{"analog", false}}), 1)).taps ==
          Numbers{0, 2});
    check_near(response(make_object("Alpha", {{"tau", 0.01}})), {0.004678840160444, 0.01890578811757, 0.6642679377056});
    check_near(response(linear_filter({0.01, 0}, {0.01, 1})), {1, 1.200357624697, -0.1573056490724});
    check_near(response(linear_filter({2}, {1e-7, 7e-5, 0.02, 2})),
               {0.002796084095956, 0.01956597698663, 0.8956621270676});
    check_near(response(linear_filter({50}, {1, 0, 0})), {2.5e-05, 0.0001073880051665, 0.01345790916867});
    check_near(response(linear_filter({0.002, 1}, {5e-5, 0.012, 1}, {{"method", "bilinear"}})),
               {0.02222222222222, 0.07698686879, 0.7910259650129});
    check_near(response(linear_filter({0.5, 0.2, -0.1}, {1, -1.6, 0.7}, {{"analog", false}})),
               {0.5, 1.647760103331, -0.6095596582326});
    check_near(response(linear_filter({0.5, 0.2}, {1, -0.2, 0, 0.7}, {{"analog", false}})), {0, 0.5, 0.08614737481224});
}

TEST_CASE("Hard filters keep their accuracy in float32") {
    Numbers butterworth{1}, mirrored{1}, narrow{1}, slow{1};
    for (int pair = 0; pair < 5; ++pair) {
        const double damping = 2 * std::sin(std::numbers::pi * (2 * pair + 1) / 20);
        butterworth = times(butterworth, {1. / 3600, damping / 60, 1});
        mirrored = times(mirrored, {1. / 3600, -damping / 60, 1});
        narrow = times(narrow, {1, 20, std::pow(290 + 5 * pair, 2)});
        slow = times(slow, {1, 2, 1});
    }
    RandomStream stream(2);
    const Numbers input = sample(*make_object("Gaussian", {{"mean", 0.5}, {"std", 1}}), 3000, stream).values;
    for (const auto& filter : {linear_filter({1}, butterworth), linear_filter(mirrored, butterworth),
                               linear_filter({3.2e6, 0, 0, 0, 0, 0}, narrow), linear_filter({1}, slow)}) {
        const auto system = std::get<ir::StateSpace>(discretize(*filter, 0.001));
        check_near(simulate<float>(system, input), simulate<double>(system, input), 2e-5);
    }
}

TEST_CASE("Piecewise switches and interpolates as in Nengo") {
    check_near(piecewise_values("zero"), {0, 1, 3, -1, -1, 2});
    check_near(piecewise_values("nearest"), {0, 1, 3, -1, 2, 0});
    check_near(piecewise_values("linear"), {0, 1, 2.6, 2.22044604925e-16, 1, 0});
    check_near(piecewise_values("quadratic"), {0, 1, 3.658227848101, -1.970182841069, -0.9701828410689, 0});
    check_near(piecewise_values("cubic"), {0, 1, 3.94708994709, -2.830687830688, -2.311111111111, 0});
}

TEST_CASE("WhiteSignal is Nengo's, for a period of any length") {
    check_near(white_signal({{"period", 1}, {"high", 10}}),
               {0.1155861203991, -0.9083909761183, 0.1136607428928, -0.7499415657828});
    check_near(white_signal({{"period", 0.2015}, {"high", 500}, {"y0", 0.1}}),
               {0.09668278721898, 0.1016003909805, -0.5654075435685, -0.5891851949333});
    CHECK_THROWS_WITH(white_signal({{"period", 1}, {"high", 600}}), Contains("cannot show more than 500 Hz"));
    CHECK_THROWS_WITH(white_signal({{"period", 1e12}, {"high", 1}}), Contains("does not fit in memory"));
}

TEST_CASE("Processes become operators") {
    ir::Graph graph{.dt = 0.01};
    SECTION("PresentInput") {
        const ValueMap given{{"inputs", Array{{2, 2}, {1, 2, 3, 4}}}, {"presentation_time", 0.03}};
        add_process(graph, 0, *make_object("PresentInput", given), 2, 0);
        const expr::Program& program = *graph.operators.at(0).as<ir::Expression>()->program;
        CHECK(program.evaluate({}, 3 * graph.dt)[0].values == Numbers{1, 2});
        CHECK(program.evaluate({}, 4 * graph.dt)[0].values == Numbers{3, 4});
        CHECK(program.evaluate({}, 7 * graph.dt)[0].values == Numbers{1, 2});
        CHECK_THROWS_WITH(add_process(graph, 0, *make_object("PresentInput", given), 3, 0), Contains("must give 3"));
    }
    SECTION("FilteredNoise") {
        const ir::SignalId output = add_process(graph, 0, *make_object("FilteredNoise", {{"seed", 9}}), 4, 1);
        const ir::Noise& noise = *graph.operators.at(0).as<ir::Noise>();
        CHECK(noise.seed == 9);
        CHECK(noise.scale == Approx(10));
        CHECK(graph.operators.at(1).as<ir::Filter>()->input == graph.whole(noise.output));
        CHECK(graph.operators.at(1).as<ir::Filter>()->output == output);
    }
}
