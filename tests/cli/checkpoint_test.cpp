#include "io/table/npy.h"
#include "support/networks.h"
#include "support/program.h"

namespace texelnet::cli {

using test::run_program;

TEST_CASE_TEMPLATE("a map's training resumes after kill -9, to the same bits", P, TRAINING_PATHS) {
  for (const char* mode : {"--epochs 3000", "--epochs 300 --mode online --distance cosine"}) {
    INFO(mode);
    const test::Scratch folder;
    folder.write("rows.npy", io::encode_npy(test::make_rows(500, 6)));
    const std::string job =
        "som train rows.npy --size 6x6 -b " + P::request().name + " " + mode + " -o ";
    test::check_mentions(run_program(folder, job + "unbroken --resume").err, "starting afresh");
    CHECK_FALSE(exists(folder / "unbroken.checkpoint"));

    test::kill_program(folder, job + "m --checkpoint m.checkpoint", "m.checkpoint");
    REQUIRE_FALSE(exists(folder / "m"));
    run_program(folder, job + "m --resume --radius 2").check_refusal(1, {"another run"});
    test::check_mentions(run_program(folder, job + "m --resume").err, "resuming after");
    CHECK((io::read_file(folder / "m") == io::read_file(folder / "unbroken")));
    CHECK_FALSE(exists(folder / "m.checkpoint"));
  }
}

TEST_CASE("a checkpoint of other rows is refused") {
  const test::Scratch folder;
  Matrix<float> rows = test::make_rows(500, 6);
  folder.write("rows.npy", io::encode_npy(rows));
  const char* job = "som train rows.npy -o m --checkpoint saved --resume";
  REQUIRE_EQ(run_program(folder, job).status, 0);
  rows(77, 3) /= 2;
  folder.write("rows.npy", io::encode_npy(rows));
  run_program(folder, job).check_refusal(1, {"saved", "another run"});
}

}  // namespace texelnet::cli
