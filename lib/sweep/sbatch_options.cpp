#include "sweep/sbatch_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "support/error.hpp"
#include "support/letters.hpp"

namespace nefsim::sweep {
namespace {

enum class Use { both_jobs, log, array_only, range, signal, wait, dropped, refused };

struct Known {
    Use use;
    std::string_view name;
    char letter;
    bool has_value;
    const char* variable = nullptr;
};

/// Of the plain options for both jobs, only those are here that can lead a word of several, such as -HQ.
constexpr auto known_options = std::to_array<Known>({
    {Use::range, "array", 'a', true, "SBATCH_ARRAY_INX"},
    {Use::signal, "signal", 0, true, "SBATCH_SIGNAL"},
    {Use::wait, "wait", 'W', false, "SBATCH_WAIT"},
    {Use::array_only, "dependency", 'd', true},
    {Use::array_only, "clusters", 'M', true},  // the merge follows the array
    {Use::dropped, "quiet", 'Q', false},       // it would hide the job's id
    {Use::refused, "wrap", 0, true},
    {Use::refused, "test-only", 0, false},
    {Use::refused, "help", 'h', false},
    {Use::refused, "usage", 0, false},
    {Use::refused, "version", 'V', false},
    {Use::log, "output", 'o', true},
    {Use::both_jobs, "hold", 'H', false},
    {Use::both_jobs, "overcommit", 'O', false},
    {Use::both_jobs, "oversubscribe", 's', false},
    {Use::both_jobs, "verbose", 'v', false},
});

/// Null unless `word` starts with exactly one of them. A long name may be cut short.
const Known* option_in(const std::string& word) {
    if (word.size() < 2 || word[0] != '-') return nullptr;
    const std::string name = word.substr(2, word.find('=') - 2);
    const auto matches = [&](const Known& option) {
        return word[1] == '-' ? option.name.starts_with(name) : option.letter == word[1];
    };
    if (std::ranges::count_if(known_options, matches) != 1) return nullptr;
    return &*std::ranges::find_if(known_options, matches);
}

/// Slurm's rule for a variable that stands for an option without a value.
bool turns_on(const std::string& value) {
    return value.empty() || lower_case(value) == "yes" || std::atoi(value.c_str()) != 0;
}

/// Without B, Slurm signals only what srun started, and a task's script becomes nefsim without that.
std::string for_batch_script(const std::string& signal) {
    const std::size_t colon = signal.find(':');
    if (colon == std::string::npos) return "B:" + signal;
    return signal.find_first_of("Bb") < colon ? signal : "B" + signal;
}

class Sorter {
public:
    Sorter(std::uint64_t asked, std::uint64_t shards) : asked_(asked), shards_(shards) {}

    void take_variables() {
        for (const Known& option : known_options) {
            const char* value = option.variable != nullptr ? std::getenv(option.variable) : nullptr;
            if (value == nullptr) continue;
            if (option.has_value ? *value != '\0' : turns_on(value)) take(option, value, option.variable);
            unsetenv(option.variable);
        }
    }

    void take_words(std::vector<std::string> words) {
        for (auto word = words.begin(); word != words.end(); ++word) {
            const Known* option = option_in(*word);
            if (option == nullptr) {
                sorted.for_both.push_back(*word);
                continue;
            }
            const bool is_long = word->starts_with("--");
            const std::size_t equals = std::min(word->find('='), word->size() - 1);
            std::string rest = word->substr(is_long ? equals + 1 : 2);
            if (option->has_value && rest.empty() && !word->ends_with('=')) {
                if (word + 1 == words.end()) {
                    throw Error(Exit::bad_input, fmt::format("--sbatch={} lacks its value", *word));
                }
                rest = *++word;
            }
            take(*option, rest, fmt::format("--sbatch=--{}", option->name));
            if (!is_long && !option->has_value && !rest.empty()) word = words.insert(word + 1, "-" + rest) - 1;
        }
    }

    SbatchOptions sorted;

private:
    void take(const Known& option, std::string value, const std::string& source) {
        value.erase(0, value.find_first_not_of(' '));
        if (option.use == Use::signal) value = for_batch_script(value);
        const std::string word = fmt::format("--{}{}", option.name, option.has_value ? "=" + value : "");
        switch (option.use) {
            case Use::log: sorted.moves_logs = true; [[fallthrough]];
            case Use::both_jobs: sorted.for_both.push_back(word); break;
            case Use::array_only:
            case Use::signal: sorted.for_array.push_back(word); break;
            case Use::range: take_range(value, source); break;
            case Use::wait: sorted.wait = true; break;
            case Use::dropped: break;
            case Use::refused:
                throw Error(Exit::bad_input,
                            source + " would keep sbatch from queueing the sweep's own scripts\nleave it out");
        }
    }

    void take_range(const std::string& value, const std::string& source) {
        const std::string range = value.substr(0, value.find('%'));
        const auto spans = [&](std::uint64_t count) {
            return range == fmt::format("0-{}", count - 1) || (count == 1 && range == "0");
        };
        if (!range.empty() && !spans(asked_) && !spans(shards_)) {
            throw Error(Exit::bad_input,
                        fmt::format("{} is '{}', but the sweep's array is 0-{}, a task for each shard\n"
                                    "--slurm sets their number, and --sbatch=--array=%2 lets two run at a time",
                                    source, value, shards_ - 1));
        }
        sorted.throttle = value.substr(range.size());
    }

    std::uint64_t asked_, shards_;
};

}  // namespace

SbatchOptions sort_sbatch_options(const std::vector<std::string>& words, std::uint64_t asked, std::uint64_t shards) {
    Sorter sorter(asked, shards);
    sorter.take_variables();
    sorter.take_words(words);
    return sorter.sorted;
}

}  // namespace nefsim::sweep
