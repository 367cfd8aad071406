#pragma once

#include "io/pdf/objects.h"

/// PDF/A-2b, the form of PDF that archives ask for (ISO 19005-2).
namespace texelnet::io::pdf {

/// Mends what can be mended in a page that comes from another PDF, and throws for what cannot.
void make_page_archival(const Object& page);

/// Adds the colour profile and the XMP metadata, and removes scripts.
void make_archival(QPDF& document);

}  // namespace texelnet::io::pdf
