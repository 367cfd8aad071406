#include "io/table/fcs.h"

#include <fmt/core.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <set>

#include "core/strings.h"
#include "io/file/signatures.h"
#include "io/table/cell_numbers.h"

namespace texelnet::io {
namespace {

constexpr Index fcs_header_bytes = 58, most_fcs_channels = 100'000;

/// Blanks stand for zero.
Index fcs_integer(std::string_view text, std::string_view what) {
  text = trim(text);
  Index number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, fault] = std::from_chars(text.data(), end, number);
  if (!text.empty() && (stop != end || fault != std::errc() || number < 0 || number > 1LL << 56))
    throw Error(fmt::format("{} is damaged: {}", what, excerpt(text)));
  return number;
}

Index header_offset(std::string_view header, Index which) {
  return fcs_integer(header.substr(10 + 8 * which, 8), "the header");
}

/// Names and values alternate, between delimiters. In a value, a doubled delimiter stands for one.
/// After a name it marks an empty value, which the standard forbids and instruments write.
void parse_keywords(std::string_view text, std::map<std::string, std::string>& keywords) {
  const char delimiter = text[0];
  for (std::size_t at = 1; at < text.size(); ++at) {
    const std::size_t end = text.find(delimiter, at);
    if (end == std::string_view::npos) return;
    std::string name = valid_utf8(trim(text.substr(at, end - at)));
    for (char& c : name) c = c >= 'a' && c <= 'z' ? char(c - 'a' + 'A') : c;
    std::string value;
    for (at = end + 1; at < text.size(); ++at) {
      if (text[at] == delimiter && (at + 1 == text.size() || text[at + 1] != delimiter)) break;
      if (text[at] == delimiter) ++at;
      value += text[at];
    }
    keywords.emplace(std::move(name), valid_utf8(trim(value)));
  }
}

/// Eight bytes must be readable at `from`.
std::uint64_t fcs_bits(const char* from, Index bytes, bool big_endian) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, from, sizeof(bits));
  const auto unused = unsigned(64 - 8 * bytes);
  return (big_endian ? __builtin_bswap64(bits) : bits << unused) >> unused;
}

}  // namespace

bool looks_like_fcs(std::string_view start) { return signature_of(start).format == Format::fcs; }

FcsFile FcsFile::open(const Path& path) {
  require_readable(path);
  return with_file_context(path, [&] {
    FcsFile file([path](Index first, Index count) { return read_unzipped(path, first, count); },
                 Index(file_size(path)));
    file.heading_.source = path;
    return file;
  });
}

FcsFile FcsFile::in_memory(std::string_view bytes) {
  return {[bytes](Index first, Index count) { return std::string(bytes.substr(first, count)); },
          std::ssize(bytes)};
}

FcsFile::FcsFile(ByteSource source, Index size) : source_(std::move(source)), size_(size) {
  const std::string header = bytes_between(0, fcs_header_bytes - 1);
  if (!looks_like_fcs(header)) throw Error("the file is not an FCS file");
  parse_keywords(bytes_between(header_offset(header, 0), header_offset(header, 1)), keywords_);
  const Index more_first = whole_keyword("$BEGINSTEXT");
  const Index more_last = whole_keyword("$ENDSTEXT");
  if (more_first > 0 && more_first < more_last && more_last < size_)
    parse_keywords(bytes_between(more_first, more_last), keywords_);

  if (const std::string mode = lower_case(keyword("$MODE")); !mode.empty() && mode != "l")
    throw Error("the file holds histograms, and only lists of cells are read");
  const std::vector<std::string_view> order = split(keyword("$BYTEORD"), ",");
  big_endian_ = !std::ranges::is_sorted(order);
  if (keyword("$BYTEORD").empty() || (big_endian_ && !std::is_sorted(order.rbegin(), order.rend())))
    throw Error(fmt::format("the byte order {} is not read", excerpt(keyword("$BYTEORD"))));

  const Index count = whole_keyword("$PAR");
  if (count < 1 || count > most_fcs_channels) throw Error("the number of channels is damaged");
  while (channels() < count) add_channel();
  number_equal_names();
  locate_cells(header);

  heading_.is_fcs = true;
  heading_.file_width = count;
  for (const char* name : {"SPILLOVER", "$SPILL", "SPILL", "$SPILLOVER"}) {
    if (!keyword(name).empty()) heading_.spillover = keyword(name);
  }
  if (whole_keyword("$NEXTDATA") > 0)
    heading_.notes.emplace_back("only the first of the file's data sets is read");
}

std::string FcsFile::bytes_between(Index first, Index last) const {
  if (first > last || last >= size_) throw Error("the file is cut off, or its offsets are damaged");
  std::string bytes = source_(first, last + 1 - first);
  if (std::ssize(bytes) != last + 1 - first) throw Error("the file is cut off");
  return bytes;
}

std::string_view FcsFile::keyword(const std::string& name) const {
  const auto found = keywords_.find(name);
  return found == keywords_.end() ? std::string_view() : found->second;
}

Index FcsFile::whole_keyword(const std::string& name) const {
  return fcs_integer(keyword(name), "the keyword " + name);
}

