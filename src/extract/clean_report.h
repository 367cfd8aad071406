#pragma once

#include "extract/clean_job.h"

namespace texelnet::extract {

/// One HTML file with each page before and after, those to check first. What comes after is drawn
/// from the PDF that was written.
void write_html_report(const io::Path& path, const CleanReport& report);

}  // namespace texelnet::extract
