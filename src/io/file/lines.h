#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "core/portable.h"
#include "core/strings.h"

namespace texelnet::io {

inline std::string_view without_bom(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

/// Throws unless this is UTF-8 text. The message names the format or the line that shows otherwise.
void require_text(std::string_view text);

/// Takes the first line off `text`, with its ending: LF, CRLF or CR.
inline std::string_view take_line(std::string_view& text) {
  const auto* end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
  std::size_t length = end - text.begin();
  length = std::min(length + (text.substr(length).starts_with("\r\n") ? 2 : 1), text.size());
  const std::string_view line = text.substr(0, length);
  text.remove_prefix(length);
  return line;
}

/// Walks through the lines of a text, less blank ones and comments from `#` on.
class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(without_bom(text)) {}

  /// Trimmed; empty at the end.
  std::string_view next() {
    while (!rest_.empty()) {
      ++number_;
      const std::string_view line = take_line(rest_);
      if (const auto kept = trim(line.substr(0, line.find('#'))); !kept.empty()) return kept;
    }
    return {};
  }

  /// Of the last line, from 1.
  Index number() const { return number_; }
  std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
  Index number_ = 0;
};

/// The pieces between runs of blanks.
inline std::vector<std::string_view> words(std::string_view line) {
  std::vector<std::string_view> pieces = split(line, " \t");
  std::erase(pieces, "");
  return pieces;
}

}  // namespace texelnet::io
