#include "io/pdf/painter.h"

#include <fmt/core.h>

#include <cmath>

#include "io/pdf/contents.h"

namespace texelnet::io::pdf {
namespace {

constexpr int assumed_dpi = 300;

/// Poppler stretches an image by a pixel, and so blurs it, if its edge lies exactly between two
/// pixels. So each image ends this many pixels short of its place.
constexpr double image_inset = 0.05;

QPDFMatrix inset(const QPDFMatrix& place) {
  const double x = image_inset / std::hypot(place.a, place.b);
  const double y = image_inset / std::hypot(place.c, place.d);
  return place * QPDFMatrix(1 - 2 * x, 0, 0, 1 - 2 * y, x, y);
}

/// From a page's pixels to the unit square.
QPDFMatrix per_pixel(const Page& page) {
  return {1 / double(page.width), 0, 0, 1 / double(page.height), 0, 0};
}

std::string filter_of(const Image& image) {
  switch (image.coding) {
    case Image::Coding::raw: return "";
    case Image::Coding::deflate: return "/Filter /FlateDecode";
    case Image::Coding::jpeg: return "/Filter /DCTDecode";
    case Image::Coding::jbig2: return "/Filter /JBIG2Decode";
    case Image::Coding::g4: break;
  }
  return fmt::format("/Filter /CCITTFaxDecode /DecodeParms << /K -1 /Columns {} /Rows {} >>",
                     image.width, image.height);
}

/// Returns the name that it has been given, which starts with `name`.
std::string add_resource(Object owner, const std::string& kind, std::string name,
                         const Object& resource) {
  Object resources = own_dictionary(entry(owner, "/Resources"));
  Object named = own_dictionary(entry(resources, kind));
  while (named.hasKey(name)) name += '_';
  named.replaceKey(name, resource);
  resources.replaceKey(kind, named);
  owner.replaceKey("/Resources", resources);
  return name;
}

constexpr const char* unit_form =
    "<< /Type /XObject /Subtype /Form /BBox [0 0 1 1] /Resources << >> >>";

}  // namespace

Object Painter::image_object(const Image& image, const std::string& colours) {
  return spool_.stream(
      document_,
      fmt::format(
          "<< /Type /XObject /Subtype /Image /Width {} /Height {} /BitsPerComponent {} {} {} >>",
          image.width, image.height, image.bits, colours, filter_of(image)),
      image.bytes);
}

std::string Painter::paint_layers(const Object& owner, const Page& page) {
  std::string operators;
  for (const Layer& layer : page.layers) {
    Object image = image_object(layer.image, layer.image.channels == 3 ? "/ColorSpace /DeviceRGB"
                                                                       : "/ColorSpace /DeviceGray");
    if (layer.mask)
      image.getDict().replaceKey("/Mask", image_object(*layer.mask, "/ImageMask true"));
    const std::string name = fmt::format("/Layer{}", &layer - page.layers.data());
    operators +=
        fmt::format("q {}cm {} Do Q\n", operands_of(inset(to_matrix(layer.place)) * flip()),
                    add_resource(owner, "/XObject", name, image));
  }
  return operators;
}

void Painter::append(Object object, const Page& page, const QPDFMatrix& frame, bool with_layers) {
  std::string operators = with_layers ? paint_layers(object, page) : "";
  if (!page.words.empty())
    operators += text_.show(page.words, add_resource(object, "/Font", "/Words", text_.font()));
  if (operators.empty()) return;
  operators = fmt::format("q {}cm\n{}Q\n", operands_of(frame * per_pixel(page)), operators);
  if (entry(object, "/Contents").isNull())
    return object.replaceKey("/Contents", spool_.stream(document_, "<< >>", operators));
  object.addPageContents(document_.newStream("q\n"), true);
  object.addPageContents(spool_.stream(document_, "<< >>", "\nQ\n" + operators), false);
}

QPDFMatrix Painter::resize(Object object, const Page& page, double x_dpi, double y_dpi) {
  const double width = points_per_inch * double(page.width) / x_dpi;
  const double height = points_per_inch * double(page.height) / y_dpi;
  for (const char* key :
       {"/CropBox", "/BleedBox", "/TrimBox", "/ArtBox", "/Rotate", "/UserUnit", "/Thumb"})
    object.removeKey(key);
  object.replaceKey("/MediaBox", Object::newArray(Object::Rectangle(0, 0, width, height)));
  return QPDFMatrix(width, 0, 0, height, 0, 0) * flip();
}

Object Painter::new_page(const Page& page) {
  Object object = document_.makeIndirectObject(Object::parse("<< /Type /Page /Resources << >> >>"));
  const auto or_assumed = [](int dpi) { return dpi > 0 ? dpi : assumed_dpi; };
  append(object, page, resize(object, page, or_assumed(page.x_dpi), or_assumed(page.y_dpi)), true);
  return object;
}

void Painter::replace_scan(const Object& object, const Contents& contents, const Page& page) {
  const PlacedImage& scan = *contents.separate_scan();
  Object form = Object::parse(unit_form);
  const std::string layers = paint_layers(form, page);
  const QPDFMatrix to_image = inverse(scan.matrix) * contents.frame_of(scan) * per_pixel(page);
  const Object substitute =
      spool_.stream(document_, form.unparse(), operands_of(to_image) + "cm\n" + layers);
  drop_unused_xobjects(object, contents);
  replace_images(object, {scan.object.getObjGen()}, substitute);
}

/// The page's own contents stay beneath the layers, but for its images, so its text can be found.
void Painter::cover_page(const Object& object, const Page& page) {
  QPDFPageObjectHelper(object).externalizeInlineImages(0, true);
  const Contents contents(object);
  std::set<QPDFObjGen> images;
  for (const PlacedImage& image : contents.images) images.insert(image.object.getObjGen());
  drop_unused_xobjects(object, contents);
  replace_images(object, images, spool_.stream(document_, unit_form, ""));
  append(object, page, contents.frame, true);
}

void Painter::edit_page(Object object, const Page& page, double dpi) {
  using Replaces = Page::Replaces;
  const Contents contents(object);
  // A page that stays must not hold on to the scans that other pages have given up.
  if (page.replaces == Replaces::nothing) drop_unused_xobjects(object, contents);
  const PlacedImage* scan = page.replaces == Replaces::page ? nullptr : contents.separate_scan();
  if (page.place) {
    const QPDFMatrix frame = resize(object, page, dpi, dpi);
    const QPDFMatrix moved = frame * per_pixel(page) * to_matrix(*page.place);
    object.addPageContents(
        document_.newStream(fmt::format("{}cm 0 0 1 1 re W n {}cm\n", operands_of(moved),
                                        operands_of(inverse(contents.frame)))),
        true);
    append(object, page, frame, false);
  } else if (page.replaces == Replaces::nothing || scan != nullptr) {
    if (page.replaces == Replaces::scan) replace_scan(object, contents, page);
    append(object, page, scan != nullptr ? contents.frame_of(*scan) : contents.frame, false);
  } else if (contents.is_bare()) {
    object.removeKey("/Contents");
    object.replaceKey("/Resources", Object::newDictionary());
    const QPDFMatrix size =
        contents.frame * QPDFMatrix(dpi / points_per_inch, 0, 0, dpi / points_per_inch, 0, 0);
    const bool fits = std::abs(std::hypot(size.a, size.b) - double(page.width)) < 1 &&
                      std::abs(std::hypot(size.c, size.d) - double(page.height)) < 1;
    append(object, page, fits ? contents.frame : resize(object, page, dpi, dpi), true);
  } else {
    cover_page(object, page);
  }
}

}  // namespace texelnet::io::pdf
