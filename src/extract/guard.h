#pragma once

#include "extract/page_ink.h"

namespace texelnet::extract {

/// Connected pixels that look like ink, and that the network has left out.
struct MissedMark {
  Blob box;
  std::vector<Run> runs;  ///< they may overlap
  /// As deep and as sharp as the page's own ink, so that the guard keeps it. The others are paler,
  /// and only count for the audit.
  bool is_certain = false;
};

/// The guard's rule. Stains and show-through are left out by their soft edges and their pallor, the
/// ground of light text by the marks that it surrounds, and a scanner's border by its place.
/// `large_pictures` are the cells that an `Overview` has found, and may be empty.
std::vector<MissedMark> find_missed_marks(const io::Page& scan, const Extraction& extraction,
                                          const PageInk& ink, const GreyImage& large_pictures);

void paint(const MissedMark& mark, GreyImage& mask);

}  // namespace texelnet::extract
