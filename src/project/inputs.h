#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/files.h"

namespace tensorscope::project {

/// Whether `a` comes first when digits count as numbers and letter case is ignored: s2 before S10.
bool natural_less(std::string_view a, std::string_view b);

/// Each name as it is, but a folder replaced by its images in natural order. Hidden files are left out.
/// Throws Error for a folder that cannot be read or holds no image.
std::vector<std::string> expand_folders(const std::vector<std::string>& names, bool recursive = false);

/// The names in a list file, one a line, relative to the working folder. "-" is standard input.
std::vector<std::string> read_list_file(const io::Path& path);

}  // namespace tensorscope::project