void FcsFile::add_channel() {
  const std::string prefix = fmt::format("$P{}", channels() + 1);
  const std::string type =
      lower_case(keyword(keyword(prefix + "DATATYPE").empty() ? "$DATATYPE" : prefix + "DATATYPE"));
  if (type != "i" && type != "f" && type != "d")
    throw Error(fmt::format("values of the type {} are not read, only I, F and D", excerpt(type)));
  const Index bits = whole_keyword(prefix + "B");
  if (type == "i" ? bits % 8 != 0 || bits == 0 || bits > 64 : bits != (type == "f" ? 32 : 64)) {
    throw Error(
        fmt::format("channel {} has values of {} bits, which are not read", channels() + 1, bits));
  }

  Channel channel{type[0], cell_bytes_, bits / 8};
  const double range = parse_double(keyword(prefix + "R")).value_or(0);
  const std::vector<std::string_view> amplifier = split(keyword(prefix + "E"), ",");
  if (type == "i" && range >= 2 && range < 0x1p62) {
    // The bits above the range may hold an instrument's flags.
    channel.mask = std::bit_ceil(std::uint64_t(std::ceil(range))) - 1;
    if (amplifier.size() == 2) {
      channel.decades_per_step = parse_double(amplifier[0]).value_or(0) / range;
      const double lowest = parse_double(amplifier[1]).value_or(0);
      if (lowest > 0) channel.lowest = lowest;  // Old instruments write 0 for 1.
    }
  }
  const std::string_view name = keyword(prefix + "N");
  heading_.columns.push_back({.name = name.empty() ? prefix.substr(1) : std::string(name),
                              .position = channels(),
                              .marker = std::string(keyword(prefix + "S"))});
  cell_bytes_ += channel.bytes;
  channels_.push_back(channel);
}

void FcsFile::number_equal_names() {
  std::set<std::string> taken;
  std::map<std::string, Index> uses;
  for (const data::Table::Column& column : heading_.columns) taken.insert(column.name);
  for (data::Table::Column& column : heading_.columns) {
    Index& number = uses[column.name];
    if (++number == 1) continue;
    while (!taken.insert(fmt::format("{}_{}", column.name, number)).second) ++number;
    const std::string name = fmt::format("{}_{}", column.name, number);
    heading_.notes.push_back(
        fmt::format("a further channel {} is named {}", excerpt(column.name), excerpt(name)));
    column.name = name;
  }
}

// The header has no room for large offsets, and either place may be wrong, so the pair that fits
// the number of cells counts. Many instruments give an end that is one too large.
void FcsFile::locate_cells(std::string_view header) {
  const bool has_total = !keyword("$TOT").empty();
  cells_ = whole_keyword("$TOT");
  if (cells_ > size_ / cell_bytes_) throw Error("the file is cut off");
  Index spare = -1;
  for (const auto& [first, last] :
       {std::pair(header_offset(header, 2), header_offset(header, 3)),
        std::pair(whole_keyword("$BEGINDATA"), whole_keyword("$ENDDATA"))}) {
    const Index left = last + 1 - first - cells_ * cell_bytes_;
    if (first < fcs_header_bytes || left < -1 || (spare >= 0 && left >= spare - 1)) continue;
    start_ = first;
    spare = std::max<Index>(left, 0);
  }
  if (has_total && cells_ == 0 && spare < cell_bytes_) return;
  if (spare < 0) throw Error("the offsets of the data do not fit the number of cells");
  if (!has_total) {
    cells_ = spare / cell_bytes_;
  } else if (spare > cell_bytes_) {
    heading_.notes.push_back(fmt::format(
        "the file says that it has {} cells; the {} bytes of data after them are not read", cells_,
        spare));
  }
  if (start_ + cells_ * cell_bytes_ > size_) throw Error("the file is cut off");
}

data::Table FcsFile::read(Index first, Index count, Values values) const {
  data::Table table = heading_;
  table.first_row = first;
  table.account = {count, count};
  table.values.reshape(count, channels());
  if (count == 0) return table;
  const std::string bytes =
      bytes_between(start_ + first * cell_bytes_, start_ + (first + count) * cell_bytes_ - 1);
  std::string padded(cell_bytes_ + 8, '\0');
  for (Index y = 0; y < count; ++y) {
    const char* cell = &bytes[y * cell_bytes_];
    if ((count - y - 1) * cell_bytes_ < 8)
      cell = static_cast<char*>(std::memcpy(padded.data(), cell, cell_bytes_));
    for (float* to = &table.values(y, 0); const Channel& channel : channels_) {
      const std::uint64_t bits = fcs_bits(cell + channel.offset, channel.bytes, big_endian_);
      if (channel.type == 'f') {
        *to++ = std::bit_cast<float>(std::uint32_t(bits));
      } else if (channel.type == 'd') {
        *to++ = float(std::bit_cast<double>(bits));
      } else if (channel.decades_per_step > 0 && values == Values::linear) {
        *to++ = float(channel.lowest *
                      std::pow(10, channel.decades_per_step * double(bits & channel.mask)));
      } else {
        *to++ = float(bits & channel.mask);
      }
    }
  }
  return table;
}

}  // namespace texelnet::io
