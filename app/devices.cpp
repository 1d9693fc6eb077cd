#include <fmt/format.h>

#include "app/json.hpp"
#include "app/options.hpp"
#include "app/output.hpp"
#include "device/choice.hpp"
#include "device/drivers.hpp"
#include "device/measure.hpp"
#include "support/counts.hpp"
#include "support/files.hpp"

namespace nefsim::app {
namespace {

/// One line of a device's description, in both forms.
struct Attribute {
    std::string key;
    Json value;
    std::string label;
    std::string text;
};

Attribute words(const char* key, const char* label, const std::string& text) {
    return {key, text, label, printable(text)};
}
Attribute count(const char* key, const char* label, std::uint64_t n) { return {key, n, label, describe_count(n)}; }
Attribute bytes(const char* key, const char* label, std::uint64_t n) { return {key, n, label, describe_bytes(n)}; }
Attribute feature(const char* key, const char* label, bool has) { return {key, has, label, has ? "yes" : "no"}; }
Attribute latency(const char* key, const char* label, double s) { return {key, s * 1e6, label, describe_seconds(s)}; }
Attribute rate(const char* key, const char* label, double bytes_a_second) {
    return {key, bytes_a_second * 1e-9, label, fmt::format("{:.1f} GB/s", bytes_a_second * 1e-9)};
}

std::vector<Attribute> attributes_of(const device::Device& device) {
    const target::Target& limits = device.target;
    return {words("kind", "kind", device.kind),
            words("vendor", "vendor", device.vendor),
            words("platform", "platform", device.platform),
            words("opencl_version", "version", device.opencl_version),
            words("driver_version", "driver", device.driver_version),
            count("compute_units", "compute units", limits.compute_units),
            count("clock_mhz", "clock, MHz", device.clock_mhz),
            count("float_width", "floats in a vector", limits.float_width),
            count("max_group_size", "largest work-group", limits.max_group_size),
            bytes("memory_bytes", "memory", limits.memory_bytes),
            bytes("max_buffer_bytes", "largest buffer", limits.max_buffer_bytes),
            bytes("local_memory_bytes", "local memory", device.local_memory_bytes),
            feature("software", "software", device::is_software(device)),
            feature("float64", "float64", limits.has_float64),
            feature("atomics64", "64-bit atomics", limits.has_atomics64),
            feature("ptx", "inline PTX", limits.has_ptx)};
}

std::vector<Attribute> attributes_of(const device::Measurements& found) {
    return {latency("queued_launch_us", "launch, queued", found.queued_launch_seconds),
            latency("awaited_launch_us", "launch, awaited", found.awaited_launch_seconds),
            rate("read_gb_per_s", "read by a kernel", found.read_rate),
            rate("pinned_download_gb_per_s", "to the host, pinned", found.pinned_download_rate),
            rate("pageable_download_gb_per_s", "to the host, pageable", found.pageable_download_rate),
            rate("pinned_upload_gb_per_s", "from the host, pinned", found.pinned_upload_rate),
            rate("pageable_upload_gb_per_s", "from the host, pageable", found.pageable_upload_rate),
            rate("zero_by_fill_gb_per_s", "zeroing by fill", found.zero_by_fill_rate),
            rate("zero_by_copy_gb_per_s", "zeroing by copy", found.zero_by_copy_rate)};
}

/// Null if $NEFSIM_DEVICE matches none that is fit: this command is how one finds that out.
const device::Device* default_device(const std::vector<device::Device>& devices) {
    try {
        return &device::choose_device(devices, "");
    } catch (const Error& error) {
        print_warning(error.problems().front());
        return nullptr;
    }
}

/// The one that a run would get, or else the best, so that it can be shown with its fault.
const device::Device* named_device(const std::vector<device::Device>& devices, const std::string& wish) {
    try {
        return &device::choose_device(devices, wish);
    } catch (const Error&) {
        return device::rank_devices(devices, wish).front();
    }
}

Json device_json(const device::Device& device, bool is_default, const std::vector<Attribute>& attributes) {
    std::vector<Json::Field> fields = {{"number", device.number}, {"name", device.name}, {"default", is_default}};
    for (const Attribute& attribute : attributes) fields.emplace_back(attribute.key, attribute.value);
    return Json::object(fields);
}

void print_device(const device::Device& device, bool is_default, const std::vector<Attribute>& attributes) {
    print(fmt::format("{}: {}{}", device.number, printable(device.name), is_default ? " (the default)" : ""));
    std::vector<Row> rows;
    rows.reserve(attributes.size());
    for (const Attribute& attribute : attributes) rows.push_back({attribute.label, attribute.text});
    print_table("<<", rows);
}

int execute_devices(const Arguments& arguments) {
    device::prepare_drivers();
    const std::vector<device::Device> devices = device::list_devices();
    const device::Device* preferred = default_device(devices);
    const device::Device* only =
        arguments.has("--device") ? named_device(devices, arguments.text("--device")) : nullptr;
    std::vector<Json> listed;
    for (const device::Device& device : devices) {
        if (only != nullptr && &device != only) continue;
        std::vector<Attribute> attributes = attributes_of(device);
        const std::string fault = device::why_unfit(device);
        attributes.push_back(feature("usable", "usable", fault.empty()));
        if (!fault.empty()) {
            attributes.push_back(words("fault", "why not", fault));
        } else if (arguments.has("--measure")) {
            const std::vector<Attribute> measured = attributes_of(device::measure(device::Context(device)));
            attributes.insert(attributes.end(), measured.begin(), measured.end());
        }
        if (arguments.has("--json")) {
            listed.push_back(device_json(device, &device == preferred, attributes));
        } else {
            print_device(device, &device == preferred, attributes);
        }
    }
    if (arguments.has("--json")) print(Json::object({{"devices", Json::list(listed)}}).text());
    return 0;
}

}  // namespace

Command devices_command() {
    return {"devices",
            "Lists the OpenCL devices",
            {{"--measure", "", "Also times launches, reading, transfers and zeroing"}, device_option(), json_option()},
            "  nefsim devices\n"
            "  nefsim devices --device gpu --measure",
            execute_devices};
}

}  // namespace nefsim::app
