#include "results/writer.hpp"

#include <sys/resource.h>

#include <array>
#include <catch2/catch.hpp>
#include <numeric>

#include "results/learned.hpp"
#include "scratch_folder.hpp"
#include "support/hdf5.hpp"
#include "support/hdf5_read.hpp"
#include "support/output_file.hpp"

using Catch::Contains;
using namespace nefsim;
using namespace nefsim::results;
using tests::ScratchFolder;

namespace {

using Names = std::vector<std::string>;
using Values = std::vector<double>;

const LearnedLayout weights{{LearnedName::Kind::connection, "a[:n//2]->b.neurons#2"}, {1, 2}};
const LearnedLayout encoders{{LearnedName::Kind::ensemble, "net.größe"}, {2, 1}};
constexpr std::array<float, 2> two_values{0.5F, -2};

Layout small_layout() {
    Layout layout{.steps = 3, .dt = 0.5, .device = "test", .command = "nefsim run m.json", .model = "{}"};
    layout.probes = {{"x", {2}, 3}, {"never", {4, 5}, 0}};
    layout.learned = {weights, encoders};
    return layout;
}

/// Row k of the probe "x" is (k, -k).
void write_step(Writer& writer, std::uint64_t step) {
    const std::array row{static_cast<float>(step), -static_cast<float>(step)};
    writer.append_rows(0, row.data(), Values{0.5 * static_cast<double>(step)});
    writer.commit(step);
}

std::string status_of(const std::string& path) { return hdf5::read_text_attribute(hdf5::open_file(path), "status"); }

std::int64_t number_of(const std::string& path, const char* name) {
    const hdf5::Handle file = hdf5::open_file(path);
    std::int64_t number = -1;
    hdf5::check(H5Aread(hdf5::Handle(H5Aopen(file, name, H5P_DEFAULT)), H5T_NATIVE_INT64, &number));
    return number;
}

template <class Action>
std::pair<Exit, std::string> refusal(Action action) {
    try {
        action();
    } catch (const Error& error) {
        return {error.code(), error.what()};
    }
    return {Exit::done, ""};
}

}  // namespace

TEST_CASE("a result is readable at every stage of a run") {
    const ScratchFolder folder;
    const std::string path = folder / "r.h5";
    auto writer = std::make_unique<Writer>(Destination::named(path, false), small_layout());
    write_step(*writer, 1);
    write_step(*writer, 2);
    CHECK(status_of(path) == "running");
    CHECK(number_of(path, "steps") == 2);
    CHECK(read_dataset(path, "probes/x/t").values == Values{0.5, 1, 0});
    CHECK(read_dataset(path, "probes/never/data").shape == Shape{0, 4, 5});
    CHECK_THROWS_WITH(read_learned(path, {weights}), Contains("'running'") && Contains("only a complete run"));

    SECTION("that goes to its end") {
        write_step(*writer, 3);
        writer->write_learned(0, two_values.data());
        writer->write_learned(1, two_values.data());
        writer->finish(Status::complete, 3);
        CHECK(status_of(path) == "complete");
        CHECK(number_of(path, "stopped") == 0);
        CHECK(read_dataset(path, "probes/x/data") == Array{{3, 2}, {1, -1, 2, -2, 3, -3}});
        CHECK(read_learned(path, {encoders, weights}) == std::vector<Array>{{{2, 1}, {0.5, -2}}, {{1, 2}, {0.5, -2}}});
        CHECK_THROWS_WITH(read_learned(path, {{weights.name, {1, 3}}}), Contains("1 x 2 there, but 1 x 3"));
        CHECK_THROWS_WITH(read_learned(path, {{{LearnedName::Kind::ensemble, "e"}, {1, 3}}}),
                          Contains("lacks the encoders of ensemble 'e'") && Contains("net.größe"));
    }
    SECTION("that stops early") {
        writer->write_learned(1, two_values.data());
        writer->finish(Status::complete, 2, true);
        CHECK(number_of(path, "stopped") == 1);
        CHECK(read_dataset(path, "probes/x/data") == Array{{2, 2}, {1, -1, 2, -2}});
        CHECK(read_learned(path, {encoders})[0].values == Values{0.5, -2});
    }
    SECTION("that fails") {
        writer->finish(Status::failed, 2);
        CHECK(status_of(path) == "failed");
        CHECK(read_dataset(path, "probes/x/t").values == Values{0.5, 1});
        CHECK(!hdf5::exists(hdf5::open_file(path), "learned"));
    }
    SECTION("that is abandoned") {
        writer.reset();
        CHECK(status_of(path) == "interrupted");
        CHECK(read_dataset(path, "probes/x/data").values == Values{1, -1, 2, -2, 0, 0});
    }
    CHECK(folder.files() == Names{"r.h5"});
}

