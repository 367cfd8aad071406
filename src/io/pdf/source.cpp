#include "io/pdf/source.h"

#include <cmath>
#include <qpdf/QPDFAcroFormDocumentHelper.hh>
#include <qpdf/QPDFWriter.hh>

#include "io/pdf/contents.h"

namespace texelnet::io::pdf {
namespace {

constexpr double text_dpi = 300, finest_detail_dpi = 600, finest_dpi = 10'000;

double user_unit(const Object& page) {
  const double unit = number_or(entry(page, "/UserUnit"), 1);
  return unit > 0 ? unit : 1;
}

Area area_in(const QPDFMatrix& frame, double unit, double dpi) {
  return {std::hypot(frame.a, frame.b) * unit, std::hypot(frame.c, frame.d) * unit,
          std::min(dpi, finest_dpi)};
}

/// The finest layer counts. But a logo or a signature does not make a whole page huge.
double page_dpi(const Contents& contents, double unit) {
  std::vector<PlacedImage> images = contents.images;
  std::ranges::sort(images, std::greater(), &PlacedImage::density);
  const bool has_print = contents.visible_text > 0 || contents.has_drawings;
  double dpi = has_print ? text_dpi : 0;
  double share = 0;
  for (const PlacedImage& image : images) {
    const double own = image.density() * points_per_inch / unit;
    share += image.share;
    if (share >= 0.25) return std::max(dpi, own);
    if (share >= 0.02) dpi = std::max(dpi, std::min(own, finest_detail_dpi));
  }
  return text_dpi;
}

/// An image that ends a hair's breadth from the page's edges has as many pixels as the page.
double snapped_to_page(const Area& page, const Contents& contents) {
  const double inches = std::max(page.width, page.height) / points_per_inch;
  for (const PlacedImage& image : contents.images) {
    const double pixels = std::max(image.width, image.height);
    if (std::abs(pixels - inches * page.dpi) < 0.5) return pixels / inches;
  }
  return page.dpi;
}

bool has_filter(const Object& stream, const std::string& name) {
  return entry(stream, "/Filter").isOrHasName(name);
}

bool has_only_filter(const Object& stream, const std::string& name) {
  return has_filter(stream, name) && entry(stream, "/Filter").wrapInArray().getArrayNItems() == 1;
}

std::string bytes_of(const std::shared_ptr<Buffer>& buffer) {
  return {reinterpret_cast<const char*>(buffer->getBuffer()), buffer->getSize()};
}

PageFacts facts_of(const Object& page, const Contents& contents) {
  const double unit = user_unit(page);
  PageFacts facts{area_in(contents.frame, unit, page_dpi(contents, unit))};
  facts.page.dpi = snapped_to_page(facts.page, contents);
  facts.scan = facts.page;
  const PlacedImage* separate = contents.separate_scan();
  if (separate != nullptr) {
    facts.scan =
        area_in(contents.frame_of(*separate), unit, separate->density() * points_per_inch / unit);
  }
  for (const PlacedImage& image : contents.images) {
    if (separate != nullptr && separate != &image) continue;
    for (const Object& part :
         {image.object, entry(image.object, "/Mask"), entry(image.object, "/SMask")})
      facts.scan_bytes += Index(std::clamp(number_or(entry(part, "/Length"), 0), 0.0, 1e12));
    facts.is_lossy |=
        has_filter(image.object, "/DCTDecode") || has_filter(image.object, "/JPXDecode");
  }
  facts.is_scan = contents.is_scan();
  facts.is_bare = contents.is_bare();
  facts.is_searchable = contents.hidden_text > 0 || (!facts.is_scan && contents.visible_text > 0);
  facts.damage = contents.damage;
  return facts;
}

/// 1 for grey, 3 for RGB, and 0 for any other colour space.
int channels_of(Object space) {
  if (space.isArray() && space.getArrayItem(0).isNameAndEquals("/ICCBased")) {
    const double count = number_or(entry(space.getArrayItem(1), "/N"), 0);
    return count == 1 || count == 3 ? int(count) : 0;
  }
  return space.isNameAndEquals("/DeviceGray") ? 1 : space.isNameAndEquals("/DeviceRGB") ? 3 : 0;
}

/// Empty if its samples are of a kind that is left to the renderer.
std::optional<EmbeddedScan> samples_of(const PlacedImage& placed) {
  Object object = placed.object;
  const double bits = number_or(entry(object, "/BitsPerComponent"), 0);
  const int channels = channels_of(entry(object, "/ColorSpace"));
  if (channels == 0 || (bits != 8 && (bits != 1 || channels != 1))) return {};
  EmbeddedScan scan{
      {Image::Coding::raw, Index(placed.width), Index(placed.height), channels, int(bits)}};
  if (Object range = entry(object, "/Decode"); !range.isNull()) {
    scan.inverted = range.unparseResolved() == "[ 1 0 ]";
    if (!scan.inverted && range.unparseResolved() != "[ 0 1 ]") return {};
  }
  const Object settings = entry(object, "/DecodeParms").wrapInArray().getArrayItem(0);
  const auto is_set = [&](const char* key) { return entry(settings, key).unparse() == "true"; };
  if (has_only_filter(object, "/DCTDecode") && entry(settings, "/ColorTransform").isNull()) {
    scan.image.coding = Image::Coding::jpeg;
  } else if (has_only_filter(object, "/CCITTFaxDecode") && !is_set("/EncodedByteAlign") &&
             number_or(entry(settings, "/K"), 0) < 0 &&
             number_or(entry(settings, "/Columns"), 1728) == placed.width) {
    scan.image.coding = Image::Coding::g4;
    scan.inverted = scan.inverted != is_set("/BlackIs1");
  } else if (!object.pipeStreamData(nullptr, 0, qpdf_dl_specialized, true)) {
    return {};
  }
  scan.image.bytes =
      bytes_of(scan.image.coding == Image::Coding::raw ? object.getStreamData(qpdf_dl_specialized)
                                                       : object.getRawStreamData());
  return scan;
}

/// Links show nothing that matters.
bool shows_annotations(const Object& page) {
  return std::ranges::any_of(QPDFPageObjectHelper(page).getAnnotations(),
                             [](auto annotation) { return annotation.getSubtype() != "/Link"; });
}

/// The page's entries that change how it looks, in a dictionary that is tied to no other page.
Object detached_page(const Object& page, const Contents& contents, Extent extent) {
  Object copy = Object::newDictionary();
  if (const PlacedImage* scan = contents.separate_scan();
      scan != nullptr && extent == Extent::scan) {
    const Area size = area_in(contents.frame_of(*scan), 1, 0);
    const QPDFMatrix matrix = QPDFMatrix(size.width, 0, 0, size.height, 0, 0) * flip() *
                              inverse(contents.frame_of(*scan)) * scan->matrix;
    copy.replaceKey("/MediaBox",
                    Object::newArray(Object::Rectangle(0, 0, size.width, size.height)));
    copy.replaceKey("/Contents", page.getQPDF().newStream(operands_of(matrix) + "cm /Scan Do"));
    copy.replaceKey(
        "/Resources",
        Object::newDictionary({{"/XObject", Object::newDictionary({{"/Scan", scan->object}})}}));
    return copy;
  }
  for (const char* key : {"/MediaBox", "/CropBox", "/Rotate", "/Contents", "/Resources", "/Group"})
    copy.replaceKey(key, entry(page, key));
  if (extent == Extent::page) copy.replaceKey("/Annots", entry(page, "/Annots"));
  drop_unused_xobjects(copy, contents);
  return copy;
}

}  // namespace

Source::Source(Path path) : path_(std::move(path)), file_(std::make_unique<File>(path_)) {
  file_->use([&](QPDF& document) {
    bool has_text = false;
    bool has_annotations = false;
    for (const Object& page : document.getAllPages()) {
      const Contents contents(page);
      pages_.push_back(facts_of(page, contents));
      has_text |= contents.visible_text + contents.hidden_text > 0;
      has_annotations |= contents.has_annotations;
    }
    if (has_text) extras_.emplace_back("text");
    if (has_annotations) extras_.emplace_back("annotations");
    if (!entry(entry(document.getRoot(), "/Outlines"), "/First").isNull())
      extras_.emplace_back("bookmarks");
    if (entry(entry(document.getTrailer(), "/Info"), "/Title").isString())
      extras_.emplace_back("title");
    // This flag says that any change but an appended one would break a signature.
    is_signed_ = number_or(entry(entry(document.getRoot(), "/AcroForm"), "/SigFlags"), 0) >= 2;
    for (QPDFFormFieldObjectHelper& field : QPDFAcroFormDocumentHelper(document).getFormFields())
      is_signed_ |= field.getFieldType() == "/Sig" && !field.getValue().isNull();
    document.getWarnings();  // They would only pile up.
  });
}

Source::~Source() = default;

std::optional<EmbeddedScan> Source::embedded_scan(Index page, Extent extent) const {
  const std::scoped_lock lock(mutex_);
  return file_->use([&](QPDF& document) -> std::optional<EmbeddedScan> {
    const Object object = document.getAllPages()[page];
    const Contents contents(object);
    const PlacedImage* image = extent == Extent::scan ? contents.separate_scan() : nullptr;
    const QPDFMatrix frame = image != nullptr ? contents.frame_of(*image) : contents.frame;
    if (image == nullptr) {
      if (contents.images.size() != 1 || contents.visible_text > 0 || contents.has_drawings ||
          contents.has_effects || !contents.images[0].is_opaque || shows_annotations(object))
        return {};
      image = contents.images.data();
    }

    // The image must fill the frame, with square pixels, to within half of one.
    const QPDFMatrix seen = inverse(frame) * image->matrix * flip();
    for (const double value : {seen.a, seen.b, seen.c, seen.d, seen.e, seen.f}) {
      if (!(std::abs(value - std::clamp(std::round(value), -1.0, 1.0)) <
            0.5 / std::max(image->width, image->height)))
        return {};
    }
    const double across = image->width / std::hypot(image->matrix.a, image->matrix.b);
    const double down = image->height / std::hypot(image->matrix.c, image->matrix.d);
    if (std::abs(across / down - 1) > 0.01) return {};

    std::optional<EmbeddedScan> scan = samples_of(*image);
    if (scan) {
      scan->transposed = std::abs(seen.a) < 0.5;
      scan->mirrored_x = seen.a + seen.c < 0;
      scan->mirrored_y = seen.b + seen.d < 0;
    }
    return scan;
  });
}

SinglePage Source::single_page(Index page, Extent extent) const {
  const std::scoped_lock lock(mutex_);
  return file_->use([&](QPDF& document) {
    const Object object = document.getAllPages()[page];
    const Contents contents(object);
    SinglePage result{.scale = user_unit(object)};
    for (PlacedImage image : contents.images) {
      if (has_only_filter(image.object, "/DCTDecode"))
        result.jpegs.push_back(bytes_of(image.object.getRawStreamData()));
    }

    // One object holds all that is to be copied, so that the copies refer to each other.
    Object form = own_dictionary(entry(document.getRoot(), "/AcroForm"));
    form.replaceKey("/Fields", Object::newArray());
    form.removeKey("/XFA");
    QPDF single;
    single.emptyPDF();
    single.setSuppressWarnings(true);
    Object parts = single.copyForeignObject(document.makeIndirectObject(
        Object::newArray({detached_page(object, contents, extent), form,
                          entry(document.getRoot(), "/OCProperties")})));
    Object copy = single.makeIndirectObject(parts.getArrayItem(0));
    copy.replaceKey("/Type", Object::newName("/Page"));
    single.addPage(copy, false);
    single.getRoot().replaceKey("/AcroForm", parts.getArrayItem(1));
    single.getRoot().replaceKey("/OCProperties", parts.getArrayItem(2));

    QPDFWriter writer(single);
    writer.setOutputMemory();
    writer.setStreamDataMode(qpdf_s_preserve);
    writer.setMinimumPDFVersion("1.7");
    writer.write();
    result.file = bytes_of(writer.getBufferSharedPointer());
    return result;
  });
}

}  // namespace texelnet::io::pdf
