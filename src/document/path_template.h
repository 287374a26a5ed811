#pragma once

#include <string>
#include <string_view>

#include "core/region.h"
#include "platform/files.h"

// A path that may hold {stem}, {name}, {dir} and {page}, which stand for parts of an input's name.
namespace tensorscope {

/// Other braces stay as they are, so a plain path is its own expansion.
Path expand_template(std::string_view pattern, const Path& input, Index page = 0);

/// Throws UsageError for a word in braces that is no placeholder, which is nearly always a typing error.
void check_template(std::string_view pattern);

/// A template that gives `companion` for `input`, and the like for other inputs, if the companion's name
/// holds the input's stem. Else just its path.
std::string template_for(const Path& companion, const Path& input);

inline bool has_placeholder(std::string_view pattern) {
    return expand_template(pattern, "input").string() != pattern;
}

inline bool has_page_placeholder(std::string_view pattern) {
    return pattern.find("{page}") != std::string_view::npos;
}

}  // namespace tensorscope
