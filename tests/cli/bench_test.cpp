#include <fmt/core.h>

#include "io/image/image.h"
#include "support/networks.h"
#include "support/program.h"

namespace texelnet::cli {

using test::run_program;

TEST_CASE_TEMPLATE("bench matmul checks and times odd products", P, test::GlPasses, test::GlCompute,
                   TRAINING_PATHS) {
  const test::Scratch folder;
  const std::string only = P::request().name == "cuda" ? "cu" : P::request().name;  // cuBLAS too
  const auto report =
      run_program(
          folder,
          "bench matmul --shape 1,132,130x17x257,3x5001x2 --budget 0.05 --json --only " + only)
          .json();
  CHECK_EQ(report.at("results").size(), only == "cu" ? 16 : 4);
  for (const auto& row : report.at("results")) {
    CHECK_LE(row.at("error").template get<double>(), 5e-3);
    CHECK_GT(row.at("gflops").template get<double>(), 0);
    CHECK(row.contains("upload_seconds"));
  }
}

TEST_CASE("a product too long for the budget is scaled up from a part") {
  const test::Scratch folder;
  const auto row =
      run_program(folder, "bench matmul --shape 8x8x500000 --budget 0 --only cpu --json")
          .json()
          .at("results")
          .at(0);
  CHECK_LT(row.at("scaled_from").get<int>(), 500'000);
}

TEST_CASE_TEMPLATE("bench widths gives the stages, the paper's table and both figures", P,
                   test::GlPasses) {
  const test::Scratch folder;
  io::write_grey(folder / "page.png", test::make_noise(60, 40), {});
  const auto report =
      run_program(
          folder,
          "bench widths page.png --widths 16,512 --budget 0 --json --csv w.csv --plot w.svg")
          .json();
  for (const auto& row : report.at("results")) {
    double sum = 0;
    for (const char* stage : {"host_copy", "upload", "product", "sigmoid", "readback"}) {
      const double seconds = row.at(fmt::format("{}_seconds", stage));
      CHECK_GT(seconds, 0);
      sum += seconds;
    }
    CHECK_EQ(sum, doctest::Approx(row.at("seconds").template get<double>()).scale(0));
  }
  CHECK_EQ(report.at("papers_table").size(), 2);
  CHECK(report.contains("best_width"));
  CHECK_EQ(std::ranges::count(io::read_file(folder / "w.csv"), '\n'), 3);
  for (const char* label :
       {"(a) Total time", "(b) Texture creation", "width of texture X", "host-to-host copy"}) {
    test::check_mentions(io::read_file(folder / "w.svg"), label);
  }
}

TEST_CASE("a chart can be a PNG, and a wrong shape is a wrong call") {
  const test::Scratch folder;
  REQUIRE_EQ(
      run_program(folder, "bench matmul --shape 8,16 --only cpu --budget 0 --plot a.png").status,
      0);
  const GreyImage picture = io::read_page(folder / "a.png").grey;
  CHECK_GT(std::ranges::count_if(picture.values(), [](int tone) { return tone < 100; }), 500);
  run_program(folder, "bench matmul --shape 3x4").check_refusal(2, {"3x4"});
  run_program(folder, "bench matmul --shape 99999").check_refusal(2, {"at most"});
}

TEST_CASE("bench train checks the gradient, and times each size of batch") {
  const test::Scratch folder;
  const auto results =
      test::run_program(folder,
                        "bench train --shape 3-5-2 --batch-size 16,48 --budget 0 --only cpu --json")
          .json()
          .at("results");
  REQUIRE_EQ(results.size(), 2);
  CHECK_EQ(results.at(1).at("batch"), 48);
  CHECK_LT(results.at(1).at("error").get<double>(), 1e-4);
  CHECK_GT(results.at(1).at("rows_per_second").get<double>(), 0);
}

TEST_CASE("bench som and bench gng check and time the paths that run here") {
  const test::Scratch folder;
  const auto maps =
      test::run_program(folder, "bench som --shape 500x6x5x4 --budget 0.01 --only cpu --json")
          .json();
  REQUIRE_EQ(maps.at("results").size(), 2);
  CHECK_GT(maps.at("results").at(1).at("seconds").get<double>(), 0);
  const auto gas =
      test::run_program(
          folder,
          "bench gng --nodes 50 --streams 2 --batch-nodes 100 --budget 0.01 --only cpu --json")
          .json();
  REQUIRE_EQ(gas.at("results").size(), 6);
  for (const auto& row : gas.at("results")) CHECK_GT(row.at("signals_a_second").get<double>(), 0);
  CHECK_EQ(gas.at("others").size(), 2);
}

}  // namespace texelnet::cli
