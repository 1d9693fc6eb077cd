#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "support/files.hpp"

namespace nefsim {

/// What writing to a path that the user named may destroy.
struct Replacement {
    std::string subject;              // for messages: "--summary"
    std::string kind;                 // "a summary"
    std::vector<std::string> in_use;  // never replaced
    bool force = false;
};

/// The first line of the plain file at `path`, cut to `most` bytes. Empty if there is no such file.
std::string first_line(const std::string& path, std::size_t most);

/// Throws Error if `path` cannot be written, is in use, or, without `force`, has content and is not `is_same_kind`.
void check_output_path(const std::string& path, const Replacement& replacement, bool is_same_kind);

/// Throws Error if the name promises one of these other formats, in any letter case.
void refuse_extensions(const std::string& path, const std::vector<std::string>& others, const char* format,
                       const char* advice);

/// Text that takes the place of a file only once it is whole. Pipes, devices and "-", which is standard output, get it
/// as it comes. Every call may throw Error (cannot write).
class OutputFile {
public:
    explicit OutputFile(std::string path);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile() { discard(); }

    /// False once the reader of a pipe has left, which is its right: the rest is then dropped.
    bool write(std::string_view text);
    void finish();
    /// Removes the unfinished file. Any thread may call it.
    void discard() const;

private:
    [[noreturn]] void fail() const;

    std::string path_;
    std::string target_;
    std::string temporary_;  // empty for a stream
    Descriptor file_;
};

/// The same for a text that is at hand.
void write_file(const std::string& path, std::string_view content);

/// Whether text for `path` goes to a pipe, a device or standard output.
bool is_stream(const std::string& path);

/// `path` with symbolic links in its last part followed, so that renaming onto it keeps them.
std::string follow_links(const std::string& path);

}  // namespace nefsim
