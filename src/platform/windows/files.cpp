#include "platform/files.h"

#include <algorithm>
#include <atomic>
#include <system_error>

#include "core/error.h"
#include "platform/paths.h"
#include "platform/system_files.h"
#include "platform/windows/win32.h"

// These need windows.h first.
#include <winioctl.h>
#include <winternl.h>

namespace tensorscope {
namespace {

// The manifest asks for paths of over 260 characters, but gets them only where an administrator has switched
// them on. This is the bit, IsLongPathAwareProcess, that Windows then sets. Go's runtime sets it too.
[[gnu::constructor]] void allow_long_paths() {
    PROCESS_BASIC_INFORMATION process{};
    if (NtQueryInformationProcess(GetCurrentProcess(), ProcessBasicInformation, &process, sizeof process,
                                  nullptr) == 0)
        process.PebBaseAddress->Reserved2[0] |= 0x80;
}

std::uint64_t from_halves(DWORD high, DWORD low) {
    return std::uint64_t{high} << 32 | low;
}

OVERLAPPED at_offset(std::uint64_t offset) {
    OVERLAPPED place{};
    place.Offset = static_cast<DWORD>(offset);
    place.OffsetHigh = static_cast<DWORD>(offset >> 32);
    return place;
}

/// Network shares refuse much larger transfers.
DWORD one_transfer(std::size_t bytes) {
    return static_cast<DWORD>(std::min<std::size_t>(bytes, 16 << 20));
}

std::optional<BY_HANDLE_FILE_INFORMATION> information_of(const Descriptor& file) {
    BY_HANDLE_FILE_INFORMATION information{};
    if (!file || !GetFileInformationByHandle(handle_of(file), &information)) return std::nullopt;
    return information;
}

/// Asking for no access, this works on a folder too, and on a file that another program keeps to itself.
std::optional<BY_HANDLE_FILE_INFORMATION> information_of(const Path& path) {
    // Opening a pipe would use up its one connection.
    if (is_stream(path)) return std::nullopt;
    return information_of(open_shared(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS));
}

FileStamp stamp_of(const BY_HANDLE_FILE_INFORMATION& file) {
    // Windows counts tenths of a microsecond from 1601.
    constexpr std::uint64_t at_1970 = 116'444'736'000'000'000;
    const std::uint64_t time =
        from_halves(file.ftLastWriteTime.dwHighDateTime, file.ftLastWriteTime.dwLowDateTime);
    return {from_halves(file.nFileSizeHigh, file.nFileSizeLow),
            static_cast<std::int64_t>((time - at_1970) * 100)};
}

bool is_folder(const BY_HANDLE_FILE_INFORMATION& file) {
    return (file.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
}

}  // namespace

Descriptor::~Descriptor() {
    // The cause of a failure is often asked for after its file has been closed.
    const DWORD cause = GetLastError();
    if (number_ >= 0) CloseHandle(handle_of(*this));
    SetLastError(cause);
}

std::optional<FileStamp> Descriptor::stamp() const {
    if (GetFileType(handle_of(*this)) != FILE_TYPE_DISK) return FileStamp{};
    const auto information = information_of(*this);
    return information ? std::optional(stamp_of(*information)) : std::nullopt;
}

bool Descriptor::read_at(std::uint64_t offset, void* out, std::size_t count) const {
    DWORD got = 0;
    for (std::size_t done = 0; done < count; done += got) {
        OVERLAPPED place = at_offset(offset + done);
        if (!ReadFile(handle_of(*this), static_cast<char*>(out) + done, one_transfer(count - done), &got,
                      &place) ||
            got == 0)
            return false;
    }
    return true;
}

bool Descriptor::write_at(std::uint64_t offset, const void* bytes, std::size_t count) const {
    DWORD put = 0;
    for (std::size_t done = 0; done < count; done += put) {
        OVERLAPPED place = at_offset(offset + done);
        if (!WriteFile(handle_of(*this), static_cast<const char*>(bytes) + done, one_transfer(count - done),
                       &put, &place))
            return false;
    }
    return true;
}

bool Descriptor::append(std::string_view bytes) const {
    if (GetFileType(handle_of(*this)) == FILE_TYPE_DISK)
        SetFilePointerEx(handle_of(*this), {}, nullptr, FILE_END);
    for (DWORD put = 0; !bytes.empty(); bytes.remove_prefix(put)) {
        if (!WriteFile(handle_of(*this), bytes.data(), one_transfer(bytes.size()), &put, nullptr))
            return false;
    }
    return true;
}

bool Descriptor::resize(std::uint64_t bytes) const {
    FILE_END_OF_FILE_INFO end{};
    end.EndOfFile.QuadPart = static_cast<LONGLONG>(bytes);
    return SetFileInformationByHandle(handle_of(*this), FileEndOfFileInfo, &end, sizeof end) != 0;
}

Descriptor open_for_reading(const Path& path) {
    return is_standard_stream(path) ? open_standard_stream(STD_INPUT_HANDLE)
                                    : open_shared(path, GENERIC_READ);
}

Descriptor open_scratch_file() {
    static std::atomic<int> count;
    const std::string name =
        fmt::format("tensorscope-{}-{}-{:x}.tmp", GetCurrentProcessId(), count++, GetTickCount64());
    const std::wstring usual = text_from([](wchar_t* out, DWORD room) { return GetTempPathW(room, out); });
    for (const std::wstring& folder : {environment_variable(L"TMPDIR"), usual}) {
        if (folder.empty()) continue;
        Descriptor file = open_shared(Path(folder) / name, GENERIC_READ | GENERIC_WRITE, CREATE_NEW,
                                      FILE_FLAG_DELETE_ON_CLOSE | FILE_ATTRIBUTE_TEMPORARY);
        if (!file) continue;
        // A write far into the file would otherwise fill all before it with zeros.
        DWORD answered = 0;
        DeviceIoControl(handle_of(file), FSCTL_SET_SPARSE, nullptr, 0, nullptr, 0, &answered, nullptr);
        return file;
    }
    throw Error("cannot make a temporary file: {}. Set TMPDIR to a folder with free space", system_message());
}

Descriptor try_lock_file(const Path& path) {
    std::error_code reported_by_open;
    std::filesystem::create_directories(path.parent_path(), reported_by_open);
    Descriptor file = can_replace(path) || GetLastError() == ERROR_SHARING_VIOLATION
                          ? open_shared(path, GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS)
                          : Descriptor();
    if (!file) throw Error("cannot write {}: {}", path.string(), system_message());
    // A locked byte cannot be read, so it is one that no file reaches.
    OVERLAPPED place = at_offset(std::uint64_t{1} << 62);
    const bool locked = LockFileEx(handle_of(file), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1,
                                   0, &place) != 0;
    if (!locked && GetLastError() == ERROR_LOCK_VIOLATION) return Descriptor();
    return file;
}

std::string system_message() {
    const DWORD cause = GetLastError();
    if (cause == ERROR_SHARING_VIOLATION || cause == ERROR_LOCK_VIOLATION)
        return "another program, such as Excel, has it open. Close it there and try again";
    if (cause == ERROR_INVALID_NAME)
        return R"(Windows allows no such name: it is too long, has one of < > : " | ? *, or is )"
               "a device's, such as CON or NUL";
    // The usual causes read as they do on other systems, and in the language of the rest of the message.
    const std::error_code code(static_cast<int>(cause), std::system_category());
    const std::error_condition usual = code.default_error_condition();
    return usual.category() == std::generic_category() ? usual.message() : code.message();
}

bool is_stream(const Path& path) {
    // Pipes, and devices such as NUL, resolve to names that start so.
    return is_standard_stream(path) || whole_path(path).native().starts_with(LR"(\\.\)");
}

std::optional<FileId> file_id(const Path& path) {
    const auto file = information_of(path);
    if (!file || is_folder(*file)) return std::nullopt;
    const std::uint64_t index = from_halves(file->nFileIndexHigh, file->nFileIndexLow);
    // Some cloud drives number no files, and shares such as Remote Desktop's give a closed file's number to
    // the next.
    const Path real = real_path(path);
    if (index == 0 || index == UINT64_MAX || is_on_share(real.native()))
        return FileId{UINT64_MAX, std::hash<std::string>{}(name_key(real))};
    return FileId{file->dwVolumeSerialNumber, index};
}

bool is_writable(const Path& path) {
    // For a folder, this right is that to add a file.
    return open_shared(path, FILE_WRITE_DATA, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS) ||
           GetLastError() == ERROR_SHARING_VIOLATION;
}

std::optional<FileStatus> file_status(const Path& path) {
    const auto file = information_of(path);
    if (!file) return std::nullopt;
    return FileStatus{stamp_of(*file), is_folder(*file)};
}

std::int64_t read_some(const Descriptor& file, std::span<char> out) {
    DWORD got = 0;
    if (ReadFile(handle_of(file), out.data(), one_transfer(out.size()), &got, nullptr)) return got;
    return GetLastError() == ERROR_BROKEN_PIPE || GetLastError() == ERROR_HANDLE_EOF ? 0 : -1;
}

void punch_hole(const Descriptor& file, std::uint64_t offset, std::uint64_t bytes) {
    FILE_ZERO_DATA_INFORMATION hole{};
    hole.FileOffset.QuadPart = static_cast<LONGLONG>(offset);
    hole.BeyondFinalZero.QuadPart = static_cast<LONGLONG>(offset + bytes);
    DWORD answered = 0;
    DeviceIoControl(handle_of(file), FSCTL_SET_ZERO_DATA, &hole, sizeof hole, nullptr, 0, &answered, nullptr);
}

}  // namespace tensorscope
