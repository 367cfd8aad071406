#include <fmt/core.h>

#include "io/image/image.h"
#include "io/image/video.h"
#include "io/table/table_file.h"
#include "render/colours.h"
#include "support/networks.h"
#include "support/program.h"

namespace texelnet::cli {
namespace {

using test::run_program;

constexpr Index panel = 288;
constexpr Rgb yellow{252, 229, 38};

/// The scene, without the panel and its times.
ColourImage scene_of(const io::Path& screenshot) {
  const ColourImage whole = io::read_colour(screenshot);
  ColourImage part(whole.rows(), whole.columns() - panel);
  copy(whole.view().block({panel, 0, part.columns(), part.rows()}), part.view());
  return part;
}

Index count_near(const ColourImage& image, Rgb colour) {
  return std::ranges::count_if(image.values(), [&](Rgb pixel) {
    return std::ranges::equal(pixel, colour, [](int a, int b) { return std::abs(a - b) < 12; });
  });
}

void write_inputs(const test::Scratch& folder) {
  const Matrix<float> rows = test::make_rows(400, 2);
  io::write_table(folder / "flat.csv", rows);
  io::write_table(folder / "wide.csv", test::make_rows(400, 6));
  std::string labels;
  for (Index row = 0; row < 400; ++row) labels += rows(row, 0) < 0 ? "left %s##\n" : "right\n";
  folder.write("labels.txt", labels);
  create_directory(folder / "frames");
  for (int frame = 0; frame < 4; ++frame) {
    GreyImage image(60, 90);
    copy(GreyImage(20, 20, 255), image.view().block({5 + 18 * frame, 20, 20, 20}));
    io::write_grey(folder / fmt::format("frames/{}.png", frame), image, {});
  }
}

}  // namespace

TEST_CASE_TEMPLATE("the viewer saves the model that the training commands would", P,
                   TRAINING_PATHS) {
  const test::Scratch folder;
  write_inputs(folder);
  for (const auto& [viewed, trained, options] :
       {std::array{"som", "som train", "wide.csv --size 6x5 --grid hexagonal"},
        {"som", "som train", "flat.csv --size 4x4 --mode online --epochs 2"},
        {"kohonen", "kohonen train",
         "wide.csv --labels labels.txt --counts 3 --epochs 5 --refine --refine-epochs 4"},
        {"gng", "gng fit", "flat.csv --nodes 30 --lambda 50 --signals 4000"}}) {
    INFO(options);
    const std::string common = fmt::format("{} -b {} --json", options, P::request().name);
    run_program(folder, fmt::format("view {} {} --screenshot s.png --window 640x360 -o seen",
                                    viewed, common))
        .json();
    run_program(folder, fmt::format("{} {} -o unseen", trained, common)).json();
    CHECK((io::read_file(folder / "seen") == io::read_file(folder / "unseen")));
  }
}

TEST_CASE_TEMPLATE("a frame from shared buffers equals one from an upload", P, test::CudaFp32) {
  const test::Scratch folder;
  write_inputs(folder);
  io::write_grey(folder / "page.png", test::make_noise(200, 150), {});
  for (const char* scene :
       {"som wide.csv --size 30x20", "som flat.csv", "som wide.csv --size 20x20 --show components",
        "kohonen wide.csv --labels labels.txt", "gng wide.csv --nodes 200", "gng frames frames",
        "page page.png --show overlay", "page page.png --unit 3"}) {
    INFO(scene);
    const auto shared =
        run_program(folder, fmt::format("view {} -b cuda --json --screenshot a.png", scene)).json();
    const auto uploaded =
        run_program(folder,
                    fmt::format("view {} -b cuda --json --screenshot b.png --upload", scene))
            .json();
    CHECK((scene_of(folder / "a.png") == scene_of(folder / "b.png")));
    CHECK(shared.at("shared"));
    CHECK(!uploaded.at("shared"));
    // A gas reports its 16 bytes of counts after each piece.
    CHECK_LE(shared.at("downloaded_bytes"), std::string_view(scene).starts_with("gng") ? 2000 : 0);
  }
}

TEST_CASE_TEMPLATE("screenshots hold what was learnt", P, test::GlCompute) {
  const test::Scratch folder;
  write_inputs(folder);
  const auto shot = [&](std::string_view scene) {
    const test::Outcome outcome = run_program(
        folder, fmt::format("view {} -b cpu --json --screenshot s.png --window 700x400", scene));
    outcome.json();
    CHECK_EQ(outcome.err.find("uploaded"), outcome.err.rfind("uploaded"));
    test::check_mentions(outcome.err, "because the back end is cpu");
    return scene_of(folder / "s.png");
  };
  const ColourImage heights = shot("som wide.csv --size 6x5");
  CHECK_GT(count_near(heights, render::viridis(0)), 2000);
  CHECK_GT(count_near(heights, render::viridis(1)), 2000);
  CHECK_GT(count_near(shot("gng flat.csv --lambda 50"), yellow),
           2 * count_near(shot("gng flat.csv --steps 0"), yellow));
  const ColourImage classes =
      shot("kohonen flat.csv --labels labels.txt --normalise none --counts 5");
  for (const Index number : {0, 1})
    CHECK_GT(count_near(classes, render::category_colour(number)), 250);

  // The graph lies on the square, which moves from left to right.
  const auto in_left_half = [&](const ColourImage& image) {
    ColourImage half(image.rows() - 40, image.columns() / 2);
    copy(image.view().block({0, 0, half.columns(), half.rows()}), half.view());
    return count_near(half, yellow);
  };
  CHECK_GT(in_left_half(shot("gng frames --nodes 100 --steps 1")),
           10 * in_left_half(shot("gng frames --nodes 100 --signals 20000")) + 100);
}

TEST_CASE_TEMPLATE("the page's view saves the mask that extract would", P, ALL_PATHS) {
  const test::Scratch folder;
  io::write_grey(folder / "page.png", test::make_noise(90, 70), {200, 200});
  const std::string options = fmt::format("page.png -m paper -b {} --precision {} --json",
                                          P::request().name, name(P::request().precision));
  run_program(folder,
              "view page --screenshot s.png --window 640x360 -o seen.png --unit 2 " + options)
      .json();
  run_program(folder, "extract -o unseen.png " + options).json();
  CHECK((io::read_file(folder / "seen.png") == io::read_file(folder / "unseen.png")));
}

TEST_CASE_TEMPLATE("ffmpeg records a film of training", P, test::GlCompute) {
  const test::Scratch folder;
  write_inputs(folder);
  run_program(folder,
              "view gng flat.csv -b cpu --record film.mp4 --frames 6 --window 641x361 --json")
      .json();
  io::Video film(folder / "film.mp4");
  std::vector<GreyImage> frames;
  while (std::optional<GreyImage> frame = film.next()) frames.push_back(*std::move(frame));
  REQUIRE_EQ(frames.size(), 6);
  const auto bright = [](const GreyImage& frame) {
    return std::ranges::count_if(frame.values(), [](int tone) { return tone > 150; });
  };
  CHECK_GT(bright(frames.back()), bright(frames.front()) + 500);
  CHECK_EQ(
      run_program(folder,
                  "view gng frames -b cpu --nodes 20 --record wall.gif --window 320x200 --json")
          .json()
          .at("frames"),
      4);
}

TEST_CASE("the viewer refuses bad calls in one line, and points to --screenshot with no display") {
  const test::Scratch folder;
  write_inputs(folder);
  run_program(folder, "view som wide.csv", "env -u DISPLAY -u WAYLAND_DISPLAY")
      .check_refusal(1, {"--screenshot"});
  run_program(folder, "view som wide.csv --screenshot s.jpg").check_refusal(2, {".png"});
  run_program(folder, "view gng flat.csv --record f.avi").check_refusal(2, {".mp4"});
  run_program(folder, "view gng flat.csv --screenshot s.png --window 5x5")
      .check_refusal(2, {"120"});
  run_program(folder, "view page frames --screenshot frames/0.png").check_refusal(1, {"overwrite"});
}

TEST_CASE_TEMPLATE("bench view draws while it trains", P, test::GlCompute) {
  const auto rows =
      run_program(
          test::Scratch(),
          "bench view --only cpu --nodes 30 --points 500 --side 5 --rows 300 --columns 4 --json")
          .json()
          .at("results");
  REQUIRE_EQ(rows.size(), 2);
  for (const auto& row : rows) CHECK_GT(row.at("rate_kept"), 0);
}

}  // namespace texelnet::cli
