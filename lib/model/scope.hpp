// What a member can see: parameters, types, and the folder of its file.
#pragma once
#include <functional>

#include "expr/evaluate.hpp"
#include "model/reading.hpp"
#include "types/value.hpp"

namespace nefsim::model {

class Vocabulary;

class Scope {
public:
    /// The outermost scope of the model file `path`.
    Scope(Reading& reading, const std::string& path) : reading_(&reading), path_(&path), outer_(reading.around_files) {}

    /// A scope whose names hide those of this one, which must outlive it.
    Scope inner();
    /// The same for the variables of a `for`, which `bind` changes from turn to turn.
    Scope loop();
    /// A scope that goes on seeing what this one sees now, after its `for` has moved on or ended.
    Scope kept();
    /// The same for the parameters of one of the model's own types.
    Scope inside(const Item& definition);
    bool is_inside(const Item& definition) const;

    /// With a `definition`, its uses are noted.
    void bind(const std::string& name, types::Value value, const Item& definition = {});
    /// Adds a parameter, unless its name is bound here already. It is evaluated when first needed.
    void declare(const Item& definition);
    /// The same for a name of `owner`, whose value is not written out but made.
    void declare(const std::string& name, const Item& definition, const Vocabulary& owner,
                 std::function<types::Value()> make);
    /// Evaluates all declared parameters, and records what is wrong with them.
    void evaluate_parameters();
    void declare_type(const Item& definition) { types_.push_back(definition); }

    /// Null if unknown. Throws AlreadyReported for a parameter that has a problem.
    const types::Value* find(const std::string& name);
    /// Where a name in sight comes from, without evaluating it. `subject` and `trial` are nobody's.
    struct Origin {
        const Scope* scope = nullptr;
        const Vocabulary* vocabulary = nullptr;
    };
    Origin origin_of(const std::string& name) const;
    /// Of a parameter's value, computed once; zero if it is unknown.
    Digest digest_of(const std::string& name);
    std::vector<std::string> names() const;
    /// The definitions of the model's own types, innermost first.
    std::vector<Item> types() const;

    /// The numbers in scope, for use while this scope lives.
    expr::Scope constants();
    /// The value of the expression `text`, which stands in `item`.
    ArrayPtr evaluate(const std::string& text, const Item& item);

    /// The result of `read`, which is not called again in later turns of a `for` unless it used a loop variable.
    types::Value remember(const Item& item, const std::function<types::Value()>& read);

    /// The innermost in sight, or null.
    const std::shared_ptr<const Vocabulary>& vocabulary() const;
    void set_vocabulary(std::shared_ptr<const Vocabulary> vocabulary) { vocabulary_ = std::move(vocabulary); }

    Reading& reading() const { return *reading_; }
    const std::string& path() const { return *path_; }

    /// The seed of the network, which random parameters need. A model's seed may itself use parameters.
    std::function<Seed()> seed;

private:
    struct Binding {
        enum class State : std::uint8_t { waiting, active, done, failed };

        State state = State::done;
        Item definition;
        types::Value value;
        std::optional<Digest> digest;
        std::string name{};  // unless it was bound
        const Vocabulary* vocabulary = nullptr;
        std::function<types::Value()> make{};
    };
    struct Postponed {
        const Scope* scope;
    };

    Binding* binding(const std::string& name);
    void require(Binding& parameter);
    void evaluate_last();
    [[noreturn]] void fail_cycle(const Binding& parameter) const;

    Reading* reading_;
    const std::string* path_;
    Scope* outer_;
    std::map<std::string, Binding> bindings_;
    std::vector<Item> types_;
    std::shared_ptr<const Vocabulary> vocabulary_;
    std::vector<Binding*> chain_;  // parameters being evaluated: each needs the next
    std::size_t nesting_ = 0;      // how many of them are on the call stack
    const Json* definition_ = nullptr;
    bool is_loop_ = false;
    std::size_t reads_ = 0;  // of this scope's own names
    std::map<const Json*, types::Value> remembered_;
};

}  // namespace nefsim::model
