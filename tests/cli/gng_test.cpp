#include <fmt/core.h>

#include "io/cloud/clouds.h"
#include "io/image/image.h"
#include "io/model/gng_file.h"
#include "io/table/table_file.h"
#include "support/networks.h"
#include "support/program.h"

namespace texelnet::cli {

using test::run_program;

TEST_CASE_TEMPLATE("a saved graph goes on as an unbroken run would", P, TRAINING_PATHS) {
  const test::Scratch folder;
  io::write_table(folder / "p.csv", test::make_rows(500, 3));
  const auto fit = [&](std::string_view options) {
    return run_program(folder,
                       fmt::format("gng fit p.csv -b {} --json {}", P::request().name, options))
        .json();
  };
  CHECK_EQ(fit("--lambda 100 --signals 1000 -o twelve").at("nodes"), 12);
  const std::string rule = "--nodes 60 --lambda 20 --max-age 5 --utility 2 --seed 3 --beta 0.99";
  fit(rule + " --signals 9000 -o whole");
  fit(rule + " --signals 4321 -o part");
  fit("--resume part --signals 4679 -o rest --mode paper");
  CHECK_EQ(io::read_file(folder / "rest"), io::read_file(folder / "whole"));
  CHECK_EQ(fit("--resume rest --nodes 80 --mode batch -o more").at("nodes"), 80);
}

TEST_CASE("survey coordinates come back in place, with each row's node and component") {
  const test::Scratch folder;
  folder.write("p.xyz", "600000 5403547.10 7\nnan nan nan\n600000 5403547.20 7\n");
  const auto result =
      run_program(folder,
                  "gng fit p.xyz --mode batch -o g.ply -o g.graphml --assignments a.csv --json")
          .json();
  CHECK_EQ(result.at("dropped"), 1);
  CHECK_EQ(result.at("edges"), 1);
  const Matrix<double> nodes = io::read_cloud(folder / "g.ply", {}).points;
  CHECK_LT(std::abs(std::min(nodes(0, 1), nodes(1, 1)) - 5403547.1), 1e-6);
  CHECK_LT(std::abs(std::max(nodes(0, 1), nodes(1, 1)) - 5403547.2), 1e-6);
  test::check_mentions(io::read_file(folder / "g.graphml"), "<edge source='0' target='1'>");
  test::check_mentions(io::read_file(folder / "a.csv"), ",0,0\n,,\n");
}

TEST_CASE("a gas refuses bad input in one line") {
  const test::Scratch folder;
  folder.write("same.xyz", "1 2 3\n1 2 3\nnan 1 1\n");
  folder.write("cut.pcd", "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nPOINTS 9\nDATA binary\nabcd");
  io::write_table(folder / "wide.csv", test::make_rows(50, 5));
  io::write_table(folder / "flat.csv", test::make_rows(50, 2));
  run_program(folder, "gng fit same.xyz -o g")
      .check_refusal(1, {"same.xyz", "two different points"});
  run_program(folder, "gng fit cut.pcd -o g").check_refusal(1, {"cut.pcd", "cut off"});
  run_program(folder, "gng fit wide.csv -o g.ply").check_refusal(2, {"GraphML"});
  CHECK(!exists(folder / "g"));
  REQUIRE_EQ(run_program(folder, "gng fit wide.csv -o g --seconds 0.05 --settle 1000000000").status,
             0);
  run_program(folder, "gng fit flat.csv --resume g -o h").check_refusal(1, {"2 dimensions"});
  run_program(folder, "gng fit wide.csv --resume g --beta 0.9 -o h").check_refusal(2, {"beta"});
  gng::Model model = io::read_gng_model(folder / "g");
  model.graph.edges.back().b = 1'000'000;
  folder.write("bad", io::encode_gng_model(model));
  run_program(folder, "gng fit wide.csv --resume bad -o h").check_refusal(1, {"edges are damaged"});
}

TEST_CASE_TEMPLATE("tracking writes a graph and figures for each frame, past a broken stream", P,
                   TRAINING_PATHS) {
  const test::Scratch folder;
  for (const char* name : {"good", "broken", "none"}) create_directory(folder / name);
  for (const int frame : {1, 2, 10}) {
    GreyImage image(40, 60, 255);
    for (Index i = 0; i < 400 && frame != 2; ++i) image(10 + i / 20, Index{3} * frame + i % 20) = 0;
    for (const char* name : {"good", "broken"})
      io::write_mask(folder / fmt::format("{}/{}.png", name, frame), image, {});
  }
  folder.write("broken/2.png", "not a picture");
  const test::Outcome outcome = run_program(
      folder,
      fmt::format("gng track good broken none good -o out --nodes 30 --signals 3000 --json {}",
                  P::request().name == "cuda" ? "--devices 0,0" : "-b cpu"));
  CHECK_EQ(outcome.status, 1);
  test::check_mentions(outcome.err, "broken/2.png");
  CHECK_EQ(nlohmann::json::parse(outcome.out).at("frames"), 7);
  const data::Table figures = io::read_table(folder / "out/good/frames.csv");
  CHECK_EQ(figures.values(1, figures.column("points")), 0);
  CHECK_GT(figures.values(2, figures.column("on_foreground")), 0.8);
  CHECK_GT(io::read_cloud(folder / "out/good/000002.ply", {}).points(0, 0), 20);
  CHECK_EQ(io::read_file(folder / "out/good/model.safetensors"),
           io::read_file(folder / "out/good-2/model.safetensors"));
  run_program(folder, "gng track good -o out").check_refusal(1, {"not empty"});
}

TEST_CASE_TEMPLATE(
    "default options reach the quality figures of a real cloud and real masks [data]", P,
    TRAINING_PATHS) {
  const test::Scratch folder;
  const auto run = [&](std::string_view command, std::string_view file) {
    return run_program(folder, fmt::format("gng {} '{}' -b {} --json", command,
                                           (test::data_folder() / "gng" / file).string(),
                                           P::request().name))
        .json();
  };
  const nlohmann::json exact = run("fit -o g --nodes 5000", "clouds/capture0001.pcd");
  CHECK_EQ(exact.at("nodes"), 5000);
  CHECK_LE(exact.at("rms_error").get<double>(), 0.016);
  const nlohmann::json batch = run("fit -o g --nodes 5000 --mode batch", "clouds/capture0001.pcd");
  CHECK_LE(batch.at("rms_error").get<double>(), 0.01565);
  const nlohmann::json tracked = run("track -o out --graphs none", "masks/people");
  CHECK_GE(tracked.at("streams").at(0).at("on_foreground").get<double>(), 0.9);
}

TEST_CASE("a video is tracked through ffmpeg, and a damaged one named [data]") {
  const test::Scratch folder;
  const std::string video = io::read_file(test::data_folder() / "gng/video/people.mp4");
  folder.write("a:b.mp4", video);
  folder.write("cut.mp4", video.substr(0, 500));
  const auto result =
      run_program(folder, "gng track a:b.mp4 -o out --nodes 100 --graphs none --json").json();
  CHECK_EQ(result.at("frames"), 340);
  CHECK_GT(result.at("streams").at(0).at("on_foreground").get<double>(), 0.5);
  run_program(folder, "gng track cut.mp4 -o out").check_refusal(1, {"cut.mp4", "damaged"});
  run_program(folder, "gng track cut.mp4 -o out", "PATH=/none")
      .check_refusal(1, {"package ffmpeg"});
}

}  // namespace texelnet::cli
