#include "io/table/table_format.h"

#include <map>

#include "core/error.h"
#include "core/settings.h"
#include "core/strings.h"

namespace texelnet::io {

void TableFormat::declare(SettingList& list) {
  list.option("--separator", separator,
              "The character between a table's cells, or tab or space (found from the file)");
  list.flag("--header", has_header, "The table's first row names its columns, even with numbers");
  list.flag("--no-header", has_no_header, "The table's first row is data, whatever it looks like");
  list.choice("--decimal", decimal, {"auto", "point", "comma"},
              "The table's decimal mark; the other one may then separate thousands");
}

TableFormat::Header TableFormat::header() const {
  if (has_header && has_no_header) throw UsageError("give --header or --no-header, not both");
  return has_header ? Header::present : has_no_header ? Header::absent : Header::automatic;
}

char TableFormat::separator_character() const {
  static const std::map<std::string, char> names{
      {"", 0}, {"tab", '\t'}, {"\\t", '\t'}, {"space", ' '}, {"comma", ','}, {"semicolon", ';'}};
  if (const auto named = names.find(lower_case(separator)); named != names.end())
    return named->second;
  if (separator.size() > 1 || separator.find_first_of("\"\r\n") == 0)
    throw UsageError("--separator takes one character, tab or space, not " + excerpt(separator));
  return separator[0];
}

char TableFormat::decimal_mark() const {
  return decimal == Decimal::automatic ? '\0' : decimal == Decimal::point ? '.' : ',';
}

}  // namespace texelnet::io
