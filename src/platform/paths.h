#pragma once

#include <cstdint>
#include <string>
#include <system_error>
#include <vector>

#include "platform/files.h"

// Names of files, and what folders hold. These stand in for std::filesystem's absolute, canonical,
// lexically_normal, lexically_relative, generic_string and directory_iterator, which in GCC's library for
// Windows spoil a network share's name (\\server\share) or stop at 260 characters.
namespace tensorscope {

/// Without "." and "..".
Path tidy_path(const Path& path);
/// Tidy, and from the root.
Path whole_path(const Path& path);
/// Whole, with links followed as far as it exists. Missing folders count as made: "new/../a.png" is a.png.
Path real_path(const Path& path);
/// In its real folder, and in the case that it has on the disk. A link to a file keeps its own name.
Path real_name(const Path& path);
/// Equal for names that this system takes for the same, as Windows takes "a.tif" and "A.TIF". It follows no
/// links.
std::string name_key(const Path& path);
/// The way between two whole paths. Empty if there is none, as between two drives.
Path relative_path(const Path& path, const Path& folder);
/// With forward slashes, which every system reads.
std::string portable_name(const Path& path);

struct FolderEntry {
    Path path;
    /// These two say what a link leads to. The others are pipes and devices.
    bool is_folder = false;
    bool is_other = false;
    bool is_link = false;
};

/// In no order. After a `failure` it has what was read until then.
std::vector<FolderEntry> list_folder(const Path& folder, std::error_code& failure,
                                     std::size_t most = SIZE_MAX);

}  // namespace tensorscope
