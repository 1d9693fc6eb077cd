// The words of a network. Each is a parameter of its scope, which makes it when it is first needed and finds cycles.
#pragma once
#include "model/fields.hpp"

namespace nefsim::model {

/// All its methods throw Error or AlreadyReported.
class Vocabulary {
public:
    Vocabulary(const Item& item, Scope& scope) : fields_(item, keys().vocabulary, scope) {}
    Vocabulary(const Vocabulary&) = delete;
    Vocabulary& operator=(const Vocabulary&) = delete;

    /// Call it once, when the scope holds this vocabulary and its own parameters.
    void declare_words();

    /// The one in force for `item`, which cannot do without.
    static const Vocabulary& needed_by(const Item& item, const Scope& scope);

    std::size_t dimensions() const;
    /// All words, in their order.
    const std::vector<std::string>& words() const { return words_; }
    /// With a row for each.
    ArrayPtr matrix() const;

    /// The names that it adds to a scope: the words, and `words` unless a parameter has that name.
    std::vector<std::string> parameter_names() const;
    /// Declares those in the scope of an included file.
    void lend_to(Scope& scope) const;

private:
    void add_word(const std::string& name, const Item& item, std::function<types::Value()> make);
    void add_drawn(const std::string& name, const Item& item, bool is_unitary);
    void add_listed(const Item& list, bool is_unitary);
    void add_counted(const Item& count);
    std::vector<double> draw_all();
    ArrayPtr define(const Item& item) const;

    struct Drawn {
        std::size_t row = 0;
        bool is_unitary = false;
    };

    Fields fields_;
    std::vector<std::string> words_;
    std::map<std::string, Drawn> drawn_;
    bool has_matrix_name_ = false;
};

}  // namespace nefsim::model
