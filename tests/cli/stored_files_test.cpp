// Files that earlier releases wrote. They are never written again: each must open for good.

#include "io/model/model_file.h"
#include "io/model/som_files.h"
#include "io/table/table_file.h"
#include "mlp/reference.h"
#include "support/fcs.h"
#include "support/program.h"

namespace texelnet::cli {

TEST_CASE("a model and a checkpoint of format version 1 open") {
  const test::Scratch folder;
  copy(test::source_folder() / "tests/fixtures/stored", folder.path());
  REQUIRE_EQ(test::run_program(folder, "mlp run mlp-1.safetensors xor.csv -o out.csv").status, 0);
  const data::Table out = io::read_table(folder / "out.csv");
  for (Index row = 0; row < 4; ++row) CHECK_EQ(out.label(row, 0), row % 3 == 0 ? "low" : "high");

  const test::Outcome resumed = test::run_program(
      folder,
      "mlp train xor.csv --hidden 8 --epochs 1001 --learning-rate 0.02 -o m --resume "
      "--checkpoint mlp-checkpoint-1.safetensors --json");
  test::check_mentions(resumed.err, "resuming after epoch 1000");
  CHECK_LT(resumed.json().at("training_loss").get<double>(), 0.01);
}

TEST_CASE("a model of format version 2 opens, with its planes and its stage") {
  const mlp::ImageModel model =
      io::read_image_model(test::source_folder() / "tests/fixtures/stored/mlp-2.safetensors");
  CHECK_EQ(model.preprocessing().planes.size(), 8);
  CHECK_EQ(model.preprocessing().pictures, 7);
  // On a flat page of tone 192, each pool is 0.5, the sum 1.5, and the quotient (1.5 - 0.5) / 2.
  CHECK_EQ(mlp::reference::run(model, GreyImage(9, 9, 192), {4, 4, 1, 1}).values(0, 0),
           3 * (2 * 0.5 + 1) + 0.5);
}

TEST_CASE("a map and a classifier of format version 1 open") {
  const test::Scratch folder;
  copy(test::source_folder() / "tests/fixtures/stored", folder.path());
  const auto mapped =
      test::run_program(folder, "som map som-1.safetensors xor.csv -o out.csv --json").json();
  CHECK_EQ(mapped.at("quantization_error"), 0);
  const data::Table out = io::read_table(folder / "out.csv");
  for (Index row = 0; row < 4; ++row) {
    CHECK_EQ(out.label(row, out.column("label")), row % 3 == 0 ? "low" : "high");
  }
  CHECK_EQ(test::run_program(folder, "kohonen test kohonen-1.safetensors xor.csv --json")
               .json()
               .at("accuracy"),
           1);
}

TEST_CASE("a map of format version 2 opens, and compensates and transforms") {
  const test::Scratch folder;
  copy(test::source_folder() / "tests/fixtures/stored", folder.path());
  const som::Map map = io::read_map(folder / "som-2.safetensors");
  CHECK_EQ(map.linkage, som::Linkage::average);
  CHECK_EQ(map.inputs.channels.transform.text(), "arcsinh:2");
  CHECK_EQ(map.inputs.channels.spillover.shares(0, 1), 0.25);
  // Its two units are the two cells of this file.
  folder.write("cells.fcs", test::mixed_fcs());
  const auto mapped =
      test::run_program(folder, "som map som-2.safetensors cells.fcs -o out.csv --json").json();
  CHECK_LT(mapped.at("quantization_error").get<double>(), 1e-5);
}

TEST_CASE("a map's checkpoint of format version 1 opens") {
  const test::Scratch folder;
  copy(test::source_folder() / "tests/fixtures/stored", folder.path());
  const test::Outcome resumed =
      test::run_program(folder,
                        "som train xor.csv --size 2x2 --epochs 20 --radius 1,0.1 -o m --json "
                        "--checkpoint som-checkpoint-1.safetensors --resume");
  test::check_mentions(resumed.err, "resuming after epoch 20");
  CHECK_EQ(resumed.json().at("quantization_error"), 0);
}

TEST_CASE("a graph of format version 1 opens, and learns on") {
  const test::Scratch folder;
  copy(test::source_folder() / "tests/fixtures/stored", folder.path());
  const auto result =
      test::run_program(
          folder,
          "gng fit xor.csv --ignore kind --resume gng-1.safetensors --signals 1 -o g --json")
          .json();
  CHECK_EQ(result.at("nodes"), 4);
  CHECK_EQ(result.at("signals"), 1801);
  CHECK_LT(result.at("rms_error").get<double>(), 0.05);
}

}  // namespace texelnet::cli
