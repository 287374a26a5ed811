#pragma once

#include <windows.h>

#include <string>
#include <string_view>

#include "platform/files.h"

// Between the program's types and those of Windows.
namespace tensorscope {

/// Handles have only 32 bits that count, even in a 64-bit process.
inline HANDLE handle_of(const Descriptor& file) {
    return LongToHandle(file.get());  // NOLINT(performance-no-int-to-ptr)
}

inline Descriptor own_handle(HANDLE handle) {
    return Descriptor(handle == nullptr ? -1 : static_cast<int>(HandleToLong(handle)));
}

/// Leaves other programs free to read, write, rename and delete it.
Descriptor open_shared(const Path& path, DWORD access, DWORD disposition = OPEN_EXISTING, DWORD flags = 0);
/// A copy of STD_INPUT_HANDLE or STD_OUTPUT_HANDLE.
Descriptor open_standard_stream(DWORD which);

/// Between UTF-8 and UTF-16. What is not valid becomes U+FFFD.
std::wstring widen(std::string_view text);
std::string narrow(std::wstring_view text);

/// Whether it starts with the two slashes of a server.
bool is_on_share(std::wstring_view name);
/// Without the \\?\ that asks Windows to take a name as it is.
std::wstring without_verbatim_prefix(std::wstring name);

/// The text of a call that, like GetTempPathW, is asked first how long it is. Empty if the call fails.
template <typename Call>
std::wstring text_from(Call call) {
    std::wstring text(call(nullptr, 0), L'\0');
    const DWORD length = call(text.data(), static_cast<DWORD>(text.size()));
    text.resize(length < text.size() ? length : 0);
    return text;
}

/// Empty if it is not set.
std::wstring environment_variable(const wchar_t* name);
/// Null before it has opened.
HWND main_window();

}  // namespace tensorscope
