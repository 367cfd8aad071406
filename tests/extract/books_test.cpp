#include <fmt/core.h>

#include "extract/extract_job.h"
#include "extract/score.h"
#include "io/file/bundled.h"
#include "io/image/book.h"
#include "support/networks.h"
#include "support/program.h"

namespace texelnet::extract {
namespace {

using test::run_program;

/// A part of the bundled page, with a photograph at its top left.
GreyImage scan(Index width = 420, Index height = 400) {
  static const GreyImage whole = io::decode_page(io::bundled_page()).grey;
  GreyImage part(height, width);
  copy(whole.view().block({40, 110, width, height}), part.view());
  return part;
}

/// scans/1.png to scans/N.png, each a little wider than the last.
struct Scans : test::Scratch {
  explicit Scans(int count) {
    create_directory(*this / "scans");
    for (int i = 1; i <= count; ++i)
      io::write_grey(*this / fmt::format("scans/{}.png", i), scan(100 + i, 90), {200, 200});
  }
};

std::vector<io::Page> pages_of(const io::Path& path, io::Colours colours = io::Colours::dropped) {
  const auto document = io::Document::open(path);
  std::vector<io::Page> pages(document->pages());
  for (Index i = 0; i < document->pages(); ++i) pages[i] = document->read(i, colours);
  return pages;
}

Index count_files(const io::Path& folder) {
  return std::distance(std::filesystem::recursive_directory_iterator(folder), {});
}

void check_book(const std::string& name) {
  const test::Scratch folder;
  std::vector<io::Page> pages{
      {scan(201, 90), {300, 300}}, {scan(64, 133), {150, 150}}, {scan(80, 80), {100, 100}}};
  for (std::uint8_t& tone : pages[0].grey.values()) tone = extract::is_text(tone) ? 0 : 255;
  pages[2].colour = ColourImage(80, 80, {200, 30, 60});
  const auto book = io::Book::create(folder / name);
  for (const io::Page& page : pages) book->add(io::pack_page(page, &page == pages.data()));
  CHECK(!exists(folder / name));
  book->finish();
  const std::vector<io::Page> read = pages_of(folder / name, io::Colours::kept);
  REQUIRE_EQ(read.size(), 3);
  for (int i = 0; i < 3; ++i) {
    CHECK((read[i].resolution == pages[i].resolution));
    REQUIRE_EQ(read[i].grey.size(), pages[i].grey.size());
    CHECK((i == 2 ? read[i].colour == pages[i].colour : read[i].grey == pages[i].grey));
  }
}

}  // namespace

TEST_CASE("a TIFF keeps pages that differ in size and depth") { check_book("book.TIF"); }

TEST_CASE("poppler reads our PDF back, pixel for pixel") { check_book("book.pdf"); }

TEST_CASE_TEMPLATE("a folder becomes one book, or a folder, in the order of its numbers", P,
                   TRAINING_PATHS) {
  const Scans folder(26);
  const std::string common = "extract --json -b " + P::request().name;
  CHECK_EQ(run_program(folder, common + " scans -o book.tif").json().at("pages"), 26);
  run_program(folder, common + " scans -o masks").json();
  const std::vector<io::Page> pages = pages_of(folder / "book.tif");
  REQUIRE_EQ(pages.size(), 26);
  for (int i = 0; i < 26; ++i) {
    CHECK((pages[i].grey == io::read_page(folder / fmt::format("masks/{}.png", i + 1)).grey));
    CHECK_EQ(pages[i].resolution.x, 200);
  }
  run_program(folder, common + " book.tif -o apart --regions boxes.xml").json();
  CHECK(exists(folder / "apart/book-026.png"));
  CHECK(exists(folder / "boxes-book-001.xml"));
  run_program(folder, common + " book.tif -o one.png").check_refusal(1, {"26 pages", ".pdf"});
}

TEST_CASE("a bad page is reported, the rest go on, and --resume does only what is left") {
  const Scans folder(4);
  const std::string good = io::read_file(folder / "scans/2.png");
  for (const std::string output : {"masks", "book.tif"}) {
    folder.write("scans/2.png", good.substr(0, 300));
    const test::Outcome broken = run_program(folder, "extract scans --json -q -o " + output);
    CHECK_EQ(broken.status, 1);
    CHECK_EQ(broken.err, "texelnet: scans/2.png: the image is cut off or damaged\n");
    CHECK_EQ(nlohmann::json::parse(broken.out).at("pages"), 3);

    folder.write("scans/2.png", good);
    last_write_time(folder / "scans/2.png", last_write_time(folder / "scans/1.png"));
    const std::string again = "extract scans --json --resume -o " + output;
    CHECK_EQ(run_program(folder, again).json().at("pages"), output == "masks" ? 1 : 4);
    CHECK_EQ(run_program(folder, again).json().at("skipped"), 4);
  }
}

TEST_CASE("--resume makes an output again after a change of its options or of its scan") {
  const Scans folder(3);
  for (const std::string output : {"masks", "book.tif"}) {
    const auto written = [&](const std::string& options) {
      return run_program(folder, fmt::format("extract scans --json --resume -m paper -o {}{}",
                                             output, options))
          .json()
          .at("pages");
    };
    CHECK_EQ(written(""), 3);
    CHECK_EQ(written(""), 0);
    CHECK_EQ(written(" --no-guard"), 3);
    const auto time = last_write_time(folder / "scans/2.png");
    io::write_grey(folder / "scans/2.png", scan(80, 80), {});
    last_write_time(folder / "scans/2.png", time - std::chrono::hours(24));
    CHECK_EQ(written(" --no-guard"), output == "masks" ? 1 : 3);
  }
}

TEST_CASE("every page of a folder is accounted for, and a subfolder gets a note") {
  const Scans folder(2);
  create_directory(folder / "scans/chapter-2");
  folder.write("scans/3.djvu", "AT&TFORM");
  folder.write("scans/Thumbs.db", "no page");
  Options options{{folder / "scans"}, folder / "book.tif"};
  options.model = "paper";
  const JobReport report = extract_files(options, {"cpu"});
  CHECK_EQ(nlohmann::json(report.account).dump(), R"({"left_out":{"failed":1},"read":3,"used":2})");
  test::check_mentions(report.failures.at(0), "DjVu");
  test::check_mentions(report.notes.at(0), "chapter-2");
}

TEST_CASE("a job that is stopped leaves no half-written file") {
  const Scans folder(12);
  Options options;
  options.inputs = {folder / "scans"};
  options.output = folder / "book.pdf";
  options.model = "paper";
  const BatchHooks hooks{.progress = [&](Index done, Index) {
    if (done < 5) return;
    CHECK_GT(count_files(folder.path()), 13);
    CHECK_FALSE(exists(folder / "book.pdf"));
    throw Error("interrupted");
  }};
  CHECK_EQ(test::error_of([&] { extract_files(options, {"cpu"}, hooks); }), "interrupted");
  CHECK_EQ(count_files(folder.path()), 13);

  io::write_grey(folder / "scans/1.png", scan(1100, 1400), {});
  for (int i = 13; i < 400; ++i)
    create_hard_link(folder / "scans/1.png", folder / fmt::format("scans/{}.png", i));
  run_program(folder, "extract scans -b cpu -o book.tif",
              "timeout --foreground --preserve-status -s INT 2")
      .check_refusal(1, {"interrupted"});
  CHECK_EQ(count_files(folder.path()), 400);
}

TEST_CASE("no side output replaces an input or another output") {
  const Scans folder(2);
  run_program(folder, "extract scans -o scans").check_refusal(1, {"overwrite an input"});
  run_program(folder, "extract scans -o masks --overlay scans")
      .check_refusal(1, {"overwrite an input"});
  run_program(folder, "extract scans -o masks --overlay masks").check_refusal(2, {"two outputs"});
  run_program(folder, "extract scans/1.png scans/1.png -o masks --format tif")
      .check_refusal(1, {"overwrite"});
  run_program(folder, "extract scans/1.png -o a.png --regions a.txt").check_refusal(2, {".json"});
  run_program(folder, "extract scans/1.png -o a.png --keep-pictures -m paper")
      .check_refusal(1, {"pictures"});
  CHECK_EQ(count_files(folder.path()), 3);
}

TEST_CASE("regions, the overlay and kept pictures agree with the page") {
  const test::Scratch folder;
  const GreyImage page = scan();
  io::write_grey(folder / "a<&\".png", page, {150, 150});
  run_program(folder, "extract a*.png -o m.png --regions r.json --overlay o.png --json").json();
  run_program(folder, "extract a*.png -o k.png --regions r.xml --keep-pictures --json").json();
  const auto layout = nlohmann::json::parse(io::read_file(folder / "r.json"));
  REQUIRE_EQ(layout.at("pictures").size(), 1);
  const GreyImage mask = io::read_page(folder / "m.png").grey;
  Index inside = 0;
  for (const auto& box : layout.at("regions")) {
    const GreyView part =
        mask.view().block({box.at("x"), box.at("y"), box.at("width"), box.at("height")});
    for (Index y = 0; y < part.rows(); ++y) inside += std::ranges::count(part.row(y), 0);
  }
  CHECK_GT(inside, std::ranges::count(mask.values(), 0) * 9 / 10);
  const std::string xml = io::read_file(folder / "r.xml");
  for (const char* part : {"a&lt;&amp;&quot;.png", "<TextRegion", "<ImageRegion"})
    test::check_mentions(xml, part);

  const GreyImage kept = io::read_page(folder / "k.png").grey;
  CHECK_EQ(kept(120, 200), page(120, 200));
  CHECK_EQ(mask(120, 200), 255);
  CHECK(std::ranges::equal(kept.row(330), mask.row(330)));
  CHECK_EQ(
      std::ranges::count(io::read_colour(folder / "o.png").values(), Rgb{217, 0, 77}) > inside / 2,
      true);
}

TEST_CASE("a 16-bit copy of a page gives the same mask") {
  const test::Scratch folder;
  const GreyImage page = scan(200, 90);
  std::string deep = "P5 200 90 65535\n";
  for (const std::uint8_t tone : page.values()) deep.append(2, char(tone));
  folder.write("deep.pgm", deep);
  io::write_grey(folder / "plain.png", page, {});
  run_program(folder, "extract deep.pgm plain.png -o masks --json").json();
  CHECK((io::read_file(folder / "masks/deep.png") == io::read_file(folder / "masks/plain.png")));
}

TEST_CASE_TEMPLATE("bench book checks its masks", P, TRAINING_PATHS) {
  const Scans folder(3);
  run_program(folder, "extract scans -o book.pdf --grey -m paper -b cpu --json").json();
  for (const auto& [input, title] :
       {std::pair("scans/1.png", "9 pages"), {"book.pdf", "3 pages"}}) {
    const auto report =
        run_program(folder, fmt::format("bench book {} --pages 9 --budget 0 --json --only {}",
                                        input, P::request().name))
            .json();
    CHECK(report.at("title").template get<std::string>().starts_with(title));
    CHECK_GT(report.at("results").at(0).at("rate_kept"), 0);
  }
}

TEST_CASE("poppler gives every page of real PDFs at its scan's resolution [data]") {
  const std::vector<io::Page> pages = pages_of(test::data_folder() / "variants/3small.pdf");
  REQUIRE_EQ(pages.size(), 3);
  CHECK_EQ(pages[1].grey.columns(), 400);
  CHECK_EQ(pages[1].resolution.x, 200);
  const io::Page fax = io::read_page(test::data_folder() / "variants/ccitt.pdf");
  CHECK_EQ(fax.grey.size(), 2550 * 3300);
  const test::Scratch folder;
  folder.write("cut.pdf",
               io::read_file(test::data_folder() / "variants/c02-22.pdf").substr(0, 5000));
  run_program(folder, "extract cut.pdf -o a.pdf").check_refusal(1, {"cut.pdf", "damaged"});
}

}  // namespace texelnet::extract
