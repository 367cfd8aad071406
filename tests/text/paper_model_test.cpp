#include <regex>

#include "io/bundled.h"
#include "io/image.h"
#include "io/model_file.h"
#include "mlp/cpu_backend.h"
#include "support/files.h"
#include "support/networks.h"
#include "text/extract.h"
#include "text/score.h"

namespace texelnet::text {
namespace {

GreyImage mask_of(GreyView page) {
  const auto backend = mlp::make_cpu_backend();
  return Extractor(*backend, io::read_image_model("paper")).extract(page).mask;
}

GreyImage halved(const GreyImage& page) {
  GreyImage half(page.rows() / 2, page.columns() / 2);
  for (Index y = 0; y < half.rows(); ++y) {
    for (Index x = 0; x < half.columns(); ++x) {
      half(y, x) = (page(2 * y, 2 * x) + page(2 * y, 2 * x + 1) + page(2 * y + 1, 2 * x) +
                    page(2 * y + 1, 2 * x + 1) + 2) /
                   4;
    }
  }
  return half;
}

using Polygon = std::vector<std::array<double, 2>>;

/// The regions of a PAGE file whose opening tag matches `tag`, at half size.
std::vector<Polygon> regions(const std::string& xml, const std::string& tag) {
  const std::regex opening(tag);
  const std::regex point(R"re(x="(\d+)" y="(\d+)")re");
  std::vector<Polygon> polygons;
  for (std::sregex_iterator at(xml.begin(), xml.end(), opening), end; at != end; ++at) {
    const std::string body =
        xml.substr(at->position(), xml.find("</Coords>", at->position()) - at->position());
    Polygon& polygon = polygons.emplace_back();
    for (std::sregex_iterator p(body.begin(), body.end(), point); p != end; ++p) {
      polygon.push_back({std::stod((*p)[1]) / 2, std::stod((*p)[2]) / 2});
    }
  }
  return polygons;
}

bool contains(const Polygon& polygon, double x, double y) {
  bool inside = false;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const auto [ax, ay] = polygon[i];
    const auto [bx, by] = polygon[(i + 1) % polygon.size()];
    if ((ay > y) != (by > y) && x < ax + (y - ay) * (bx - ax) / (by - ay)) inside = !inside;
  }
  return inside;
}

/// Of the pixels inside the polygons that are darker than `limit`, the share that is marked.
double marked_share(const GreyImage& page, const GreyImage& mask,
                    const std::vector<Polygon>& polygons, int limit) {
  double all = 0;
  double marked = 0;
  for (Index y = 0; y < page.rows(); ++y) {
    for (Index x = 0; x < page.columns(); ++x) {
      const auto holds = [&](const Polygon& p) {
        return contains(p, double(x) + 0.5, double(y) + 0.5);
      };
      if (page(y, x) >= limit || std::ranges::none_of(polygons, holds)) continue;
      ++all;
      if (is_text(mask(y, x))) ++marked;
    }
  }
  return marked / all;
}

}  // namespace

TEST_CASE("paper is the network of Jung and Oh") {
  const mlp::ImageModel model = io::read_image_model("paper");
  CHECK_EQ(model.network().shape(), "41-30-1");
  CHECK_EQ(model.network().activations(), "sigmoid,sigmoid");
  CHECK((model.taps() == mlp::star_taps(5)));
}

TEST_CASE("paper finds the text of the bundled page, whose fonts and photographs it never saw") {
  const GreyImage truth = io::read_page(test::source_folder() / "assets/page_gt.png").grey;
  CHECK_GE(score(mask_of(io::decode_page(io::bundled_page()).grey), truth).f_measure, 85);
}

TEST_CASE("paper leaves blank and noisy paper white") {
  GreyImage page(200, 200);
  Random random(1);
  std::ranges::generate(page.values(), [&] { return std::uint8_t(230 + 3 * random.normal()); });
  for (const GreyImage& blank : {page, GreyImage(200, 200, 255), GreyImage(200, 200, 0)}) {
    CHECK((mask_of(blank) == GreyImage(200, 200, 255)));
  }
}

TEST_CASE("paper marks a magazine's text and leaves its photograph [data]") {
  const GreyImage page =
      halved(io::read_page(test::data_folder() / "pages/prima-magazine.jpg").grey);
  const std::string xml = io::read_file(test::data_folder() / "pages/prima-magazine.xml");
  const GreyImage mask = mask_of(page);
  const double strokes =
      marked_share(page, mask, regions(xml, "<TextRegion[^>]*textColour=\"black\""), 128);
  const double photograph = marked_share(page, mask, regions(xml, "<ImageRegion"), 256);
  MESSAGE("marked: ", 100 * strokes, "% of the strokes, ", 100 * photograph, "% of the photograph");
  CHECK_GE(strokes, 0.9);
  CHECK_LE(photograph, 0.1);
}

}  // namespace texelnet::text
