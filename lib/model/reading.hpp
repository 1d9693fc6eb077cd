// The state of one pass over a model.
#pragma once
#include <unordered_map>

#include "expr/syntax.hpp"
#include "model/diagnostics.hpp"
#include "model/input_files.hpp"
#include "model/reader.hpp"
#include "model/usage.hpp"

namespace nefsim::model {

class Scope;

class Reading {
public:
    Reading(const ReadOptions& read_options, InputFiles& input_files) : options(read_options), files(input_files) {}

    /// Parses each text once.
    const expr::SyntaxPtr& syntax(const std::string& text);
    const expr::SyntaxPtr& index_syntax(const std::string& text);

    /// Lists a file among the description's inputs.
    void note_input(const InputFile& input);

    /// Throws Error unless `count` more members, in each turn of the loops around them, are within the limits.
    void admit_members(double count, const Item& item);
    /// Throws Error unless this many more float64 values fit in memory.
    void admit_values(double count, const Item& item);

    const ReadOptions& options;
    InputFiles& files;
    Description description;
    Diagnostics diagnostics;
    Usage usage;
    Scope* around_files = nullptr;  // has `subject` and `trial`
    std::map<Digest, ProgramPtr> programs;
    std::map<std::size_t, std::vector<std::string>> node_labels;  // by the node's index, for its probes
    std::vector<const ModelFile*> open_files;                     // each includes the next
    double outer_turns = 1;                                       // of the `for`s around the present member

private:
    std::unordered_map<std::string, expr::SyntaxPtr> syntax_;
    std::unordered_map<std::string, expr::SyntaxPtr> index_syntax_;
    std::set<std::string> noted_;
    double members_ = 0;
    double bytes_ = 0;
};

}  // namespace nefsim::model
