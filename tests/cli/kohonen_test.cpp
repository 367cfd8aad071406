#include <fmt/core.h>

#include "io/image/image.h"
#include "support/maps.h"
#include "support/program.h"

namespace texelnet::cli {
namespace {

using test::run_program;

std::string idx_files(const io::Path& folder, std::string_view split) {
  return fmt::format("'{0}-images-idx3-ubyte.gz' --labels '{0}-labels-idx1-ubyte.gz'",
                     (folder / split).string());
}

nlohmann::json train_and_test(const io::Path& data, const std::string& backend,
                              std::string_view options) {
  const test::Scratch folder;
  REQUIRE_EQ(run_program(folder, fmt::format("kohonen train {} -o m -b {} {}",
                                             idx_files(data, "train"), backend, options))
                 .status,
             0);
  return run_program(folder, fmt::format("kohonen test m {} -b {} --json", idx_files(data, "t10k"),
                                         backend))
      .json();
}

void check_accuracy(const nlohmann::json& result, double least) {
  CHECK_GE(result.at("accuracy").get<double>(), least);
  CHECK_LE(result.at("prototypes").get<int>(), 500);
}

}  // namespace

TEST_CASE("a classifier learns labels from a column, and reports and draws its classes") {
  const test::Scratch folder;
  std::string text = "x;y;Side\n";
  const Matrix<float> points = test::make_rows(200, 2);
  for (Index y = 0; y < 200; ++y) {
    const bool inner = std::hypot(points(y, 0), points(y, 1)) < 0.7F;
    text += fmt::format("{};{};{}\n", points(y, 0), points(y, 1),
                        inner        ? "in"
                        : y % 2 == 0 ? "out"
                                     : "OUT");
  }
  folder.write("ring.csv", text);
  const auto trained =
      run_program(folder,
                  "kohonen train ring.csv -o m --normalise none --counts 3,12 --refine --json")
          .json();
  CHECK_EQ(trained.at("counts"), nlohmann::json{3, 12});
  const auto tested = run_program(folder, "kohonen test m ring.csv --sheet s.png --json").json();
  CHECK_EQ(tested.at("accuracy"), trained.at("accuracy"));
  check_accuracy(tested, 0.97);
  CHECK_EQ(tested.at("confusion").size(), 2);
  CHECK_GT(io::read_page(folder / "s.png").grey.columns(), 100);
  test::check_mentions(run_program(folder, "kohonen test m ring.csv").out, "precision  recall");

  folder.write("new.csv", "y,x\n0,0\n1,1\n");
  REQUIRE_EQ(run_program(folder, "kohonen test m new.csv --predictions p.csv").status, 0);
  CHECK(io::read_file(folder / "p.csv").starts_with("class\nin\n"));

  folder.write("odd.csv", "x,y,label\n0,0,up\n");
  folder.write("holed.csv", "x,y,label\n0,,in\n1,1,out\n");
  run_program(folder, "kohonen test m odd.csv -q").check_refusal(1, {"no class \"up\""});
  run_program(folder, "kohonen train new.csv -o n").check_refusal(1, {"no labels"});
  run_program(folder, "kohonen train holed.csv -o n").check_refusal(1, {"line 2, column 2"});
  run_program(folder, "kohonen train ring.csv -o n --counts 1,2,3 -q")
      .check_refusal(1, {"2 classes"});
  run_program(folder, "kohonen train ring.csv -o n --deskew -q")
      .check_refusal(1, {"--picture-width"});
  run_program(folder, "kohonen train ring.csv -o n --schedule racing -b cpu")
      .check_refusal(2, {"cuda"});
}

TEST_CASE_TEMPLATE("MNIST reaches its accuracies [data]", P, TRAINING_PATHS) {
  const io::Path data = test::data_folder() / "mnist";
  check_accuracy(train_and_test(data, P::request().name, ""), 0.95);
  check_accuracy(
      train_and_test(data, P::request().name, "--refine --counts 50 --deskew --sqrt --pca 80"),
      0.985);
}

TEST_CASE_TEMPLATE("Fashion-MNIST reaches its accuracies [data]", P, TRAINING_PATHS) {
  const io::Path data = test::fashion_folder();
  check_accuracy(train_and_test(data, P::request().name, ""), 0.82);
  check_accuracy(train_and_test(data, P::request().name, "--refine --counts 50 --sqrt --pca 160"),
                 0.885);
}

TEST_CASE_TEMPLATE("with the paper's counts, no MNIST class is 0.02 below its F [data]", P,
                   TRAINING_PATHS) {
  const test::Scratch folder;
  const auto report =
      run_program(
          folder,
          fmt::format("bench kohonen --mnist '{}/mnist' --only '{} parallel' --budget 0 --json",
                      test::data_folder().string(), P::request().name))
          .json();
  REQUIRE_EQ(report.at("classes").size(), 10);
  for (const auto& row : report.at("classes")) {
    CHECK_GE(row.at("parallel_f").template get<double>(),
             row.at("paper_gpu_f").template get<double>() - 0.02);
  }
}

}  // namespace texelnet::cli
