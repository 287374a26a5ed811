#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tensorscope::io {

/// Between two encodings as iconv names them. A byte that does not belong becomes `for_stray_byte`, which is
/// in the encoding `to`; without that, there is no result.
std::optional<std::string> recode_text(std::string_view bytes, const char* from, const char* to,
                                       std::optional<std::string_view> for_stray_byte = {});

/// A text file's bytes as UTF-8, with no byte-order mark. It reads UTF-8, UTF-16, UTF-32 with its mark, and
/// takes anything else for Windows-1252. Throws Error if the bytes are not text.
std::string decode_text(std::string_view bytes);
/// The same, with the file's `name` in the Error.
std::string decode_text(std::string_view bytes, const std::string& name);

/// One line of valid UTF-8: control characters become spaces and stray bytes U+FFFD.
std::string printable_text(std::string_view text);

}  // namespace tensorscope::io
