// Which parameters a model depends on.
#pragma once
#include <map>
#include <set>

#include "model/diagnostics.hpp"

namespace nefsim::model {

/// A parameter is known by its definition. It is used if a member reads it, or a parameter that is used.
class Usage {
public:
    /// While one lives, what is read counts as needed by this parameter, or by the members if the item is empty.
    class Defining {
    public:
        Defining(Usage& usage, const Item& parameter);
        Defining(const Defining&) = delete;
        Defining& operator=(const Defining&) = delete;
        ~Defining() { usage_.defining_ = outer_; }

    private:
        Usage& usage_;
        const Json* outer_;
    };

    void note_read(const Json* parameter) { needs_[defining_].insert(parameter); }

    std::set<const Json*> used() const;
    /// Warns of each parameter that the command line has set, and that is not among `used`.
    void warn_of_settings(const std::set<const Json*>& used, Diagnostics& diagnostics) const;

private:
    const Json* defining_ = nullptr;
    std::map<const Json*, std::set<const Json*>> needs_;  // under null, those of the members
    std::map<std::string, const Json*> set_by_options_;   // by their paths
};

}  // namespace nefsim::model
