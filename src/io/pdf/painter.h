#pragma once

#include "io/pdf/spool.h"
#include "io/pdf/text_layer.h"

namespace texelnet::io::pdf {

struct Contents;

/// Puts layers and words on the pages of one document.
class Painter {
 public:
  Painter(QPDF& document, Spool& spool) : document_(document), spool_(spool), text_(document) {}

  Object new_page(const Page& page);

  /// Changes a page of the document as `page.replaces` says. It was read at `dpi`.
  void edit_page(Object object, const Page& page, double dpi);

  /// Follows the last page.
  void finish() { text_.finish(); }

 private:
  Object image_object(const Image& image, const std::string& colours);

  /// Adds the images to the resources of `owner`, and returns the operators that paint them.
  std::string paint_layers(const Object& owner, const Page& page);

  /// Paints over what the page has. `frame` takes the unit square to where `page` belongs.
  void append(Object object, const Page& page, const QPDFMatrix& frame, bool with_layers);

  /// Makes the page as large as `page`, and returns its new frame.
  static QPDFMatrix resize(Object object, const Page& page, double x_dpi, double y_dpi);

  void replace_scan(const Object& object, const Contents& contents, const Page& page);
  void cover_page(const Object& object, const Page& page);

  QPDF& document_;
  Spool& spool_;
  TextLayer text_;
};

}  // namespace texelnet::io::pdf
