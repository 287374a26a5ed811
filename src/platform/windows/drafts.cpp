#include <cstring>
#include <vector>

#include "platform/paths.h"
#include "platform/system_files.h"
#include "platform/windows/win32.h"

namespace tensorscope {
namespace {

bool set_deleted_on_close(const Descriptor& file, bool deleted) {
    FILE_DISPOSITION_INFO disposition{static_cast<BOOLEAN>(deleted)};
    return SetFileInformationByHandle(handle_of(file), FileDispositionInfo, &disposition,
                                      sizeof disposition) != 0;
}

/// Whether some program has it open and lets nobody replace it.
bool is_held_open(const Path& file) {
    return !open_shared(file, DELETE) && GetLastError() == ERROR_SHARING_VIOLATION;
}

/// Virus scanners and search indexers open every new file for a moment.
template <typename Step>
bool keep_trying(Step step) {
    for (int tries = 0; tries < 20; ++tries) {
        if (step()) return true;
        Sleep(50);
    }
    return step();
}

/// Unlike MoveFileExW this replaces a file that is being read, as our own window may, but only on NTFS.
bool rename_over_readers(const Descriptor& draft, const Path& target) {
    constexpr auto extended_rename = static_cast<FILE_INFO_BY_HANDLE_CLASS>(22);
    constexpr DWORD replacing_as_posix_does = 3;
    const std::wstring name = whole_path(target).native();
    const std::size_t name_bytes = name.size() * sizeof(wchar_t);
    std::vector<char> request(sizeof(FILE_RENAME_INFO) + name_bytes);
    // MinGW's header lacks the member Flags, which comes first.
    std::memcpy(request.data(), &replacing_as_posix_does, sizeof(DWORD));
    reinterpret_cast<FILE_RENAME_INFO*>(request.data())->FileNameLength = static_cast<DWORD>(name_bytes);
    std::memcpy(&request[offsetof(FILE_RENAME_INFO, FileName)], name.data(), name_bytes);
    return SetFileInformationByHandle(handle_of(draft), extended_rename, request.data(),
                                      static_cast<DWORD>(request.size())) != 0;
}

/// Only an access list that was set for this very file. A new file gets its folder's by itself.
void copy_access_list(const Path& from, const Path& to) {
    DWORD bytes = 0;
    GetFileSecurityW(from.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &bytes);
    std::vector<char> security(bytes);
    SECURITY_DESCRIPTOR_CONTROL control = 0;
    DWORD revision = 0;
    if (bytes > 0 &&
        GetFileSecurityW(from.c_str(), DACL_SECURITY_INFORMATION, security.data(), bytes, &bytes) &&
        GetSecurityDescriptorControl(security.data(), &control, &revision) &&
        (control & SE_DACL_PROTECTED) != 0) {
        SetFileSecurityW(to.c_str(), DACL_SECURITY_INFORMATION, security.data());
    }
}

}  // namespace

bool names_a_stream(const Path& path) {
    // Windows takes "nul.csv" for the device, where its user means a file.
    return is_stream(path) && (!path.has_extension() || is_on_share(path.native()));
}

Descriptor open_stream_for_writing(const Path& path) {
    return is_standard_stream(path) ? open_standard_stream(STD_OUTPUT_HANDLE)
                                    : open_shared(path, GENERIC_WRITE);
}

Path follow_links(Path path) {
    const DWORD attributes = GetFileAttributesW(path.c_str());
    if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0)
        return real_path(path);
    return path;
}

bool can_replace(const Path& target) {
    // With a colon, NTFS would hide the content in a stream of another file.
    if (target.filename().native().size() > 255 || is_stream(target) ||
        whole_path(target).relative_path().native().find_first_of(LR"(<>:"|?*)") != std::wstring::npos) {
        SetLastError(ERROR_INVALID_NAME);
        return false;
    }
    if (!file_status(target)) return true;
    return is_writable(target) && keep_trying([&] { return !is_held_open(target); });
}

Descriptor create_fleeting_draft(const Path& name, const Path& target) {
    Descriptor draft = create_named_draft(name, target);
    if (!draft || set_deleted_on_close(draft, true)) return draft;
    draft = Descriptor();
    DeleteFileW(name.c_str());
    return Descriptor();
}

bool keep_fleeting_draft(const Descriptor& draft, const Path& /*name*/) {
    return set_deleted_on_close(draft, false);
}

Descriptor create_named_draft(const Path& name, const Path& target) {
    Descriptor draft = open_shared(name, GENERIC_READ | GENERIC_WRITE | DELETE, CREATE_NEW);
    if (draft) copy_access_list(target, name);
    return draft;
}

// Windows writes behind by itself, within seconds.
void start_flushing(const Descriptor& /*draft*/) {}

bool flush_to_disk(const Descriptor& draft) {
    return FlushFileBuffers(handle_of(draft)) || GetLastError() == ERROR_INVALID_FUNCTION ||
           GetLastError() == ERROR_NOT_SUPPORTED;
}

// A folder cannot be locked, so a file in it is, which the last of its users deletes.
Descriptor lock_folder(const Path& folder) {
    const Path name = folder / ".tensorscope.lock";
    Descriptor lock;
    keep_trying([&] {
        lock = own_handle(CreateFileW(name.c_str(), GENERIC_WRITE, 0, nullptr, OPEN_ALWAYS,
                                      FILE_FLAG_DELETE_ON_CLOSE, nullptr));
        return static_cast<bool>(lock);
    });
    return lock;
}

Renaming rename_draft(const Descriptor& draft, const Path& name, const Path& target) {
    const auto rename = [&] {
        return MoveFileExW(name.c_str(), target.c_str(), MOVEFILE_REPLACE_EXISTING) ||
               rename_over_readers(draft, target);
    };
    if (keep_trying(rename) || MoveFileExW(name.c_str(), target.c_str(), MOVEFILE_REPLACE_EXISTING))
        return Renaming::done;
    // Windows gives the same cause for an open target as for a forbidden one.
    const DWORD cause = GetLastError();
    const bool refused = cause == ERROR_ACCESS_DENIED || cause == ERROR_SHARING_VIOLATION;
    const bool held = refused && file_id(target) && is_writable(target);
    SetLastError(cause);
    return held ? Renaming::held : Renaming::failed;
}

}  // namespace tensorscope
