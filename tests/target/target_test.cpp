#include <catch2/catch.hpp>

#include "target/machine.hpp"

using namespace nefsim;
using target::Target;

TEST_CASE("Tuning falls back from the device to its vendor to its kind") {
    const Target any({.kind = "gpu", .vendor = "Someone"});
    const Target h100({.kind = "gpu", .vendor = "NVIDIA Corporation", .name = "NVIDIA H100", .has_ptx = true});
    const Target h200({.kind = "gpu", .vendor = "NVIDIA Corporation", .name = "NVIDIA H200", .has_ptx = true});
    CHECK(any.tuning.max_teams == 8);
    CHECK(h200.tuning.lanes == any.tuning.lanes);
    CHECK(h200.tuning.max_teams == 16);
    CHECK(h100.tuning.unit_bytes_per_second > any.tuning.unit_bytes_per_second);
    CHECK(h200.tuning.unit_bytes_per_second > h100.tuning.unit_bytes_per_second);
}

TEST_CASE("What needs PTX is not given to a vendor's older devices") {
    const Target old({.kind = "gpu", .vendor = "NVIDIA Corporation"});
    CHECK(old.tuning.max_teams == 8);
    CHECK(old.tuning.barrier_seconds == 0);
}

TEST_CASE("Overrides win, and a mistake in them is reported") {
    CHECK(Target({}, R"({"barrier_polls": 3})").tuning.barrier_polls == 3);
    CHECK_THROWS_WITH(Target({}, R"({"barier_polls": 3})"), Catch::Contains("unknown key barier_polls"));
    CHECK_THROWS_WITH(Target({}, "barrier_polls=3"), Catch::Contains("JSON object"));
    CHECK_THROWS_WITH(Target({}, R"({"barrier_polls": "few"})"), Catch::Contains("JSON object"));
}

TEST_CASE("A pack is a vector register on a CPU, and a team on a GPU") {
    CHECK(target::Machine(Target({.float_width = 16}), Precision::float32).width == 16);
    CHECK(target::Machine(Target({.float_width = 16}), Precision::float64).width == 4);
    CHECK(target::Machine(Target({.kind = "gpu", .float_width = 4}), Precision::float64).width == 32);
}

TEST_CASE("A GPU's rate follows its clock and its speed in float64, and a CPU's does not follow its clock") {
    const auto rate = [](const char* kind, std::uint32_t mhz, Precision precision) {
        return target::Machine(Target({.kind = kind, .clock_mhz = mhz}), precision).device_rate();
    };
    CHECK(rate("gpu", 2000, Precision::float32) == Approx(2 * rate("gpu", 1000, Precision::float32)));
    CHECK(rate("gpu", 1000, Precision::float64) < rate("gpu", 1000, Precision::float32));
    CHECK(rate("cpu", 2000, Precision::float32) == rate("cpu", 1000, Precision::float32));
}

TEST_CASE("Small runs share the device evenly, and a large one keeps more of it") {
    target::Machine machine(Target({.kind = "gpu", .compute_units = 60}), Precision::float32);
    machine.share_among(6, 1);
    CHECK(machine.groups == 10);
    machine.share_among(240, 1e9);
    CHECK(machine.groups == 60);
    machine.share_among(240, 1);
    CHECK(machine.groups == 1);
    CHECK(machine.crowding == 4);
}
