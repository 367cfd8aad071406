#include "extract/region_files.h"

#include <fmt/chrono.h>

#include <nlohmann/json.hpp>

#include "core/strings.h"

namespace texelnet::extract {
namespace {

using Json = nlohmann::ordered_json;

Json box_object(const Rect& box) {
  return {{"x", box.x}, {"y", box.y}, {"width", box.width}, {"height", box.height}};
}

std::string encode_json(const Task& task, const PageResult& page) {
  const Json object{{"image", valid_utf8(task.input.string())},
                    {"page", task.page + 1},
                    {"width", page.mask.columns()},
                    {"height", page.mask.rows()},
                    {"regions", to_json(page.regions)},
                    {"pictures", to_json(page.pictures)}};
  return object.dump() + "\n";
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

std::string encode_page_xml(const Task& task, const PageResult& page) {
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
      fmt::gmtime(std::time(nullptr)), xml_text(task.input.filename().string()),
      page.mask.columns(), page.mask.rows());
  if (!page.regions.empty()) {
    xml += "    <ReadingOrder>\n      <OrderedGroup id=\"order\">\n";
    for (std::size_t i = 0; i < page.regions.size(); ++i)
      xml += fmt::format("        <RegionRefIndexed index=\"{}\" regionRef=\"r{}\"/>\n", i, i + 1);
    xml += "      </OrderedGroup>\n    </ReadingOrder>\n";
  }
  for (int number = 0; const TextRegion& region : page.regions) {
    xml += fmt::format("    <TextRegion id=\"r{}\">\n      {}\n", ++number, coordinates(region));
    for (int line = 0; const Rect& box : region.lines) {
      xml += fmt::format("      <TextLine id=\"r{}l{}\">{}</TextLine>\n", number, ++line,
                         coordinates(box));
    }
    xml += "    </TextRegion>\n";
  }
  for (int number = 0; const Rect& box : page.pictures) {
    xml += fmt::format("    <ImageRegion id=\"i{}\">\n      {}\n    </ImageRegion>\n", ++number,
                       coordinates(box));
  }
  return xml + "  </Page>\n</PcGts>\n";
}

}  // namespace

Json to_json(std::span<const Rect> boxes) {
  Json list = Json::array();
  for (const Rect& box : boxes) list.push_back(box_object(box));
  return list;
}

Json to_json(std::span<const TextRegion> regions) {
  Json list = Json::array();
  for (const TextRegion& region : regions) {
    list.push_back(box_object(region.box));
    list.back()["polygon"] = region.outline();
    list.back()["lines"] = to_json(region.lines);
  }
  return list;
}

Json to_json(std::span<const Warning> warnings) {
  Json list = Json::array();
  for (const Warning& warning : warnings)
    list.push_back({{"message", warning.message}, {"places", to_json(warning.places)}});
  return list;
}

void write_regions(const Task& task, const PageResult& page) {
  io::write_file(task.regions, io::extension(task.regions) == ".xml" ? encode_page_xml(task, page)
                                                                     : encode_json(task, page));
}

}  // namespace texelnet::extract
