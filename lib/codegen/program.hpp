#pragma once
#include <span>
#include <string>

#include "codegen/source.hpp"
#include "plan/details.hpp"

namespace nefsim::codegen {

/// The OpenCL C of a plan's own kernels, which are numbered as in its details. It holds none of the model's names or
/// real numbers, and a kernel's text does not depend on the other kernels.
class Code {
public:
    /// The buffers of fixed weights are the plan's own, or those of its pool.
    Code(const plan::Plan& plan, std::size_t fixed_buffers);

    const plan::Details& details() const { return *details_; }
    const plan::Calls& calls(std::size_t form) const { return calls_[form]; }
    std::uint32_t series() const;

    /// Its name in any program that has it.
    std::string function(std::size_t kernel) const;
    /// Of all the text that it depends on.
    Digest digest(std::size_t kernel) const;
    /// A program of these kernels.
    std::string source(std::span<const std::size_t> kernels) const;
    std::string source() const;
    /// Roughly what the kernel adds to the time that a program takes to compile.
    double compile_seconds(std::size_t kernel) const;

private:
    void add_form(Source& source, std::uint32_t form) const;
    void add_kernel(Source& source, std::size_t kernel) const;

    std::shared_ptr<const plan::Details> details_;
    Source common_;
    Digest common_digest_;
    std::vector<plan::Calls> calls_;     // by form
    std::vector<std::string> suffixes_;  // of the names of each form's functions
};

/// Equal for plans that have the same kernels for as many such buffers, and much quicker to find than their text.
Digest program_digest(const plan::Plan& plan);

}  // namespace nefsim::codegen
