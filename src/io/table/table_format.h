#pragma once

#include <string>

namespace texelnet {
class SettingList;
}

namespace texelnet::io {

/// What a user says of a text table that its content leaves open.
struct TableFormat {
  enum class Header { automatic, present, absent };
  enum class Decimal { automatic, point, comma };

  std::string separator;  ///< one character or its name; empty to find it
  bool has_header = false, has_no_header = false;
  Decimal decimal = Decimal::automatic;

  void declare(SettingList& list);

  /// These throw `UsageError` for a wrong setting. The characters are 0 if they are to be found.
  Header header() const;
  char separator_character() const;
  char decimal_mark() const;

  bool operator==(const TableFormat&) const = default;
};

}  // namespace texelnet::io
