// Text with a point on each line, as scanners, surveyors and CloudCompare write it.

#include <cmath>
#include <map>

#include "io/cloud/cloud_formats.h"
#include "io/cloud/cloud_text.h"

namespace texelnet::io {
namespace {

using XyzCells = std::vector<std::string_view>;

/// Commas either divide the cells, or are decimal marks and may trail a cell.
void split_xyz(std::string_view line, bool at_commas, XyzCells& cells) {
  const auto is_blank = [](char c) {
    return c == ' ' || c == '\t' || c == ';' || c == '|' || c == '"';
  };
  cells.clear();
  for (std::size_t start = 0, end = 0; start <= line.size(); start = end + 1) {
    for (end = start; end < line.size() && !(at_commas ? line[end] == ',' : is_blank(line[end]));)
      ++end;
    std::string_view cell = line.substr(start, end - start);
    while (!cell.empty() && (cell.back() == ',' || is_blank(cell.back()))) cell.remove_suffix(1);
    while (!cell.empty() && (cell[0] == ',' || is_blank(cell[0]))) cell.remove_prefix(1);
    if (!cell.empty() || (at_commas && end < line.size())) cells.push_back(cell);
  }
}

/// Where a line has its first run of two or more numbers.
struct XyzShape {
  Index numbers = 0, first = 0;
  bool at_commas = false;

  XyzShape() = default;
  XyzShape(const XyzCells& cells, bool commas) : at_commas(commas) {
    for (Index x = 0; x < std::ssize(cells); ++x) {
      if (parse_coordinate(cells[x])) {
        first = numbers++ == 0 ? x : first;
      } else if (numbers >= 2) {
        return;
      } else {
        numbers = 0;
      }
    }
    if (numbers < 2) numbers = 0;
  }

  auto key() const { return std::tuple(numbers, first, at_commas); }
};

/// That of most of the first lines, divided in the way that gives more numbers.
XyzShape commonest_shape(Lines lines) {
  std::map<std::tuple<Index, Index, bool>, int> counts;
  XyzShape best;
  XyzCells cells;
  for (int i = 0, most = 0; i < 200; ++i) {
    const std::string_view line = lines.next();
    if (line.empty()) break;
    XyzShape shape;
    for (const bool at_commas : {false, true}) {
      split_xyz(line, at_commas, cells);
      if (const XyzShape tried(cells, at_commas); tried.numbers > shape.numbers) shape = tried;
    }
    if (shape.numbers == 0) continue;
    if (const int count = ++counts[shape.key()]; count > most)
      std::tie(best, most) = std::pair(shape, count);
  }
  return best;
}

/// The columns of x, y and z by the last of the headings that names them, even in a comment.
std::vector<Index> named_columns(std::string_view headings) {
  std::vector<Index> columns;
  while (!headings.empty()) {
    std::string_view line = take_line(headings);
    line.remove_prefix(std::min(line.find_first_not_of("#/% \t"), line.size()));
    const bool is_spaced = line.find_first_of(",;|\t") == std::string_view::npos;
    std::vector<std::string_view> names = is_spaced ? words(line) : split(line, ",;|\t");
    if (is_spaced) std::erase_if(names, [](auto name) { return name[0] == '(' || name[0] == '['; });
    if (std::vector<Index> found = axis_columns(names); !found.empty()) columns = std::move(found);
  }
  return columns;
}

/// A PTS file is a row of scans, each after a line with the number of its points.
class PointCounts {
 public:
  /// An XYZ file may start with any number, such as a year.
  explicit PointCounts(bool are_binding) : are_binding_(are_binding) {}

  /// Whether the line is a count.
  bool take(const XyzCells& cells, Index points) {
    if (cells.size() != 1 || cells[0].find_first_not_of("0123456789") != std::string_view::npos)
      return false;
    if (points > 0 && points != promised_ && !are_binding_) return false;
    require_kept(points);
    promised_ = points + (cells[0].size() < 10 ? header_count(cells[0]) : 0);
    return true;
  }

  void require_kept(Index points) const {
    if (are_binding_ && points < promised_) {
      throw Error(
          fmt::format("the file is cut off: it promises {} points, and has {}", promised_, points));
    }
  }

 private:
  bool are_binding_;
  Index promised_ = 0;
};

class XyzReader {
 public:
  XyzReader(std::string_view text, bool is_pts)
      : text_(without_bom(text)), lines_(text), shape_(commonest_shape(lines_)), counts_(is_pts) {}

