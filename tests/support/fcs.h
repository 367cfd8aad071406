#pragma once

#include <fmt/core.h>

#include <string>

namespace texelnet::test {

/// An FCS file with these keywords, between bars, and these cells. Its header says that the data
/// ends `excess` bytes too late.
inline std::string fcs_bytes(std::string_view keywords, std::string_view cells, int excess = 0) {
  const auto data = int(58 + keywords.size());
  return fmt::format("FCS3.1    {:8}{:8}{:8}{:8}{:16}{}{}", 58, data - 1, data,
                     data + int(cells.size()) - 1 + excess, "", keywords, cells);
}

/// Two cells in channels of 8, 24 and 16 bits. The second channel is logarithmic, and the third has
/// flags above its range.
inline std::string mixed_fcs(int excess = 0) {
  using namespace std::string_view_literals;
  return fcs_bytes(
      "|$BYTEORD|4,3,2,1|$DATATYPE|I|$MODE|L|$PAR|3|$TOT|2|$P1N|Time|$P1B|8|$P1R|256|"
      "$P2N|FL1|$P2S|CD4||CD8|$P2B|24|$P2R|1024|$P2E|4,0|$P3N|FL2|$P3B|16|$P3R|1000|"
      "$SPILLOVER|2,FL1,FL2,1,0.5,0,1|",
      "\7\0\1\0\x80\x0f\xff\0\2\0\1\0"sv, excess);
}

}  // namespace texelnet::test
