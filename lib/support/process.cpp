#include "support/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <sstream>

#include "support/files.hpp"

namespace nefsim {
namespace {

/// Returns 0 or an errno value. The child gets none of our blocked signals, and has `file` as its `stream`. One that
/// reads it works in the background.
int spawn(pid_t& child, std::vector<std::string>& words, int file, int stream) {
    const bool is_background = stream == STDIN_FILENO;
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | (is_background ? POSIX_SPAWN_SETPGROUP : 0));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, file, stream);
    for (const int unheard : {STDOUT_FILENO, STDERR_FILENO}) {
        if (is_background) posix_spawn_file_actions_addopen(&actions, unheard, "/dev/null", O_WRONLY, 0);
    }
    const int failure = posix_spawnp(&child, arguments[0], &actions, &attributes, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

}  // namespace

std::string shell_word(const std::string& word) {
    const auto is_plain = [](unsigned char c) {
        return std::isalnum(c) != 0 || std::string_view("-_./=:,+@%").find(static_cast<char>(c)) != std::string::npos;
    };
    if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
    std::string quoted = "'";
    for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
    return quoted + "'";
}

bool is_installed(const std::string& program) {
    const char* path = std::getenv("PATH");
    std::istringstream folders(path != nullptr ? path : "/usr/bin:/bin");
    for (std::string folder; std::getline(folders, folder, ':');) {
        if (access(fmt::format("{}/{}", folder.empty() ? "." : folder, program).c_str(), X_OK) == 0) return true;
    }
    return false;
}

int run_process(std::vector<std::string> words, const std::function<void(const std::string&)>& take_line) {
    std::array<int, 2> ends{-1, -1};
    int failure = pipe2(ends.data(), O_CLOEXEC) == 0 ? 0 : errno;
    const Descriptor reading(ends[0]);
    Descriptor writing(ends[1]);
    pid_t child = 0;
    if (failure == 0) failure = spawn(child, words, writing.get(), STDOUT_FILENO);
    if (failure != 0)
        throw Error(Exit::no_resources, fmt::format("cannot start {}: {}", words[0], describe_errno(failure)));
    writing.close();

    std::string unread;
    std::array<char, 4096> part{};
    for (ssize_t count = 0; (count = TEMP_FAILURE_RETRY(read(reading.get(), part.data(), part.size()))) > 0;) {
        unread.append(part.data(), static_cast<std::size_t>(count));
        for (std::size_t end = 0; (end = unread.find('\n')) != std::string::npos; unread.erase(0, end + 1)) {
            take_line(unread.substr(0, end));
        }
    }
    if (!unread.empty()) take_line(unread);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    constexpr int signal_base = 128;
    return WIFEXITED(status) ? WEXITSTATUS(status) : signal_base + WTERMSIG(status);
}

BackgroundProcess::~BackgroundProcess() {
    if (outcome(false)) return;
    kill(-id_, SIGKILL);
    outcome(true);
}

void BackgroundProcess::start(std::vector<std::string> words, const Descriptor& input) {
    if (spawn(id_, words, input.get(), STDIN_FILENO) != 0) id_ = 0;
}

std::optional<bool> BackgroundProcess::outcome(bool waits) {
    int status = 0;
    const pid_t ended =
        id_ == 0 ? -1 : static_cast<pid_t>(TEMP_FAILURE_RETRY(waitpid(id_, &status, waits ? 0 : WNOHANG)));
    if (ended == 0) return {};
    id_ = 0;
    return ended > 0 && status == 0;
}

}  // namespace nefsim
