#include "io/pdf/objects.h"

#include <fmt/core.h>

namespace texelnet::io::pdf {

File::File(const Path& path) : input_(std::make_shared<ClosedFileInputSource>(path.c_str())) {
  use([&](QPDF& document) {
    document.setSuppressWarnings(true);
    document.processInputSource(input_);
    document.pushInheritedAttributesToPage();
    if (document.getAllPages().empty()) throw Error("the PDF has no pages");
  });
}

Object entry(Object object, const std::string& key) {
  if (object.isStream()) object = object.getDict();
  return object.isDictionary() ? object.getKey(key) : Object::newNull();
}

double number_or(Object object, double fallback) {
  return object.isNumber() ? object.getNumericValue() : fallback;
}

Object own_dictionary(Object object) {
  return object.isDictionary() ? object.shallowCopy() : Object::newDictionary();
}

QPDFMatrix operator*(QPDFMatrix outer, const QPDFMatrix& inner) {
  outer.concat(inner);
  return outer;
}

QPDFMatrix inverse(const QPDFMatrix& matrix) {
  const auto [a, b, c, d, e, f] = matrix;
  const double scale = 1 / (a * d - b * c);
  return {d * scale,
          -b * scale,
          -c * scale,
          a * scale,
          (c * f - d * e) * scale,
          (b * e - a * f) * scale};
}

QPDFMatrix to_matrix(const Affine& affine) { return std::make_from_tuple<QPDFMatrix>(affine); }

std::string operands_of(const QPDFMatrix& matrix) {
  std::string text;
  for (const double value : {matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f}) {
    std::string digits = fmt::format("{:.10f}", value + 0.0);
    digits.erase(digits.find_last_not_of('0') + 1);
    if (digits.back() == '.') digits.pop_back();
    text += digits + ' ';
  }
  return text;
}

}  // namespace texelnet::io::pdf
