#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace texelnet {

/// Lowers ASCII letters only.
std::string lower_case(std::string_view text);

std::string_view trim(std::string_view text);

/// Also of no-break, thin and ideographic spaces, and of characters that have no width.
std::string_view trim_unicode(std::string_view text);

/// The trimmed pieces between any of the `separators`, empty ones included.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// With U+FFFD for bytes that are no UTF-8.
std::string valid_utf8(std::string_view text);

/// Fit to stand between XML's tags, or in its double quotes.
std::string xml_text(std::string_view text);

/// Text from a file, quoted and cut short enough for an error message.
std::string excerpt(std::string_view text);

}  // namespace texelnet