TEST_CASE("events outgrow their room, and end at 12 bytes each") {
    const ScratchFolder folder;
    const std::string path = folder / "r.h5";
    Layout layout = small_layout();
    layout.probes.push_back({.name = "spikes", .events = true});
    layout.probes.push_back({.name = "silent", .events = true});
    Writer writer(Destination::named(path, false), layout);
    std::vector<std::uint32_t> neurons(100000);
    std::iota(neurons.begin(), neurons.end(), 0U);
    Values all_times;
    Values all_neurons;
    for (std::uint64_t step = 1; step <= 3; ++step) {
        const Values times(neurons.size(), 0.5 * static_cast<double>(step));
        writer.append_events(2, times, neurons);
        write_step(writer, step);
        all_times.insert(all_times.end(), times.begin(), times.end());
        all_neurons.insert(all_neurons.end(), neurons.begin(), neurons.end());
    }
    CHECK(status_of(path) == "running");
    writer.finish(Status::complete, 3);

    CHECK((read_dataset(path, "probes/spikes/t").values == all_times));
    CHECK((read_dataset(path, "probes/spikes/neuron").values == all_neurons));
    CHECK(read_dataset(path, "probes/silent/t").shape == Shape{0});
    CHECK(read_dataset(path, "probes/x/data").values == Values{1, -1, 2, -2, 3, -3});
    CHECK(std::filesystem::file_size(path) < 12 * all_times.size() + 50000);
}

TEST_CASE("a destination is refused before anything is harmed") {
    const ScratchFolder folder;
    const std::string path = folder / "r.h5";
    write_file(path, "earlier");
    const auto check = [&](auto action, Exit code, const char* words) {
        const auto [found, message] = refusal(action);
        CHECK(found == code);
        CHECK_THAT(message, Contains(words));
        CHECK(read_file(path) == "earlier");
    };
    check([&] { Destination::named(path, false); }, Exit::bad_input, "--force");
    check([&] { Destination::named(folder.path(), true); }, Exit::cannot_write, "it is a folder");
    check([&] { Destination::named(folder / "no/r.h5", true); }, Exit::cannot_write, "folder does not exist");
    {
        const Destination held = Destination::named(path, true);
        check([&] { Destination::named(path, true); }, Exit::cannot_write, "another run is writing it");
    }

    Layout layout = small_layout();
    const auto start = [&] { const Writer writer(Destination::named(path, true), layout); };
    layout.probes[0].rows = UINT64_MAX / 2;
    check(start, Exit::cannot_write, "no disk has space");
    layout.probes[0].rows = std::uint64_t{1} << 55;
    check(start, Exit::cannot_write, "of free space");

    layout.probes[0].rows = 1 << 24;
    rlimit usual{};
    REQUIRE(getrlimit(RLIMIT_FSIZE, &usual) == 0);
    const rlimit low{1 << 26, usual.rlim_max};
    REQUIRE(setrlimit(RLIMIT_FSIZE, &low) == 0);
    check(start, Exit::cannot_write, "(ulimit -f) is 64 MiB");
    setrlimit(RLIMIT_FSIZE, &usual);
    CHECK(folder.files() == Names{"r.h5"});
}

TEST_CASE("a link to a result stays a link") {
    const ScratchFolder folder;
    std::filesystem::create_symlink("real.h5", folder / "link.h5");
    Writer(Destination::named(folder / "link.h5", false), {}).finish(Status::complete, 0);
    CHECK(std::filesystem::is_symlink(folder / "link.h5"));
    CHECK(status_of(folder / "real.h5") == "complete");
}

TEST_CASE("the default name passes over files and over runs that are starting") {
    const ScratchFolder folder;
    const auto before = std::filesystem::current_path();
    std::filesystem::current_path(folder.path());
    {
        write_file("m.h5", "");
        const Destination second = Destination::first_free("models/m.json");
        CHECK(second.path() == "m-2.h5");
        CHECK(Destination::first_free("m.json").path() == "m-3.h5");
    }
    std::filesystem::current_path(before);
    CHECK(folder.files() == Names{"m.h5"});
}
