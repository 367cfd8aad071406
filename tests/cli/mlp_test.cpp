#include <fmt/core.h>

#include "io/file/bundled.h"
#include "io/image/image.h"
#include "io/table/table_file.h"
#include "support/networks.h"
#include "support/program.h"

namespace texelnet::cli {
namespace {

using test::run_program;

/// Columns of very different scales: `side` is the sign of a product, and `height` a plane.
struct TableFolder : test::Scratch {
  TableFolder() {
    const Matrix<float> points = test::make_rows(600, 2);
    std::string text = "x,y,height,side\n";
    for (Index i = 0; i < points.rows(); ++i) {
      const float x = points(i, 0);
      const float y = points(i, 1);
      text += fmt::format("{},{},{},{}\n", 500 + 100 * x, y / 100, 1000 + 50 * (x - y),
                          x * y > 0 ? "same" : "other");
    }
    write("data.csv", text);
  }
};

}  // namespace

TEST_CASE_TEMPLATE("a classifier is trained, described and run", P, TRAINING_PATHS) {
  const TableFolder folder;
  const auto trained =
      run_program(folder, "mlp train data.csv --ignore height -o m --json -b " + P::request().name)
          .json();
  CHECK_GT(trained.at("accuracy").template get<double>(), 0.9);
  CHECK_FALSE(exists(folder / "m.checkpoint"));
  CHECK_EQ(run_program(folder, "mlp info m --json").json().at("shape").template get<std::string>(),
           "2-64-64-2");

  REQUIRE_EQ(run_program(folder, "mlp run m data.csv -o out.csv").status, 0);
  const data::Table data = io::read_table(folder / "data.csv");
  const data::Table out = io::read_table(folder / "out.csv");
  Index right = 0;
  for (Index row = 0; row < 600; ++row)
    right += Index(out.label(row, out.column("class")) == data.label(row, 3));
  CHECK_GT(right, 580);
}

TEST_CASE("a regression predicts in the target's own units") {
  const TableFolder folder;
  REQUIRE_EQ(
      run_program(
          folder,
          "mlp train data.csv --target height --ignore side --hidden 0 --learning-rate 0.02 -o m")
          .status,
      0);
  REQUIRE_EQ(run_program(folder, "mlp run m data.csv -o out.npy").status, 0);
  const Matrix<float> data = io::read_table(folder / "data.csv").values;
  const Matrix<float> out = io::read_table(folder / "out.npy").values;
  for (Index row = 0; row < 600; ++row) CHECK_LT(std::abs(out(row, 0) - data(row, 2)), 0.05);
}

TEST_CASE("training that is killed resumes to the same model") {
  const TableFolder folder;
  const std::string options = "mlp train data.csv --epochs 400 --seed 4 -b cpu ";
  REQUIRE_EQ(run_program(folder, options + "-o whole").status, 0);
  // A named checkpoint stays, so the test does not depend on when the signal arrives.
  const std::string train = options + "--checkpoint broken.checkpoint -o ";
  run_program(
      folder, train + "broken",
      R"(sh -c '"$@" & until [ -e broken.checkpoint ] || [ -e broken ]; do :; done; kill -9 $!; wait' sh)");
  REQUIRE(exists(folder / "broken.checkpoint"));
  run_program(folder, train + "broken --resume --batch-size 7 -q")
      .check_refusal(1, {"another run"});
  test::check_mentions(run_program(folder, train + "broken --resume").err, "resuming after epoch");
  CHECK((io::read_file(folder / "broken") == io::read_file(folder / "whole")));
}

TEST_CASE_TEMPLATE("a model trained on a page and its mask extracts", P, TRAINING_PATHS) {
  const test::Scratch folder;
  folder.write("page.jpg", io::bundled_page());
  folder.write("page_gt.png", io::read_file(test::source_folder() / "assets/page_gt.png"));
  REQUIRE_EQ(
      run_program(folder, "mlp train . --samples 30000 --epochs 10 --learning-rate 0.02 -o m -b " +
                              P::request().name)
          .status,
      0);
  REQUIRE_EQ(run_program(folder, "extract page.jpg --model m -o mask.png").status, 0);
  CHECK_GT(run_program(folder, "score mask.png page_gt.png --json")
               .json()
               .at("f_measure")
               .template get<double>(),
           80);
}

TEST_CASE("a table that does not fit leaves the old output as it was") {
  const TableFolder folder;
  folder.write("out.csv", "old");
  run_program(folder, "mlp run paper data.csv -o out.csv")
      .check_refusal(1, {"data.csv", "takes 41"});
  CHECK_EQ(io::read_file(folder / "out.csv"), "old");
  run_program(folder, "mlp train data.csv -o m --hidden 3 --activations relu -q")
      .check_refusal(2, {"activations"});
  run_program(folder, "mlp train data.csv -o none/m")
      .check_refusal(1, {"none/m", "cannot be written"});
}

TEST_CASE("wines as R writes them are told apart [data]") {
  const test::Scratch folder;
  const auto result =
      run_program(folder, fmt::format("mlp train '{}' -o m --validation 0.3 --json",
                                      (test::data_folder() / "tables/wines.csv").string()))
          .json();
  CHECK_EQ(result.at("shape").get<std::string>(), "13-64-64-3");
  CHECK_GT(result.at("accuracy").get<double>(), 0.9);
}

}  // namespace texelnet::cli
