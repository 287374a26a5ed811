#include "platform/paths.h"

#include <algorithm>
#include <memory>

#include "platform/windows/win32.h"

namespace tensorscope {
namespace {

bool is_slash(wchar_t letter) {
    return letter == '/' || letter == '\\';
}

/// "C:", or the server and the share, and then each folder and the file.
std::vector<std::wstring> parts_of(const Path& path) {
    std::vector<std::wstring> parts;
    for (const Path& part : path) {
        if (!part.empty() && !part.has_root_directory()) parts.push_back(part.native());
    }
    return parts;
}

bool is_same_name(const std::wstring& a, const std::wstring& b) {
    return CompareStringOrdinal(a.c_str(), -1, b.c_str(), -1, TRUE) == CSTR_EQUAL;
}

/// Empty if there is no such file, or its drive cannot tell.
std::wstring final_name(const Path& path) {
    const Descriptor file = open_shared(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    if (!file) return {};
    return without_verbatim_prefix(text_from(
        [&](wchar_t* out, DWORD room) { return GetFinalPathNameByHandleW(handle_of(file), out, room, 0); }));
}

/// Ready for a name to be added. The slash is a forward one unless the folder was written with the other,
/// so that the names in a table are the same on every system.
std::wstring with_last_slash(std::wstring folder) {
    if (!is_slash(folder.back()) && folder.back() != ':')
        folder += folder.find('\\') == std::wstring::npos ? '/' : '\\';
    return folder;
}

}  // namespace

bool is_on_share(std::wstring_view name) {
    return name.size() > 2 && is_slash(name[0]) && is_slash(name[1]) && !is_slash(name[2]);
}

Path tidy_path(const Path& path) {
    if (is_on_share(path.native())) return whole_path(path);
    const Path tidy = path.lexically_normal();
    return path.has_root_name() ? tidy : Path(portable_name(tidy));
}

Path whole_path(const Path& path) {
    const std::wstring name = path.empty() ? L"." : without_verbatim_prefix(path.native());
    const std::wstring whole = text_from(
        [&](wchar_t* out, DWORD room) { return GetFullPathNameW(name.c_str(), room, out, nullptr); });
    return whole.empty() ? name : whole;
}

Path real_path(const Path& path) {
    Path whole = whole_path(path);
    if (is_stream(whole)) return whole;
    Path missing;
    for (Path start = whole;; start = start.parent_path()) {
        if (const Path real = final_name(start); !real.empty())
            return missing.empty() ? real : real / missing;
        if (!start.has_relative_path()) return whole;
        missing = missing.empty() ? start.filename() : start.filename() / missing;
    }
}

Path real_name(const Path& path) {
    const Path folder = real_path(path.parent_path());
    Path typed = folder / path.filename();
    WIN32_FIND_DATAW found{};
    HANDLE search = FindFirstFileW(typed.c_str(), &found);
    if (search == INVALID_HANDLE_VALUE) return typed;
    FindClose(search);
    return is_same_name(found.cFileName, path.filename().native()) ? folder / found.cFileName : typed;
}

std::string name_key(const Path& path) {
    std::wstring name = whole_path(path).native();
    CharUpperBuffW(name.data(), static_cast<DWORD>(name.size()));
    return narrow(name);
}

Path relative_path(const Path& path, const Path& folder) {
    const std::vector<std::wstring> to = parts_of(path);
    const std::vector<std::wstring> from = parts_of(folder);
    const auto [down, up] = std::ranges::mismatch(to, from, is_same_name);
    const bool on_share = is_on_share(path.native());
    const int root_parts = on_share ? 2 : path.has_root_name() ? 1 : 0;
    if (on_share != is_on_share(folder.native()) || down - to.begin() < root_parts) return {};
    Path way;
    for (auto part = up; part != from.end(); ++part) way /= "..";
    for (auto part = down; part != to.end(); ++part) way /= *part;
    return way.empty() ? "." : portable_name(way);
}

std::string portable_name(const Path& path) {
    std::string name = path.string();
    std::ranges::replace(name, '\\', '/');
    return name;
}

std::vector<FolderEntry> list_folder(const Path& folder, std::error_code& failure, std::size_t most) {
    failure = std::make_error_code(std::errc::no_such_file_or_directory);
    if (folder.empty()) return {};
    const std::wstring start = with_last_slash(folder.native());
    std::vector<FolderEntry> entries;
    WIN32_FIND_DATAW found{};
    HANDLE search = FindFirstFileExW((start + L'*').c_str(), FindExInfoBasic, &found, FindExSearchNameMatch,
                                     nullptr, FIND_FIRST_EX_LARGE_FETCH);
    const std::unique_ptr<void, decltype(&FindClose)> closer(
        search == INVALID_HANDLE_VALUE ? nullptr : search, FindClose);
    for (bool more = closer != nullptr; more && entries.size() < most;
         more = FindNextFileW(search, &found) != 0) {
        const std::wstring name = found.cFileName;
        const auto has = [&](DWORD attributes) {
            return (found.dwFileAttributes & attributes) == attributes;
        };
        // Explorer does not show the last kind either: the recycle bin, and the like.
        if (name == L"." || name == L".." || has(FILE_ATTRIBUTE_HIDDEN | FILE_ATTRIBUTE_SYSTEM)) continue;
        // Files in OneDrive are reparse points too, but no links.
        entries.push_back(
            {.path = start + name,
             .is_folder = has(FILE_ATTRIBUTE_DIRECTORY),
             .is_link = has(FILE_ATTRIBUTE_REPARSE_POINT) && IsReparseTagNameSurrogate(found.dwReserved0)});
    }
    const DWORD cause = GetLastError();
    const bool is_whole =
        entries.size() == most || cause == ERROR_NO_MORE_FILES || cause == ERROR_FILE_NOT_FOUND;
    failure = is_whole ? std::error_code() : std::error_code(static_cast<int>(cause), std::system_category());
    return entries;
}

}  // namespace tensorscope
