#pragma once

#include <set>

#include "io/pdf/objects.h"

namespace texelnet::io::pdf {

struct PlacedImage {
  Object object;  ///< null for an image that lies in the content stream
  QPDFMatrix matrix;
  double width = 0, height = 0;  ///< in pixels, of the image or of its mask if that is finer
  double share = 0;              ///< of the page's area
  bool is_opaque = false;

  /// Pixels per unit of the page, along the finer axis.
  double density() const;
};

/// What a page paints.
struct Contents {
  /// Reads the page's content streams, and those of its forms.
  explicit Contents(Object page);

  /// From the unit square of the upright page, with y downwards, to the page's own coordinates.
  QPDFMatrix frame;
  std::vector<PlacedImage> images;
  std::set<std::string> names;              ///< of the XObjects that the page itself uses
  Index visible_text = 0, hidden_text = 0;  ///< in bytes; text beneath a scan is hidden
  bool has_drawings = false;
  bool has_effects = false;  ///< clipping, transparency or optional content
  bool has_annotations = false;
  bool lacks_font = false;  ///< some text that is painted has no embedded font
  std::string damage;

  double image_share() const;

  /// Whether it has images alone, so that nothing is out of place if they are straightened.
  bool is_bare() const;

  /// Whether its images are a scan, and not the illustrations of a born-digital page.
  bool is_scan() const;

  /// The one image to be replaced where the page has more than its scan; null if the scan is the
  /// whole page.
  const PlacedImage* separate_scan() const;

  /// As `frame`, for an image that is turned by quarters or mirrored to stand like the page.
  QPDFMatrix frame_of(const PlacedImage& image) const;

 private:
  const PlacedImage& largest() const;
};

/// Gives the page `substitute` in the place of these images, in its forms too. Other pages that
/// share the images keep them.
void replace_images(Object page, const std::set<QPDFObjGen>& images, const Object& substitute);

/// Pages often share one dictionary with the images of all. This leaves a page only its own.
void drop_unused_xobjects(Object page, const Contents& contents);

}  // namespace texelnet::io::pdf
