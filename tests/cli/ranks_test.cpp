#include <fmt/core.h>

#include "core/strings.h"
#include "io/file/bundled.h"
#include "io/image/image.h"
#include "io/model/som_files.h"
#include "io/table/npy.h"
#include "support/maps.h"
#include "support/program.h"

namespace texelnet::cli {
namespace {

/// A hang ends with status 124. MPI's own leaks are not ours to report.
std::string mpirun(int ranks) {
  return fmt::format(
      "ASAN_OPTIONS=detect_leaks=0 timeout 120 mpirun -q --allow-run-as-root --oversubscribe -n {}",
      ranks);
}

nlohmann::json run_on(int ranks, const test::Scratch& folder, const std::string& arguments) {
  const test::Outcome outcome = test::run_program(folder, arguments + " --json", mpirun(ranks));
  const nlohmann::json result = outcome.json();
  CHECK_EQ(result.at("ranks"), ranks);
  return result;
}

float largest_difference(const Matrix<float>& a, const Matrix<float>& b) {
  REQUIRE_EQ(a.size(), b.size());
  float largest = 0;
  for (Index i = 0; i < a.size(); ++i) {
    const float difference = std::abs(a.values()[i] - b.values()[i]);
    if (!(difference <= largest)) largest = std::isnan(difference) ? INFINITY : difference;
  }
  return largest;
}

void write_tables(const test::Scratch& folder) {
  const Matrix<float> rows = test::make_rows(1001, 7);
  folder.write("rows.npy", io::encode_npy(rows));
  folder.write("holes.npy", io::encode_npy(test::with_holes(rows)));
  std::string labels;
  std::string sparse;
  std::string named = "name,x,y,kind\n";
  for (Index y = 0; y < rows.rows(); ++y) {
    const char* label = rows(y, 0) > 0 ? "up" : "down";
    labels += fmt::format("{}\n", label);
    sparse += fmt::format("{} {}:{} 60:{}\n", y % 3, 1 + y % 50, rows(y, 1), rows(y, 2));
    named += fmt::format("{}r{},{},{},{}\n", y == 500 ? ",,,\n" : "", y, 1e3 * rows(y, 0),
                         rows(y, 1), label);
  }
  folder.write("labels.txt", labels);
  folder.write("sparse.svm", sparse);
  folder.write("named.csv", named);
  REQUIRE_EQ(std::system(("gzip '" + (folder / "holes.npy").string() + "'").c_str()), 0);
}

void write_scans(const test::Scratch& folder) {
  const GreyImage whole = io::decode_page(io::bundled_page()).grey;
  create_directory(folder / "scans");
  for (Index i = 1; i <= 5; ++i) {
    io::write_grey(folder / fmt::format("scans/{}.png", i),
                   whole.view().block({40 * i, 700, 100 + i, 90}), {200, 200});
  }
}

}  // namespace

TEST_CASE_TEMPLATE("1, 2 and 4 ranks give the same map [mpi]", P, TRAINING_PATHS) {
  const test::Scratch folder;
  write_tables(folder);
  for (const char* job : {"rows.npy --labels labels.txt", "holes.npy.gz --start random",
                          "named.csv --scale standard", "sparse.svm --distance cosine"}) {
    INFO(job);
    const auto train = [&](int ranks) {
      const nlohmann::json result =
          run_on(ranks, folder,
                 fmt::format("som train {} -o {} --size 5x3 --epochs 4 -b {}", job, ranks,
                             P::request().name));
      CHECK_EQ(result.at("rows"), 1001);
      return io::read_map(folder / std::to_string(ranks));
    };
    const som::Map alone = train(1);
    for (const int ranks : {2, 4}) {
      const som::Map shared = train(ranks);
      CHECK_LT(largest_difference(shared.units, alone.units), 1e-6);
      CHECK((shared.hits == alone.hits));
      CHECK((shared.labels == alone.labels));
    }
  }
}

TEST_CASE_TEMPLATE("somoclu's command gives the same units to the rows on 3 ranks [mpi]", P,
                   test::Cpu) {
  const test::Scratch folder;
  write_tables(folder);
  for (const int ranks : {1, 3})
    run_on(ranks, folder, fmt::format("somoclu -x 4 -y 3 -k 0 -s 2 named.csv {}", ranks));
  for (const char* ending : {".bm", ".2.bm"}) {
    CHECK_EQ(io::read_file(folder / ("1" + std::string(ending))),
             io::read_file(folder / ("3" + std::string(ending))));
  }
}

TEST_CASE_TEMPLATE("1, 2 and 4 ranks give identical masks and books [mpi]", P, TRAINING_PATHS) {
  const test::Scratch folder;
  write_scans(folder);
  for (const int ranks : {1, 2, 4}) {
    for (const char* output : {"/", ".tif"}) {
      const std::string job =
          fmt::format("extract scans -o {}{} -b {}", ranks, output, P::request().name);
      CHECK_EQ(run_on(ranks, folder, job).at("pages"), 5);
    }
    for (const char* file : {"/1.png", "/2.png", "/3.png", "/4.png", "/5.png", ".tif"}) {
      CHECK((io::read_file(folder / fmt::format("{}{}", ranks, file)) ==
             io::read_file(folder / fmt::format("1{}", file))));
    }
  }
  remove(folder / "4/3.png");
  const nlohmann::json resumed = run_on(4, folder, "extract scans -o 4/ --resume");
  CHECK_EQ(resumed.at("pages"), 1);
  CHECK_EQ(resumed.at("skipped"), 4);
}

TEST_CASE_TEMPLATE("ranks share out streams, and give the same graphs [mpi]", P, TRAINING_PATHS) {
  const test::Scratch folder;
  for (int i = 0; i < 6; ++i) {
    const io::Path stream = folder / std::string(1, "abc"[i / 2]);
    create_directory(stream);
    io::write_table(stream / fmt::format("{}.npy", i), test::make_rows(50, 2, i));
  }
  for (const int ranks : {1, 2, 4}) {
    const nlohmann::json result =
        run_on(ranks, folder,
               fmt::format("gng track a b c -o {} --nodes 9 -b {}", ranks, P::request().name));
    CHECK_EQ(result.at("frames"), 6);
    CHECK_EQ(result.at("streams").at(1).at("input"), "b");
    for (const char* stream : {"a", "b", "c"}) {
      CHECK((io::read_file(folder / fmt::format("{}/{}/model.safetensors", ranks, stream)) ==
             io::read_file(folder / fmt::format("1/{}/model.safetensors", stream))));
    }
  }
}

TEST_CASE_TEMPLATE("a rank that fails ends the job with one message [mpi]", P, test::Cpu) {
  const test::Scratch folder;
  write_scans(folder);
  Matrix<float> rows = test::make_rows(90, 2);
  folder.write("good.npy", io::encode_npy(rows));
  folder.write("cut.npy", io::encode_npy(rows).substr(0, 800));
  folder.write("few.csv", "1,2\n3,4\n");
  rows(49, 1) = INFINITY;
  folder.write("bad.npy", io::encode_npy(rows));
  const auto run = [&](std::string_view job) { return test::run_program(folder, job, mpirun(3)); };
  run("som train bad.npy -o m").check_refusal(1, {"rank 1: bad.npy: row 50, column 2"});
  run("som train cut.npy -o m").check_refusal(1, {"rank 2: cut.npy", "cut off"});
  run("som train absent.npy -o m").check_refusal(1, {"texelnet: absent.npy"});
  run("som train few.csv -o m").check_refusal(1, {"fewer rows"});
  run("som train good.npy -o no/m").check_refusal(1, {"cannot be written"});
  run("som train good.npy -o m --mode online").check_refusal(2, {"online"});
  run("som train --wrong").check_refusal(2, {"--wrong"});
  run("devices").check_refusal(2, {"several ranks"});
  run(fmt::format("som train good.npy -o m : -n 1 '{}' som train good.npy -o m --epochs 3",
                  test::program().string()))
      .check_refusal(1, {"not doing the same job"});
  CHECK_FALSE(exists(folder / "m"));

  folder.write("scans/2.png", io::read_file(folder / "scans/2.png").substr(0, 200));
  const test::Outcome book = run("extract scans -o book.tif -m paper -q --json");
  CHECK_EQ(book.status, 1);
  CHECK_EQ(split(trim(book.err), "\n").size(), 1);
  test::check_mentions(book.err, "2.png");
  CHECK_EQ(nlohmann::json::parse(book.out).at("pages"), 4);
}

TEST_CASE_TEMPLATE("a failed rank does not wait for one that is stuck [mpi]", P, test::Cpu) {
  const test::Scratch folder;
  REQUIRE_EQ(std::system(("mkfifo '" + (folder / "never").string() + "'").c_str()), 0);
  test::run_program(folder,
                    fmt::format("som train never -o m : -n 1 '{}' som train absent -o m",
                                test::program().string()),
                    mpirun(1))
      .check_refusal(1, {"rank 1: absent"});
}

TEST_CASE_TEMPLATE("ranks that are killed resume to the same map [mpi]", P, TRAINING_PATHS) {
  const test::Scratch folder;
  write_tables(folder);
  const std::string job =
      "som train rows.npy --size 6x6 --epochs 1500 -b " + P::request().name + " -o ";
  run_on(2, folder, job + "unbroken");
  test::kill_program(folder, job + "m --checkpoint saved", "saved", mpirun(2));
  REQUIRE_FALSE(exists(folder / "m"));
  run_on(2, folder, job + "m --checkpoint saved --resume");
  CHECK((io::read_file(folder / "m") == io::read_file(folder / "unbroken")));
}

}  // namespace texelnet::cli
