#include "device/choice.hpp"

#include <catch2/catch.hpp>
#include <cstdlib>

#include "device/drivers.hpp"
#include "device/program.hpp"
#include "support/error.hpp"

namespace nefsim::device {
namespace {

using Catch::Contains;

Device made_up(const char* name, const char* platform, const char* kind, const char* version = "OpenCL 3.0") {
    Device device;
    device.name = name;
    device.platform = platform;
    device.kind = kind;
    device.opencl_version = version;
    return device;
}

Device pocl() {
    Device device = made_up("pthread-haswell", "Portable Computing Language", "cpu");
    device.driver = Driver::pocl;
    return device;
}

Device nvidia() { return made_up("NVIDIA T4", "NVIDIA CUDA", "gpu"); }
Device clover() { return made_up("AMD CAYMAN", "Clover", "gpu", "OpenCL 1.1 Mesa 22.3.6"); }

std::vector<Device> listed(std::vector<Device> devices) {
    unsetenv("NEFSIM_DEVICE");
    for (unsigned i = 0; i < devices.size(); ++i) devices[i].number = i;
    return devices;
}

std::string passes(const Device&) { return ""; }

template <class Action>
std::string refusal(const Action& action) {
    try {
        action();
    } catch (const Error& error) {
        CHECK(error.code() == Exit::no_resources);
        return error.what();
    }
    return "";
}

TEST_CASE("software devices come last, whatever they claim") {
    Device software = made_up(
        GENERATE("llvmpipe (LLVM 15.0.6, 256 bits)", "softpipe", "zink Vulkan 1.3(lavapipe)", "SwiftShader Device",
                 "Microsoft Basic Render Driver", "Oclgrind Simulator", "Intel(R) FPGA Emulation Device"),
        "any", GENERATE("cpu", "gpu"));
    software.clock_mhz = 9000;
    CHECK(choose_device(listed({software, pocl()}), "", {}, passes).number == 1);
    CHECK(choose_device(listed({software, pocl()}), "cpu", {}, passes).number == 1);
    CHECK(choose_device(listed({software, pocl(), nvidia()}), "gpu", {}, passes).number == 2);
    CHECK(choose_device(listed({software, pocl()}), "0", {}, passes).number == 0);
    CHECK(choose_devices(listed({software, pocl(), nvidia()}), {"all"}, {}, passes).size() == 2);
    CHECK(choose_devices(listed({software, pocl()}), {"all", "0"}, {}, passes).size() == 2);
    CHECK(choose_devices(listed({software}), {"all"}, {}, passes).size() == 1);
}

TEST_CASE("OpenCL 1.1 is passed over, or refused") {
    const std::vector<Device> devices = listed({clover(), pocl()});
    CHECK(choose_device(devices, "").number == 1);
    CHECK(choose_devices(devices, {"all"}).size() == 1);
    CHECK_THAT(refusal([&] { choose_device(devices, "gpu"); }), Contains("AMD CAYMAN") && Contains("OpenCL 1.1"));
    CHECK_THAT(refusal([&] { choose_devices(listed({clover()}), {"all"}); }), Contains("1.2 is needed"));
}

TEST_CASE("devices are tried only until one passes") {
    const std::vector<Device> devices = listed({made_up("llvmpipe", "rusticl", "cpu"), pocl()});
    std::vector<unsigned> tried;
    const auto check = [&](const Device& device) {
        tried.push_back(device.number);
        return device.number == 0 ? "it miscounts" : "";
    };
    choose_device(devices, "", {}, check);
    CHECK(tried == std::vector{1U});
    CHECK_THAT(refusal([&] { choose_device(devices, "llvmpipe", {}, check); }), Contains("it miscounts"));
}

TEST_CASE("each device that is passed over gets one warning") {
    const std::vector<Device> devices =
        listed({pocl(), made_up("gfx1030", "AMD", "gpu"), made_up("llvmpipe", "", "cpu")});
    const auto check = [](const Device& device) { return device.number == 0 ? "" : "it cannot be opened"; };
    std::vector<std::string> warnings;
    const Warn warn = [&](const Problem& problem) { warnings.push_back(problem.message); };
    choose_device(devices, "cpu", warn, check);
    refusal([&] { choose_device(devices, "gpu", warn, check); });
    CHECK(warnings.empty());

    SECTION("by default") { CHECK(choose_device(devices, "", warn, check).number == 0); }
    SECTION("in a sweep") {
        using Wishes = std::vector<std::string>;
        const Wishes wishes = GENERATE(Wishes{}, Wishes{"all"}, Wishes{"all", ""});
        CHECK(choose_devices(devices, wishes, warn, check).size() == 1);
    }
    REQUIRE(warnings.size() == 1);
    CHECK_THAT(warnings[0], Contains("gfx1030") && Contains("it cannot be opened") && Contains("passed over"));
}

TEST_CASE("tested drivers run no test kernel") {
    // These have no handle to run it with.
    CHECK(why_unfit(pocl()).empty());
    CHECK(why_unfit(nvidia()).empty());
}

TEST_CASE("an untested driver is judged by what it does") {
    prepare_drivers();
    Device device = choose_device(list_devices(), "pocl");
    CHECK_THROWS_WITH(Program(Context(device), "no_such_type x;"), !Contains("--device"));
    device.name = "llvmpipe";
    REQUIRE_FALSE(is_tested(device));
    CHECK(why_unfit(device).empty());
    CHECK_THAT(refusal([&] { Program(Context(device), "no_such_type x;"); }),
               Contains("llvmpipe") && Contains("no_such_type"));
}

TEST_CASE("other OpenCL errors are our bug only on a tested driver") {
    prepare_drivers();
    Device device = choose_device(list_devices(), "pocl");
    const bool is_ours = GENERATE(true, false);
    if (!is_ours) device.name = "llvmpipe";
    const Context context(device);
    const Program program(context, "kernel void k(uint n) {}");
    Kernel kernel = program.kernel("k");
    Queue queue(context);
    const auto check = [&](const auto& action, const char* words) {
        if (is_ours) {
            CHECK_THROWS_WITH(action(), Contains(words) && !Contains("--device"));
        } else {
            CHECK_THAT(refusal(action), Contains(words) && Contains("llvmpipe") && Contains("--device"));
        }
    };
    check([&] { program.kernel("missing"); }, "creating the kernel missing");
    check([&] { kernel.set(1, 0U); }, "setting an argument");
    check([&] { queue.launch(kernel, {}); }, "launching a kernel");
    check([&] { queue.fill(Buffer(context, 8), 8, 8, 0); }, "filling a buffer");
}

}  // namespace
}  // namespace nefsim::device
