#pragma once
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "expr/evaluate.hpp"
#include "support/hash.hpp"

namespace nefsim::expr {

struct Dag;

/// An input of a program. `t` is not one.
struct Variable {
    std::string name;
    Shape shape;
};

/// Expressions of variables and `t` with checked shapes, folded constants and shared subexpressions.
/// It never changes, and all its methods are thread-safe.
class Program {
public:
    Program(std::vector<Variable> variables, Dag dag);

    const std::vector<Variable>& variables() const { return variables_; }
    const std::vector<Shape>& result_shapes() const { return result_shapes_; }
    std::size_t result_size(std::size_t result = 0) const { return element_count(result_shapes_[result]); }

    /// Whether some result depends on it.
    bool uses_time() const { return uses_time_; }
    bool is_constant() const { return !uses_time_ && !uses_variables_; }

    /// Whether every variable, result and value in between is one number, as neurons and learning rules need.
    bool is_elementwise() const;

    /// Whether result 0 is variable 0 unchanged, like the function `x`.
    bool is_identity() const;

    /// How many operations, and parts of joins, are left after folding. The device's code grows with it.
    std::size_t length() const;

    /// Equal for programs that compute the same from variables of the same shapes, whatever their names.
    const Digest& digest() const { return digest_; }

    /// The results, for one array a variable. They may hold NaN or infinity; an index out of range is an Error.
    std::vector<Array> evaluate(const std::vector<Array>& variables = {}, double t = 0) const;

    /// The first result, flattened, for each row of `points`, which is the only variable: m x d gives m x size.
    Array evaluate_rows(const Array& points) const;

    const Dag& dag() const { return *dag_; }
    const std::shared_ptr<const Dag>& shared_dag() const { return dag_; }

private:
    std::vector<Variable> variables_;
    std::shared_ptr<const Dag> dag_;
    std::vector<Shape> result_shapes_;
    bool uses_variables_ = false;
    bool uses_time_ = false;
    Digest digest_;
};

using ProgramPtr = std::shared_ptr<const Program>;

/// Evaluates a program for many rows at once, and again and again without allocating. Make one for each thread.
class RowEvaluator {
public:
    /// Row r's values, flattened, begin at data[r * stride]. With a stride of 0 all rows share them.
    struct Column {
        const double* data = nullptr;
        std::size_t stride = 0;
    };

    /// `program` must outlive it.
    explicit RowEvaluator(const Program& program);
    ~RowEvaluator();

    /// One column a variable. results[i] gets rows x result_size(i) values, unless it is null. A result may overwrite
    /// a variable of the same layout, which steps a state in place. An index out of range is an Error.
    void run(std::size_t rows, std::span<const Column> variables, std::span<double* const> results, Column time);
    void run(std::size_t rows, std::span<const Column> variables, std::span<double* const> results) {
        run(rows, variables, results, Column{});
    }

private:
    class Workspace;
    std::unique_ptr<Workspace> workspace_;
};

/// Makes a program piece by piece, so that the caller knows which piece an Error is about. Declare the variables, then
/// give the assignments in order, then the results. Variables and temporaries hide the scope's names.
class ProgramBuilder {
public:
    explicit ProgramBuilder(Scope scope);
    ~ProgramBuilder();

    /// Makes `t` known.
    void allow_time();
    void add_variable(std::string name, Shape shape);
    /// A variable that keeps its shape: what is assigned to it must broadcast to that shape, or have one element.
    /// Only a scalar widens, to the shape of an array assigned to it; Program::variables() tells.
    void add_state(std::string name, Shape shape);

    /// Any name may be assigned; a new one is a temporary.
    void assign(const Assignment& assignment);

    /// A result with the expression's own shape.
    void add_result(const Syntax& expression);
    /// A result that is one vector: the expressions, each flattened by rows, joined.
    void add_joined_result(std::span<const SyntaxPtr> expressions);
    /// A result that is this variable's value after the assignments.
    void add_state_result(const std::string& name);

    /// Call once, last.
    ProgramPtr finish();

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

/// A program with one result, a vector, from text of our own: compile("x ** 2 * k", {{"x", {1}}}, scope_of(...)).
/// `t` is known.
ProgramPtr compile(std::string_view text, std::vector<Variable> variables, const Scope& scope = {});

}  // namespace nefsim::expr
