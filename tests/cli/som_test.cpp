#include <fmt/core.h>

#include "io/image/image.h"
#include "io/model/som_files.h"
#include "io/table/csv.h"
#include "io/table/samples.h"
#include "som/reference.h"
#include "support/maps.h"
#include "support/program.h"

namespace texelnet::cli {
namespace {

using test::run_program;

/// Two tight groups, told apart by a small column beside a large one that is noise.
std::string groups() {
  std::string text = "name,small,large,other,kind\n";
  const Matrix<float> noise = test::make_rows(60, 3);
  for (Index y = 0; y < 60; ++y) {
    const auto side = float(y % 2);
    text += fmt::format("r{},{},{},{},{}\n", y, side + noise(y, 0) / 50, 1e3 * noise(y, 1),
                        side + noise(y, 2) / 50, y % 2 == 0 ? "=even" : "<ödd>");
  }
  return text;
}

/// The numbers of a file, after its first `skipped` lines.
Matrix<float> numbers_of(const io::Path& path, int skipped) {
  std::string text = io::read_file(path);
  for (int i = 0; i < skipped; ++i) text.erase(0, text.find('\n') + 1);
  return io::decode_csv(text).values;
}

}  // namespace

TEST_CASE("a map keeps its scaling, and gives new rows their unit, label and cluster") {
  const test::Scratch folder;
  folder.write("data.csv", groups());
  const auto trained = run_program(folder,
                                   "som train data.csv -o m --size 6x4 --scale standard "
                                   "--codebook units.csv --somoclu e --json")
                           .json();
  const auto mapped =
      run_program(folder, "som map m data.csv -o all.csv --clusters 2 --json").json();
  CHECK_EQ(trained.at("quantization_error"), mapped.at("quantization_error"));
  CHECK_LT(trained.at("quantization_error").get<double>(), 0.3);
  CHECK_LT(trained.at("topographic_error").get<double>(), 0.2);
  const data::Table all = io::read_table(folder / "all.csv");
  for (Index y = 0; y < 60; ++y) {
    CHECK_EQ(all.text(y, all.column("id")), fmt::format("r{}", y));
    CHECK_EQ(all.text(y, all.column("label")), y % 2 == 0 ? "=even" : "<ödd>");
    CHECK_EQ(all.values(y, all.column("cluster")), all.values(y % 2, all.column("cluster")));
    CHECK_EQ(all.values(y, all.column("row")), numbers_of(folder / "e.bm", 2)(y, 1));
  }
  CHECK_GT(std::ranges::max(io::read_table(folder / "units.csv").values.values()), 500);

  folder.write("new.csv", "other,large,small\n1,,1\n,,\n0,5,NA\n");
  REQUIRE_EQ(run_program(folder, "som map m new.csv -o new.out.csv").status, 0);
  test::check_mentions(io::read_file(folder / "new.out.csv"), "<ödd>\n,,,,\n");

  const auto again = run_program(folder,
                                 "som train data.csv -o n --size 6x4 --scale standard "
                                 "--start units.csv --epochs 0 --json")
                         .json();
  CHECK_EQ(again.at("quantization_error").get<double>(),
           doctest::Approx(trained.at("quantization_error")));
}

TEST_CASE("every picture of a map is drawn, and labels stay text") {
  const test::Scratch folder;
  folder.write("data.csv", groups());
  REQUIRE_EQ(
      run_program(folder, "som train data.csv -o m --grid hexagonal --size 5x3 --scale range")
          .status,
      0);
  for (const char* kind : {"umatrix", "hits", "components", "labels", "clusters", "codebook"}) {
    CAPTURE(kind);
    for (const char* ending : {"png", "svg"}) {
      REQUIRE_EQ(
          run_program(folder, fmt::format("som plot m --kind {0} -o {0}.{1}", kind, ending)).status,
          0);
    }
    const ColourImage picture = io::read_colour(folder / fmt::format("{}.png", kind));
    CHECK_GT(std::ranges::count_if(picture.values(), [](Rgb c) { return c[0] != c[2]; }),
             picture.size() / 50);
  }
  test::check_mentions(io::read_file(folder / "labels.svg"), "\n&lt;ödd&gt;\n");
  test::check_mentions(io::read_file(folder / "components.svg"), "\nlarge\n");
}

TEST_CASE("a seed gives one map, and the options change it") {
  const test::Scratch folder;
  folder.write("data.csv", groups());
  const auto train = [&](std::string_view options) {
    REQUIRE_EQ(run_program(folder, fmt::format("som train data.csv -o m {}", options)).status, 0);
    return io::read_map(folder / "m").units;
  };
  const Matrix<float> usual = train("");
  for (const char* options :
       {"--mode online --seed 1", "--start random", "--topology toroid", "--neighbourhood bubble",
        "--cooling exponential", "--distance cosine", "--radius 2,0.5", "--sigma 0.3",
        "--no-cut-off"}) {
    CAPTURE(options);
    const Matrix<float> units = train(options);
    CHECK((units != usual));
    CHECK((units == train(options)));
  }
}

TEST_CASE_TEMPLATE("somoclu's best units are those of its written weights", P, TRAINING_PATHS) {
  const test::Scratch folder;
  const Matrix<float> rows = test::make_rows(500, 21);
  folder.write("rows.txt", io::encode_csv(rows, {}, {}, ' '));
  const int kernel = P::request().name == "cuda" ? 1 : 0;
  REQUIRE_EQ(run_program(
                 folder,
                 fmt::format(
                     "somoclu -x 9 -y 6 -g hexagonal -m toroid -e 3 -s 1 -l 0.1 -k {} rows.txt out",
                     kernel))
                 .status,
             0);
  CHECK(io::read_file(folder / "out.wts").starts_with("%6 9\n%21\n"));
  CHECK(io::read_file(folder / "out.bm").starts_with("%6 9\n%500\n0 "));
  CHECK_EQ(io::read_file(folder / "out.3.umx"), io::read_file(folder / "out.umx"));
  const auto wanted = som::reference::search(rows, numbers_of(folder / "out.wts", 2));
  const Matrix<float> places = numbers_of(folder / "out.bm", 2);
  for (Index y = 0; y < 500; ++y) CHECK_EQ(9 * places(y, 1) + places(y, 2), wanted[y].unit);
}

TEST_CASE("from somoclu's own weights come its own best units and U-matrix [data]") {
  const test::Scratch folder;
  copy(test::data_folder() / "tables/somoclu", folder.path());
  REQUIRE_EQ(run_program(folder, "somoclu -x 6 -y 4 -e 0 -c rgbs_6x4.wts rgbs.lrn out").status, 0);
  CHECK_EQ(io::read_file(folder / "out.bm"), io::read_file(folder / "rgbs_6x4.bm"));
  CHECK_LT(som::reference::relative_error(numbers_of(folder / "out.umx", 1),
                                          numbers_of(folder / "rgbs_6x4.umx", 1)),
           1e-5);
}

TEST_CASE("somoclu's other norms change the distances") {
  const test::Scratch folder;
  folder.write("rows", "0 0\n");
  folder.write("first.wts", "%1 1\n%2\n3 4\n");
  for (const auto& [norm, distance] : {std::pair("euclidean", 5), {"norm-1", 7}, {"norm-inf", 4}}) {
    CHECK_EQ(
        run_program(folder,
                    fmt::format("somoclu -x 1 -y 1 -e 0 -c first.wts -D {} rows out --json", norm))
            .json()
            .at("quantization_error"),
        distance);
  }
}

#ifndef __SANITIZE_ADDRESS__  // ASan maps terabytes, so it cannot start under a limit.
TEST_CASE("a million rows on 50x50 need no matrix of rows by units") {
  const test::Scratch folder;
  io::write_table(folder / "rows.npy", test::make_rows(1'000'000, 3));
  CHECK_EQ(run_program(folder, "som train rows.npy -o m --size 50x50 --epochs 1 --radius 1 -b cpu",
                       "ulimit -d 400000; OMP_NUM_THREADS=2")
               .status,
           0);
}
#endif

TEST_CASE("maps refuse bad input in one line, and write nothing") {
  const test::Scratch folder;
  folder.write("data.csv", groups());
  folder.write("wide.svm", "0:1 374998:1\n5:1\n");
  folder.write("short.txt", "1\n2\n");
  folder.write("bad.csv", "1,2\n3,x\n5,6\n");
  run_program(folder, "somoclu -x 256 -y 256 wide.svm m").check_refusal(1, {"256x256", "GiB"});
  run_program(folder, "som train bad.csv -o m").check_refusal(1, {"bad.csv: line 2, column 2"});
  run_program(folder, "som train data.csv --labels short.txt -o m")
      .check_refusal(1, {"short.txt", "2 rows", "60"});
  run_program(folder, "som train data.csv --size 5 -o m").check_refusal(2, {"30x20"});
  run_program(folder, "som train data.csv --size 9000x9000 -o m").check_refusal(2, {"at most"});
  run_program(folder, "som train data.csv -o data.csv").check_refusal(1, {"overwrite"});
  run_program(folder, "som train data.csv -o m.csv --codebook m.csv")
      .check_refusal(2, {"two outputs"});
  CHECK(!exists(folder / "m"));
  REQUIRE_EQ(run_program(folder, "som train short.txt -o m").status, 0);
  run_program(folder, "som map m wide.svm -o o.csv").check_refusal(1, {"the model takes 1"});
  run_program(folder, "som plot m --kind labels -o o.png").check_refusal(1, {"without labels"});
  run_program(folder, "kohonen test m data.csv").check_refusal(1, {"\"som\""});
  folder.write("cut", io::read_file(folder / "m").substr(0, file_size(folder / "m") - 1));
  run_program(folder, "som plot cut -o o.png").check_refusal(1, {"cut: ", "cut off"});
}

}  // namespace texelnet::cli
