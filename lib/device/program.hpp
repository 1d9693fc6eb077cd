#pragma once
#include <memory>
#include <optional>
#include <string>

#include "device/context.hpp"
#include "support/hash.hpp"

namespace nefsim::device {

/// A filter that decays to nothing would make a CPU crawl through denormals.
inline constexpr const char* build_options = "-cl-std=CL1.2 -cl-denorms-are-zero";

/// Equal for devices that compile alike.
Digest compiler_digest(const Device& device);

/// Compiled OpenCL C.
class Program {
public:
    /// If it does not compile, the compiler's log is thrown: as a bug where the driver `is_tested`, and elsewhere as an
    /// `Error` that blames the device.
    Program(const Context& context, const std::string& source);
    /// From the `binary` of a program of such a device. Nothing if the driver refuses it.
    static std::optional<Program> load(const Context& context, const std::string& binary);

    /// Each call gives a kernel with arguments of its own.
    Kernel kernel(const std::string& name) const;
    /// Empty if the driver gives none.
    std::string binary() const;

private:
    struct Handle;
    explicit Program(std::shared_ptr<const Handle> handle) : handle_(std::move(handle)) {}

    std::shared_ptr<const Handle> handle_;
};

}  // namespace nefsim::device
