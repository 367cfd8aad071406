#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/matrix.h"

/// The structure of PDF files, through libqpdf. Nothing here decodes or draws pixels.
namespace texelnet::io::pdf {

constexpr double points_per_inch = 72;

/// Takes (x, y) to (a·x + c·y + e, b·x + d·y + f). The order is a, b, c, d, e, f, as in PDF.
using Affine = std::array<double, 6>;

/// Takes the unit square to `box`.
Affine onto(const Rect& box);

/// Pixels as a PDF stores them, from the top row down.
struct Image {
  enum class Coding { raw, deflate, jpeg, g4, jbig2 };

  Coding coding = Coding::raw;
  Index width = 0, height = 0;
  int channels = 1, bits = 8;
  std::string bytes;
};

struct Layer {
  Image image;
  Affine place{};             ///< from the image's unit square to the page's pixels
  std::optional<Image> mask;  ///< one-bit, of any size: the image shows where this is black
};

/// A word of the invisible text, in the page's pixels.
struct Word {
  std::string text;                      ///< UTF-8, with the letters from left to right
  std::array<double, 2> start{}, end{};  ///< of its baseline
  double size = 0;                       ///< the height of its line
};

/// A page to be written. Its pixels count from the top left.
struct Page {
  /// What becomes of the PDF page that this one was read from, if there is one.
  enum class Replaces {
    page,     ///< The layers show all of it. Its text stays beneath them.
    scan,     ///< The layers take the place of its scan, and all else stays.
    nothing,  ///< It stays as it is, but for `place` and `words`.
  };

  Index width = 0, height = 0;
  int x_dpi = 0, y_dpi = 0;   ///< 300 is taken for 0
  std::vector<Layer> layers;  ///< the lowest first
  std::vector<Word> words;
  Replaces replaces = Replaces::page;
  std::optional<Affine> place;  ///< of a scan that stays, if it is to be turned

  /// Of its images and masks.
  Index bytes() const;
};

/// For a page's way to another rank, or to the disk.
std::string serialise(const Page& page);
Page deserialise(std::string_view bytes);

}  // namespace texelnet::io::pdf
