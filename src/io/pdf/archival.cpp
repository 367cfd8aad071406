#include "io/pdf/archival.h"

#include <fmt/core.h>
#include <lcms2.h>

#include "core/strings.h"
#include "io/pdf/contents.h"

namespace texelnet::io::pdf {
namespace {

std::string srgb_profile() {
  const std::unique_ptr<void, decltype(&cmsCloseProfile)> profile(cmsCreate_sRGBProfile(),
                                                                  cmsCloseProfile);
  cmsUInt32Number size = 0;
  if (!profile || cmsSaveProfileToMem(profile.get(), nullptr, &size) == 0) throw std::bad_alloc();
  std::string bytes(size, '\0');
  cmsSaveProfileToMem(profile.get(), bytes.data(), &size);
  return bytes;
}

std::string xmp_of(const Object& information) {
  const auto property = [&](const char* key, fmt::format_string<std::string> pattern) {
    Object value = entry(information, key);
    return value.isString() ? fmt::format(pattern, xml_text(value.getUTF8Value())) : "";
  };
  return "<?xpacket begin='\xEF\xBB\xBF' id='W5M0MpCehiHzreSzNTczkc9d'?>\n"
         "<x:xmpmeta xmlns:x='adobe:ns:meta/'>"
         "<rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>\n"
         "<rdf:Description rdf:about='' xmlns:pdfaid='http://www.aiim.org/pdfa/ns/id/' "
         "xmlns:dc='http://purl.org/dc/elements/1.1/' xmlns:pdf='http://ns.adobe.com/pdf/1.3/'>\n"
         "<pdfaid:part>2</pdfaid:part><pdfaid:conformance>B</pdfaid:conformance>\n" +
         property(
             "/Title",
             "<dc:title><rdf:Alt><rdf:li xml:lang='x-default'>{}</rdf:li></rdf:Alt></dc:title>\n") +
         property("/Author", "<dc:creator><rdf:Seq><rdf:li>{}</rdf:li></rdf:Seq></dc:creator>\n") +
         property("/Subject",
                  "<dc:description><rdf:Alt><rdf:li xml:lang='x-default'>{}</rdf:li></rdf:Alt>"
                  "</dc:description>\n") +
         property("/Keywords", "<pdf:Keywords>{}</pdf:Keywords>\n") +
         "</rdf:Description></rdf:RDF></x:xmpmeta>\n<?xpacket end='w'?>";
}

}  // namespace

void make_page_archival(const Object& page) {
  const Contents contents(page);
  if (contents.lacks_font) throw Error("its text has no embedded font, which PDF/A needs");
  for (PlacedImage image : contents.images) {
    if (image.object.isStream()) image.object.getDict().removeKey("/Interpolate");
  }
  for (QPDFAnnotationObjectHelper& annotation : QPDFPageObjectHelper(page).getAnnotations()) {
    const std::string kind = annotation.getSubtype();
    if (kind == "/Popup") continue;
    if (kind != "/Link" && annotation.getAppearanceDictionary().isNull())
      throw Error("an annotation has no stored appearance, which PDF/A needs");
    annotation.getObjectHandle().replaceKey("/F",
                                            Object::newInteger(annotation.getFlags() | an_print));
  }
}

void make_archival(QPDF& document) {
  Object root = document.getRoot();
  root.removeKey("/AA");
  if (Object names = entry(root, "/Names"); names.isDictionary()) names.removeKey("/JavaScript");

  Object profile = document.newStream(srgb_profile());
  profile.getDict().replaceKey("/N", Object::newInteger(3));
  root.replaceKey("/OutputIntents",
                  Object::parse(&document, fmt::format("[<< /Type /OutputIntent /S /GTS_PDFA1 "
                                                       "/OutputConditionIdentifier (sRGB) "
                                                       "/DestOutputProfile {} >>]",
                                                       profile.unparse())));
  Object metadata = document.newStream(xmp_of(entry(document.getTrailer(), "/Info")));
  metadata.getDict().replaceKey("/Type", Object::newName("/Metadata"));
  metadata.getDict().replaceKey("/Subtype", Object::newName("/XML"));
  root.replaceKey("/Metadata", metadata);
}

}  // namespace texelnet::io::pdf
