#include "io/file/lines.h"

#include <fmt/core.h>

#include "core/error.h"
#include "io/file/signatures.h"

namespace texelnet::io {

void require_text(std::string_view text) {
  const auto refusal = [&](std::string_view cause) {
    const Signature signature = signature_of(text);
    if (signature.name.empty())
      return Error(fmt::format("{}; save the table as CSV UTF-8, or as .npy", cause));
    return Error(fmt::format("the file is {}, where a table is needed", signature.name));
  };
  const auto is_ascii = [](std::string_view part) {
    unsigned char bits = 0;
    for (const char c : part) bits |= c;
    return bits < 128;
  };
  if (text.find('\0') != std::string_view::npos || text.starts_with("%PDF-") ||
      (text.starts_with("FCS") && !signature_of(text).name.empty())) {
    const bool is_utf16 = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
    throw refusal(is_utf16 ? "not UTF-8 text, but UTF-16" : "not UTF-8 text");
  }
  std::string_view rest = is_ascii(text) ? "" : text;
  for (Index number = 1; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    if (!is_ascii(line) && valid_utf8(line) != line)
      throw refusal(fmt::format("line {} is not UTF-8 text", number));
  }
}

}  // namespace texelnet::io
