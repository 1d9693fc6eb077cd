// Text files as editors and shells save them.
#pragma once
#include <string>
#include <string_view>

#include "support/error.hpp"

namespace nefsim::model {

/// The bytes of a text file as UTF-8 with "\n" between lines: decodes UTF-16 and drops a byte-order mark.
/// Throws Error at `file` if they are not text.
std::string decode_text(std::string bytes, const Location& file);

/// Without white space at either end.
std::string_view trimmed(std::string_view text);

/// `text` in double quotes, shortened if it is long, for messages.
std::string in_quotes(std::string_view text);

}  // namespace nefsim::model
