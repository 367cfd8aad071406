#include "io/cloud/cloud_formats.h"
#include "io/cloud/cloud_text.h"
#include "io/file/numbers.h"

namespace texelnet::io {
namespace {

const NumberType* type_named(std::string_view name) {
  static constexpr std::array types{
      number_type<std::int8_t>("char"),     number_type<std::int8_t>("int8"),
      number_type<std::uint8_t>("uchar"),   number_type<std::uint8_t>("uint8"),
      number_type<std::int16_t>("short"),   number_type<std::int16_t>("int16"),
      number_type<std::uint16_t>("ushort"), number_type<std::uint16_t>("uint16"),
      number_type<std::int32_t>("int"),     number_type<std::int32_t>("int32"),
      number_type<std::uint32_t>("uint"),   number_type<std::uint32_t>("uint32"),
      number_type<float>("float"),          number_type<float>("float32"),
      number_type<double>("double"),        number_type<double>("float64")};
  const auto* found = std::ranges::find(types, name, &NumberType::name);
  if (found == types.end()) throw Error("the header has an unknown type " + excerpt(name));
  return found;
}

struct Property {
  const NumberType* length;  ///< of a list; else null
  const NumberType* type;
  int axis;
};

struct Element {
  std::string name;
  Index count;
  std::vector<Property> properties;
};

struct Header {
  std::string format;
  std::vector<Element> elements;
};

Header parse_header(Lines& lines) {
  if (lower_case(lines.next()) != "ply") throw Error("not a PLY file");
  Header header;
  for (std::string line; (line = lower_case(lines.next())) != "end_header";) {
    const std::vector<std::string_view> cells = words(line);
    if (cells.empty()) throw Error("the file is cut off in its header");
    if (cells.size() < 3) continue;
    if (cells[0] == "format") header.format = cells[1];
    if (cells[0] == "element")
      header.elements.push_back({std::string(cells[1]), header_count(cells[2])});
    if (cells[0] != "property" || header.elements.empty()) continue;
    const bool list = cells[1] == "list" && cells.size() > 4;
    header.elements.back().properties.push_back({list ? type_named(cells[2]) : nullptr,
                                                 type_named(cells[list ? 3 : 1]),
                                                 axis_named(cells[2])});
  }
  if (header.format != "ascii" && header.format != "binary_little_endian" &&
      header.format != "binary_big_endian") {
    throw Error("the header has an unknown format " + excerpt(header.format));
  }
  return header;
}

/// Hands out the numbers after the header.
class Body {
 public:
  Body(const std::string& format, const Lines& lines)
      : ascii_(format == "ascii"),
        big_(format == "binary_big_endian"),
        lines_(lines),
        bytes_(lines.rest()) {}

  /// `points` may be empty, to pass the element over.
  void read(const Element& element, MatrixView<double> points) {
    for (Index row = 0; row < element.count && !element.properties.empty(); ++row) {
      if (ascii_ && !begin_record(element))
        throw Error(fmt::format("the file is cut off after {} of {} records", row, element.count));
      const Index first_line = lines_.number();
      for (const Property& property : element.properties) {
        const double count = property.length != nullptr ? take(*property.length) : 1;
        for (Index i = 0; double(i) < count; ++i) {
          const double value = take(*property.type);
          if (property.axis >= 0 && property.axis < points.columns())
            points(row, property.axis) = value;
        }
      }
      // Otherwise a line has lost a number, and has taken one from the next record.
      if (lines_.number() != first_line && column_ != std::ssize(cells_))
        throw Error(fmt::format("line {} is cut off", first_line));
    }
  }

 private:
  bool next_line() {
    cells_ = words(lines_.next());
    column_ = 0;
    return !cells_.empty();
  }

  /// A record may take several lines, and a line may hold several records. Any other rest of a line
  /// is passed over.
  bool begin_record(const Element& element) {
    const Index left = std::ssize(cells_) - column_;
    return (left > 0 && left % std::ssize(element.properties) == 0) || next_line();
  }

  double take(const NumberType& type) {
    if (ascii_ && column_ == std::ssize(cells_)) next_line();
    if (ascii_) return coordinate(cells_, column_++, lines_.number());
    if (std::ssize(bytes_) < type.bytes) throw Error("the file is cut off");
    std::array<char, 8> number{};
    bytes_.remove_prefix(bytes_.copy(number.data(), type.bytes));
    if (big_) swap_bytes(std::span(number).first(type.bytes), type);
    return type.to_double(number.data());
  }

  bool ascii_, big_;
  Lines lines_;
  std::string_view bytes_;
  std::vector<std::string_view> cells_;
  Index column_ = 0;
};

}  // namespace

Matrix<double> decode_ply(std::string_view bytes) {
  Lines lines(bytes);
  const Header header = parse_header(lines);
  Body body(header.format, lines);
  for (const Element& element : header.elements) {
    if (element.name != "vertex") {
      body.read(element, {});
      continue;
    }
    const auto has = [&](int axis) {
      return std::ranges::count(element.properties, axis, &Property::axis) == 1;
    };
    if (!has(0) || !has(1)) break;
    require_records(lines.rest(), element.count, std::ssize(element.properties));
    Matrix<double> points(element.count, has(2) ? 3 : 2);
    body.read(element, points);
    return points;
  }
  throw Error("the file has no vertices with x and y");
}

}  // namespace texelnet::io
