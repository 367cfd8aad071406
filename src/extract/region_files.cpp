#include "extract/region_files.h"

#include <fmt/chrono.h>

#include <nlohmann/json.hpp>

#include "core/strings.h"

namespace texelnet::extract {
namespace {

using Json = nlohmann::ordered_json;

Json to_json(const Rect& box) {
  return {{"x", box.x}, {"y", box.y}, {"width", box.width}, {"height", box.height}};
}

std::string encode_json(const Task& task, const Layout& layout) {
  Json page{{"image", valid_utf8(task.input.string())},
            {"page", task.page + 1},
            {"width", layout.width},
            {"height", layout.height},
            {"regions", Json::array()},
            {"pictures", Json::array()}};
  for (const TextRegion& region : layout.text) {
    Json entry = to_json(region.box);
    entry["polygon"] = region.outline();
    page["regions"].push_back(entry);
  }
  for (const Rect& box : layout.pictures) page["pictures"].push_back(to_json(box));
  return page.dump() + "\n";
}

/// PAGE's points are pixels, so those on the right and at the bottom move in.
std::string coordinates(const TextRegion& region) {
  std::string points;
  for (const auto& [x, y] : region.outline()) {
    points += fmt::format("{}{},{}", points.empty() ? "" : " ",
                          std::min(x, region.box.x + region.box.width - 1),
                          std::min(y, region.box.y + region.box.height - 1));
  }
  return fmt::format("<Coords points=\"{}\"/>", points);
}

std::string coordinates(const Rect& box) { return coordinates(TextRegion{box, {box}}); }

std::string encode_page_xml(const Task& task, const Layout& layout) {
  std::string xml = fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8"?>
<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15">
  <Metadata>
    <Creator>texelnet</Creator>
    <Created>{0:%FT%T}Z</Created>
    <LastChange>{0:%FT%T}Z</LastChange>
  </Metadata>
  <Page imageFilename="{1}" imageWidth="{2}" imageHeight="{3}">
)",
      fmt::gmtime(std::time(nullptr)), xml_text(task.input.filename().string()), layout.width,
      layout.height);
  for (int number = 0; const TextRegion& region : layout.text) {
    xml += fmt::format("    <TextRegion id=\"r{}\">\n      {}\n    </TextRegion>\n", ++number,
                       coordinates(region));
  }
  for (int number = 0; const Rect& box : layout.pictures) {
    xml += fmt::format("    <ImageRegion id=\"i{}\">\n      {}\n    </ImageRegion>\n", ++number,
                       coordinates(box));
  }
  return xml + "  </Page>\n</PcGts>\n";
}

}  // namespace

void write_regions(const Task& task, const Layout& layout) {
  io::write_file(task.regions, io::extension(task.regions) == ".xml" ? encode_page_xml(task, layout)
                                                                     : encode_json(task, layout));
}

}  // namespace texelnet::extract
