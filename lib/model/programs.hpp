// Compiles the expressions of nodes, connections, `stop` and the model's own types.
#pragma once
#include "expr/program.hpp"
#include "model/scope.hpp"

namespace nefsim::model {

/// The parsed parts of a program, each with its place in the file.
class ProgramText {
public:
    /// An assignment, or a list of them.
    void read_steps(const Item& item, Reading& reading);
    /// An expression or a number, or a list of them.
    void read_result(const Item& item, Reading& reading);

    /// Goes on with the assignments of `more`, but for those to the name `skipped`.
    void add_steps(const ProgramText& more, std::string_view skipped = {});
    /// The same for one more assignment, or for the result, in words of our own. Problems are blamed on `item`.
    void add_step(const std::string& text, const Item& item);
    void set_result(const std::string& text, const Item& item);
    /// Goes on with an assignment of the one expression in `item`.
    void assign(const std::string& name, const Item& item, Reading& reading);
    std::set<std::string> assigned_names() const;

    /// The names that it reads, sorted.
    std::set<std::string> names() const;

    /// The variables are `inputs`, `state` and then `later_inputs`. The results are the output and the new state.
    struct Signature {
        std::vector<expr::Variable> inputs;
        std::vector<expr::Variable> state;
        std::vector<expr::Variable> later_inputs;
        bool has_time = false;
        bool joins = true;         // the output is flattened into a vector
        bool is_on_device = true;  // and not only sampled, to solve for decoders
    };

    /// Equal text gives the same pointer where the signature and the parameters that it uses are equal.
    ProgramPtr compile(const Signature& signature, Scope& scope) const;

private:
    Digest digest(const Signature& signature, Scope& scope) const;
    void add_parts(const Item& item, Reading& reading);

    std::vector<std::pair<Item, expr::Assignment>> steps_;
    std::vector<expr::SyntaxPtr> parts_;
    Item result_;
    Digest text_;
};

/// A function of a vector x, with a vector as its result.
ProgramPtr read_function(const Item& item, std::size_t size_in, Scope& scope, ProgramText::Signature signature = {});

}  // namespace nefsim::model
