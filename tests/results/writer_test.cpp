#include "results/writer.hpp"

#include <sys/resource.h>

#include <array>
#include <catch2/catch.hpp>
#include <numeric>

#include "results/learned.hpp"
#include "results/names.hpp"
#include "results/sweep_reader.hpp"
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

const LearnedLayout weights{"connections/a[:n//2]->b.neurons#2", {1, 2}};
const LearnedLayout encoders{"ensembles/net.größe", {2, 1}};

Layout small_layout() {
    Layout layout{.steps = 3, .dt = 0.5, .device = "test", .command = "nefsim run m.json", .model = "{}"};
    layout.probes = {{"x", ProbeKind::samples, {2}, 3}, {"never", ProbeKind::samples, {4, 5}, 0}};
    for (const LearnedLayout& each : {weights, encoders})
        layout.arrays.push_back({member_path("learned", each.member), each.shape});
    return layout;
}

/// Row k of the probe "x" is (k, -k).
void write_step(Writer& writer, std::uint64_t step, std::size_t slot = 0) {
    const std::array row{static_cast<float>(step), -static_cast<float>(step)};
    Writer::Buffer buffer(writer);
    buffer.add_rows(slot, writer.layout().probe_named("x"), {2}, std::as_bytes(std::span(row)),
                    Values{0.5 * static_cast<double>(step)});
    if (!writer.layout().sweep) buffer.set_outcome(0, {.steps = step});
    buffer.flush();
}

/// Neurons 0 to `count` - 1 fire.
void write_spikes(Writer& writer, std::uint64_t step, std::size_t count, std::size_t slot = 0) {
    std::vector<std::uint32_t> neurons(count);
    std::iota(neurons.begin(), neurons.end(), 0U);
    Writer::Buffer buffer(writer);
    buffer.add_events(slot, writer.layout().probe_named("spikes"), Values(count, 0.5 * static_cast<double>(step)),
                      neurons);
    buffer.flush();
}

