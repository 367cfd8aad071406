#pragma once

#include "extract/page_ink.h"

namespace texelnet::extract {

/// What the network makes of a page at a quarter of its size. It sees only a few hundred pixels
/// around each pixel, so at full size it may take a dark corner of a large photograph for a solid
/// shape, and a smooth sky for paper.
class Overview {
 public:
  /// Most pages have no thick marks and no large pictures, and are spared the second run.
  static bool is_needed(const Extraction& extraction, const PageInk& ink);

  Overview(const io::Page& scan, const RunNetwork& network);

  /// Cells of the full page that are black in pictures whose tones are continuous.
  const GreyImage& pictures() const { return pictures_; }

  /// Takes blots out of the mask, and returns whether there were any. A blot is a solid mark that
  /// the overview lacks, and that ends where the scan has no edge, as no letter or shape does.
  bool clear_blots(Extraction& extraction, const PageInk& ink) const;

  /// Extends the pictures that the network has found in part, over areas that hold no marks.
  void complete_pictures(Extraction& extraction, const PageInk& ink) const;

 private:
  bool is_blot(std::span<const Run> runs, const PageInk& ink) const;
  bool has_edge(Index y, Index x) const;

  io::Page page_;
  Extraction found_;
  GreyImage pictures_;
};

}  // namespace texelnet::extract
