#pragma once
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace nefsim {

/// The program's exit codes. Any exception other than `Error` is a bug.
enum class Exit : int { done = 0, bug = 1, bad_input = 2, no_resources = 3, bad_value = 4, cannot_write = 5 };

/// A place in a user's file. Lines and columns count from 1; 0 means unknown.
struct Location {
    std::shared_ptr<const std::string> file;
    std::uint32_t line = 0;
    std::uint32_t column = 0;
};

/// The kind of a problem, for a caller that treats some kinds apart.
enum class Fault : std::uint8_t { other, unknown_key, wrong_value, too_large };

/// One thing wrong. The first line of `message` says what was found; later lines say why, and what would work.
/// The message is for people: code decides by `code` and `field`.
struct Problem {
    Location where;
    std::string message;
    Fault code = Fault::other;
    std::string field{};  ///< The key at fault, or its dotted path, as far as the thrower knows it.
};

/// "file:line:column: error: message", with later lines indented and control characters escaped.
std::string to_text(const Problem& problem, const char* severity = "error");

/// A failure that the user can mend. `what()` is the text of all its problems.
class Error : public std::runtime_error {
public:
    Error(Exit code, std::vector<Problem> problems);
    Error(Exit code, std::string message);
    /// Bad input at a known place.
    Error(Location where, std::string message, Fault fault = Fault::other, std::string field = {});

    Exit code() const { return code_; }
    const std::vector<Problem>& problems() const { return problems_; }

private:
    Exit code_;
    std::vector<Problem> problems_;
};

/// `text` with control characters written as \xNN, so that a user's name cannot drive a terminal.
std::string printable(std::string_view text);

}  // namespace nefsim
