#include "io/pdf/page.h"

#include <cstring>

namespace texelnet::io::pdf {
namespace {

// The bytes never leave one run of the program, so numbers are stored as they lie in memory. One
// list of fields serves both directions.

struct FieldWriter {
  std::string bytes;

  void transfer(const void* data, std::size_t size) {
    bytes.append(static_cast<const char*>(data), size);
  }
  void size_of(const auto& items) {
    const std::size_t size = items.size();
    transfer(&size, sizeof size);
  }
  void presence_of(const std::optional<Image>& image) { bytes += char(image.has_value()); }
};

struct FieldReader {
  std::string_view bytes;

  void transfer(void* data, std::size_t size) {
    std::memcpy(data, bytes.data(), size);
    bytes.remove_prefix(size);
  }
  void size_of(auto& items) {
    std::size_t size = 0;
    transfer(&size, sizeof size);
    items.resize(size);
  }
  void presence_of(std::optional<Image>& image) {
    if (bytes[0] != 0) image.emplace();
    bytes.remove_prefix(1);
  }
};

void transfer_page(auto& archive, auto& page) {
  const auto plain = [&](auto&... values) { (archive.transfer(&values, sizeof values), ...); };
  const auto text = [&](auto& string) {
    archive.size_of(string);
    archive.transfer(string.data(), string.size());
  };
  const auto pixels = [&](auto& image) {
    plain(image.coding, image.width, image.height, image.channels, image.bits);
    text(image.bytes);
  };
  plain(page.width, page.height, page.x_dpi, page.y_dpi, page.replaces, page.place);
  archive.size_of(page.layers);
  for (auto& layer : page.layers) {
    plain(layer.place);
    pixels(layer.image);
    archive.presence_of(layer.mask);
    if (layer.mask) pixels(*layer.mask);
  }
  archive.size_of(page.words);
  for (auto& word : page.words) {
    plain(word.start, word.end, word.size);
    text(word.text);
  }
}

}  // namespace

Affine onto(const Rect& box) {
  return {double(box.width), 0, 0, double(box.height), double(box.x), double(box.y)};
}

Index Page::bytes() const {
  Index sum = 0;
  for (const Layer& layer : layers)
    sum += std::ssize(layer.image.bytes) + (layer.mask ? std::ssize(layer.mask->bytes) : 0);
  return sum;
}

std::string serialise(const Page& page) {
  FieldWriter writer;
  transfer_page(writer, page);
  return std::move(writer.bytes);
}

Page deserialise(std::string_view bytes) {
  FieldReader reader{bytes};
  Page page;
  transfer_page(reader, page);
  return page;
}

}  // namespace texelnet::io::pdf