/// Each of the matrices is (0.5, -2).
void end_run(Writer& writer, RunOutcome outcome, const std::vector<LearnedLayout>& learned = {}, std::size_t slot = 0) {
    Writer::Buffer buffer(writer);
    for (const LearnedLayout& each : learned)
        buffer.add_array(slot, member_path("learned", each.member), {each.shape, {0.5, -2}});
    buffer.set_outcome(slot, outcome);
    buffer.flush();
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
    writer->publish();
    write_step(*writer, 1);
    write_step(*writer, 2);
    CHECK(status_of(path) == "running");
    CHECK(number_of(path, "steps") == 2);
    CHECK(read_dataset(path, "probes/x/t").values == Values{0.5, 1, 0});
    CHECK(read_dataset(path, "probes/never/data").shape == Shape{0, 4, 5});
    CHECK_THROWS_WITH(read_learned(path, {weights}), Contains("'running'") && Contains("only a complete run"));

    SECTION("that goes to its end") {
        write_step(*writer, 3);
        end_run(*writer, {RunStatus::complete, false, 3}, {weights, encoders});
        writer->finish();
        CHECK(status_of(path) == "complete");
        CHECK(number_of(path, "stopped") == 0);
        CHECK(read_dataset(path, "probes/x/data") == Array{{3, 2}, {1, -1, 2, -2, 3, -3}});
        CHECK(read_learned(path, {encoders, weights}) == std::vector<Array>{{{2, 1}, {0.5, -2}}, {{1, 2}, {0.5, -2}}});
        CHECK_THROWS_WITH(read_learned(path, {{weights.member, {1, 3}}}), Contains("1 x 2 there, but 1 x 3"));
        CHECK_THROWS_WITH(read_learned(path, {{"ensembles/e", {1, 3}}}),
                          Contains("lacks the encoders of ensemble 'e'") && Contains("net.größe"));
    }
    SECTION("that stops early") {
        end_run(*writer, {RunStatus::complete, true, 2}, {encoders});
        writer->finish();
        CHECK(number_of(path, "stopped") == 1);
        CHECK(read_dataset(path, "probes/x/data") == Array{{2, 2}, {1, -1, 2, -2}});
        CHECK(read_learned(path, {encoders})[0].values == Values{0.5, -2});
    }
    SECTION("that fails") {
        end_run(*writer, {RunStatus::failed, false, 2});
        writer->finish();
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
    layout.probes.push_back({.name = "spikes", .kind = ProbeKind::events});
    layout.probes.push_back({.name = "silent", .kind = ProbeKind::events});
    Writer writer(Destination::named(path, false), layout);
    writer.publish();
    std::vector<std::uint32_t> neurons(100000);
    std::iota(neurons.begin(), neurons.end(), 0U);
    Values all_times;
    Values all_neurons;
    for (std::uint64_t step = 1; step <= 3; ++step) {
        const Values times(neurons.size(), 0.5 * static_cast<double>(step));
        write_spikes(writer, step, neurons.size());
        write_step(writer, step);
        all_times.insert(all_times.end(), times.begin(), times.end());
        all_neurons.insert(all_neurons.end(), neurons.begin(), neurons.end());
    }
    CHECK(status_of(path) == "running");
    end_run(writer, {RunStatus::complete, false, 3});
    writer.finish();

    CHECK((read_dataset(path, "probes/spikes/t").values == all_times));
    CHECK((read_dataset(path, "probes/spikes/neuron").values == all_neurons));
    CHECK(read_dataset(path, "probes/silent/t").shape == Shape{0});
    CHECK(read_dataset(path, "probes/x/data").values == Values{1, -1, 2, -2, 3, -3});
    CHECK(std::filesystem::file_size(path) < 12 * all_times.size() + 50000);
}

TEST_CASE("the unfinished runs of a sweep are taken up where they were secured") {
    const ScratchFolder folder;
    const std::string path = folder / "r.h5";
    Layout layout = small_layout();
    layout.sweep = {.id = "id", .total_runs = 13, .first_run = 10, .runs = 3};
    layout.probes = {{"x", ProbeKind::samples, {2}, 3, {0.5, 1, 1.5}}, {"spikes", ProbeKind::events}};
    Rows secured;
    {
        Writer writer(Destination::named(path, false), layout);
        writer.publish();
        for (std::uint64_t step = 1; step <= 3; ++step) {
            for (const std::size_t slot : {2, 1, 0}) {
                write_step(writer, step, slot);
                write_spikes(writer, step, slot == 0 ? 1 : 2, slot);
            }
            if (step == 1) secured = writer.rows(1);
        }
        end_run(writer, {RunStatus::complete, false, 3}, {weights}, 0);
    }
    CHECK(secured == Rows{{"spikes", 2}, {"x", 1}});
    const SweepReader earlier(path);
    Writer writer(Destination::named(path, true), layout);

    SECTION("with nothing that came later") {
        earlier.copy_runs(writer, {{1, secured}});
        writer.publish();
        CHECK(writer.rows(1) == secured);
        CHECK(read_dataset(path, "probes/spikes/run").values.at(0) == 11);
        write_spikes(writer, 2, 1, 1);
        end_run(writer, {RunStatus::failed, false, 2}, {}, 1);
        end_run(writer, {RunStatus::failed}, {}, 2);
        writer.finish();
        CHECK(read_dataset(path, "probes/spikes/run").values == Values{10, 10, 10, 11, 11, 11});
        CHECK(read_dataset(path, "probes/spikes/t").values == Values{0.5, 1, 1.5, 0.5, 0.5, 1});
        Values x = read_dataset(path, "probes/x/data").values;
        std::ranges::replace_if(
            x, [](double value) { return std::isnan(value); }, 0);
        CHECK(x == Values{1, -1, 2, -2, 3, -3, 1, -1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0});
        CHECK(read_learned(path, {weights}, 10)[0].values == Values{0.5, -2});
    }
    SECTION("unless the file has less") {
        secured["spikes"] = 7;
        CHECK_THROWS_WITH(earlier.copy_runs(writer, {{1, secured}}), Contains("probe spikes lacks samples"));
    }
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
    Writer(Destination::named(folder / "link.h5", false), {}).finish();
    CHECK(std::filesystem::is_symlink(folder / "link.h5"));
    CHECK(status_of(folder / "real.h5") == "interrupted");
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