  Matrix<double> read(const CloudOptions& options) {
    for (std::string_view line; !(line = lines_.next()).empty();) {
      split_xyz(line, shape_.at_commas, cells_);
      if (cells_.empty() || line.starts_with("//") || counts_.take(cells_, points_)) continue;
      if (points_ == 0 && !start_at(line)) continue;
      read_point();
    }
    counts_.require_kept(points_);
    const bool drops_first = first_counts_ && points_ >= 10;
    if (drops_first && options.note) options.note("column 1 counts the points, and is left out");
    const Index width = std::ssize(columns_);
    Matrix<double> rows(points_, std::clamp<Index>(width, 1, 3));
    for (Index y = 0; y < points_; ++y)
      std::copy_n(&values_[y * width + (drops_first ? 1 : 0)], rows.columns(), &rows(y, 0));
    return rows;
  }

 private:
  /// Chooses the columns, unless the line is a heading: one that has no two numbers where the
  /// points have their first, or words before them where the points have none.
  bool start_at(std::string_view line) {
    const XyzShape own(cells_, shape_.at_commas);
    if (own.numbers == 0 || own.first != shape_.first ||
        (own.first > 0 && own.numbers != shape_.numbers)) {
      return false;
    }
    columns_ = named_columns(text_.substr(0, line.data() - text_.data()));
    const auto is_number = [&](Index x) {
      return x < shape_.first + shape_.numbers && x >= shape_.first;
    };
    // "x y depth" names the first three in their usual order.
    const bool is_usual = columns_ == std::vector{own.first, own.first + 1};
    if (is_usual || !std::ranges::all_of(columns_, is_number)) columns_.clear();
    first_counts_ = columns_.empty() && shape_.numbers >= 4;
    const Index wanted = columns_.empty() ? std::min<Index>(shape_.numbers, 4) : 0;
    for (Index i = 0; i < wanted; ++i) columns_.push_back(shape_.first + i);
    return true;
  }

  void read_point() {
    const Index cells = shape_.first + shape_.numbers;
    // A line that has lost its end, or a cell, would put other numbers in the coordinates' place.
    if (std::ssize(cells_) < cells ||
        (std::ssize(cells_) > cells + 1 &&
         std::all_of(cells_.begin() + cells, cells_.end(), is_number_cell))) {
      throw Error(fmt::format("line {} has {} cells, where other points have {}", lines_.number(),
                              cells_.size(), cells));
    }
    for (const Index x : columns_) {
      const bool is_needed = x < shape_.first + 3 || columns_.size() < 4;
      values_.push_back(is_needed && !data::marks_missing(cells_[x])
                            ? coordinate(cells_, x, lines_.number())
                            : parse_coordinate(cells_[x]).value_or(NAN));
    }
    const double first = values_[points_ * columns_.size()];
    first_counts_ = first_counts_ && first == std::round(values_[0]) + double(points_);
    ++points_;
  }

  std::string_view text_;
  Lines lines_;
  XyzShape shape_;
  PointCounts counts_;
  XyzCells cells_;
  std::vector<Index> columns_;  ///< four if the first may be a count and no coordinate
  bool first_counts_ = false;
  std::vector<double> values_;
  Index points_ = 0;
};

}  // namespace

Matrix<double> decode_xyz(std::string_view text, bool is_pts, const CloudOptions& options) {
  if (text.find('\0') != std::string_view::npos) require_text(text);  // Names are never read.
  if (lower_case(Lines(text).next().substr(0, 5)) == "ncols")
    throw Error("the file is an ESRI grid, which is not read; convert it to XYZ");
  return XyzReader(text, is_pts).read(options);
}

std::vector<Index> axis_columns(std::span<const std::string_view> names) {
  static const std::map<std::string, int> surveyors{
      {"easting", 0}, {"northing", 1}, {"elevation", 2}, {"height", 2}, {"altitude", 2}};
  std::array<Index, 3> columns{-1, -1, -1};
  bool is_survey = false;
  for (Index i = 0; i < std::ssize(names); ++i) {
    std::string name = lower_case(trim(names[i].substr(0, names[i].find_first_of("(["))));
    std::erase_if(name, [](char c) { return c == '"' || c == '/' || c == '#'; });
    int axis = axis_named(name);
    if (const auto found = surveyors.find(name); found != surveyors.end()) {
      is_survey = is_survey || found->second < 2;
      if (is_survey) axis = found->second;
    }
    if (axis >= 0 && columns.at(axis) < 0) columns.at(axis) = i;
  }
  if (columns[0] < 0 || columns[1] < 0) return {};
  return {columns.begin(), columns.end() - (columns[2] < 0 ? 1 : 0)};
}

}  // namespace texelnet::io
