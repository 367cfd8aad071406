// Each of our parsers gets damaged copies of good files. It must read them or throw an `Error`;
// under the sanitizers, this finds bad reads too. TEXELNET_FUZZ_ROUNDS makes a run longer.

#include <fmt/core.h>

#include <cstring>

#include "io/cloud/clouds.h"
#include "io/image/image.h"
#include "io/model/checkpoint_file.h"
#include "io/model/foreign_models.h"
#include "io/model/gng_file.h"
#include "io/model/map_checkpoint.h"
#include "io/model/safetensors.h"
#include "io/model/som_files.h"
#include "io/table/arrays.h"
#include "io/table/npy.h"
#include "io/table/sample_files.h"
#include "support/fcs.h"
#include "support/files.h"
#include "support/networks.h"

namespace texelnet::io {
namespace {

using namespace std::string_literals;

/// What lies at the edges of number types, and what has a meaning in some format.
const std::vector<std::string>& tokens() {
  static const std::vector<std::string> all{"0",
                                            "-1",
                                            "1",
                                            "2",
                                            "255",
                                            "65536",
                                            "2147483647",
                                            "4294967296",
                                            "1e39",
                                            "-1e308",
                                            "nan",
                                            "inf",
                                            "1e-320",
                                            "0.5",
                                            "\"",
                                            ",",
                                            ";",
                                            ":",
                                            "\t",
                                            "\n",
                                            "\r",
                                            " ",
                                            "%",
                                            "#",
                                            "[]",
                                            "null",
                                            "\0"s,
                                            "\xff\xfe",
                                            "\xff\xff\xff\x7f",
                                            "\0\0\xc0\x7f"s,
                                            "\0\0\0\x80"s,
                                            "9223372036854775807"};
  return all;
}

void mutate(std::string& bytes, Random& random) {
  const std::size_t at = random.below(std::ssize(bytes) + 1);
  const std::size_t length = 1 + random.below(random.below(4) == 0 ? 64 : 4);
  const std::string& token = tokens()[random.below(std::ssize(tokens()))];
  const std::size_t number = bytes.find_first_of("0123456789", at);
  switch (random.below(10)) {
    case 0: bytes.erase(at, length); break;
    case 1: bytes.resize(at); break;
    case 2: bytes.insert(random.below(std::ssize(bytes) + 1), bytes.substr(at, length)); break;
    case 3: bytes.insert(at, token); break;
    case 4: bytes.replace(at, token.size(), token); break;
    case 5:
    case 6: bytes.replace(at, 1, 1, char(random.below(256))); break;
    default:
      if (number == std::string::npos) break;
      bytes.replace(number, bytes.find_first_not_of("0123456789.", number) - number, token);
  }
}

/// Mostly within the header, whose length is then put right, so that the damage gets further.
void mutate_safetensors(std::string& bytes, Random& random) {
  std::uint64_t length = 0;
  std::memcpy(&length, bytes.data(), std::min(bytes.size(), sizeof length));
  if (bytes.size() < 8 || length > bytes.size() - 8 || random.below(4) == 0)
    return mutate(bytes, random);
  std::string header = bytes.substr(8, length);
  mutate(header, random);
  bytes.replace(8, length, header);
  length = header.size();
  std::memcpy(bytes.data(), &length, sizeof length);
}

void fuzz(const std::string& name, const std::string& good,
          const std::function<void(const Path&)>& read) {
  INFO(name);
  const test::Scratch folder;
  REQUIRE_EQ(test::error_of([&] { read(folder.write(name, good)); }), "");
  const char* wanted = std::getenv("TEXELNET_FUZZ_ROUNDS");
  const Index rounds = wanted != nullptr ? std::stol(wanted) : 400;
  Index refused = 0;
  for (Index round = 0; round < rounds; ++round) {
    Random random(round, good.size());
    std::string bytes = good;
    for (Index changes = 1 + random.below(3); changes > 0; --changes) {
      (looks_like_safetensors(good) ? mutate_safetensors : mutate)(bytes, random);
    }
    try {
      read(folder.write(name, bytes));
    } catch (const Error&) {
      ++refused;
    } catch (const std::exception& error) {
      FAIL_CHECK(fmt::format("round {} threw {}", round, error.what()));
    }
  }
  CHECK_GT(refused, 0);
}

std::string fixture_bytes(const std::string& name) {
  return read_file(test::source_folder() / "tests/fixtures" / name);
}

constexpr std::array<float, 6> six_floats{1, 2, 3, 4, 5, 6};

}  // namespace

TEST_CASE("fuzz: tables") {
  const std::vector<std::pair<std::string, std::string>> files{
      {"a.csv",
       "\xef\xbb\xbfTitle\n\nid,x,\"y, z\",label\nr1,1.5,2e3,a\nr2,NA,-4,\"b\"\"\"\n,,,\n"},
      {"b.csv", "sep=;\r\nx;y\r\n1,5;2\r\n3;4,25\r\n"},
      {"c.txt", "# note\n1 2  3\n4 5 6\n"},
      {"a.lrn", "# note\n% 2\n% 3\n% 9 1 1\n% Key a b\n1 0.5 2\n2 3 4\n"},
      {"a.wts", "%1 2\n%2\n1 2\n3 4\n"},
      {"a.svm", "+1 1:0.5 30:2 # note\n-1 qid:3 2:1\n"},
      {"a.idx", "\0\0\x0b\3\0\0\0\2\0\0\0\1\0\0\0\2\0\1\0\2\0\3\0\4"s},
      {"a.npy", encode_npy(test::make_rows(3, 2))}};
  for (const auto& [name, good] : files) {
    for (const Share share : {Share{}, Share{1, 2}})
      fuzz(name, good, [&](const Path& path) { read_samples(path, {.share = share}); });
  }
}

TEST_CASE("fuzz: FCS files") {
  const std::string floats = test::fcs_bytes(
      "|$BYTEORD|1,2,3,4|$DATATYPE|F|$PAR|2|$TOT|3|$P1N|A|$P1B|32|$P2N|A|$P2B|32|$BEGINDATA|0|"
      "$BEGINSTEXT|0|$ENDSTEXT|0|SPILL|2,1,2,1,0.1,0.2,1|",
      bytes_of(six_floats));
  const SampleOptions options{.channels = {true, {}, {data::Transform::Kind::logicle}}};
  for (const std::string& good : {test::mixed_fcs(), floats})
    fuzz("a.fcs", good, [&](const Path& path) { SampleFiles({path}, options).draw(0, 0); });
}

TEST_CASE("fuzz: clouds") {
  const std::string ply =
      " 1.0\nelement face 1\nproperty list uchar char items\nelement vertex 2\n"
      "property float x\nproperty float y\nproperty float z\nend_header\n";
  const std::string pcd =
      "# .PCD\nVERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 2\nHEIGHT 1\n"
      "POINTS 2\nDATA ";
  const std::string floats(bytes_of(six_floats));
  const std::vector<std::pair<std::string, std::string>> files{
      {"a.ply", "ply\nformat ascii" + ply + "2 0 1\n1 2 3\n4 5 6\n"},
      {"b.ply", "ply\nformat binary_little_endian" + ply + "\2\0\1"s + floats},
      {"a.pcd", pcd + "ascii\n1 2 3\n4 nan 6\n"},
      {"b.pcd", pcd + "binary\n" + floats},
      {"c.pcd", pcd + "binary_compressed\n\x19\0\0\0\x18\0\0\0\x17"s + floats},
      {"a.xyz", "x y z\n1, 2, 3\n4, 5, 6\n"},
      {"a.pts", "1\n1 2 3 4\n1\n2 5 6 7\n"},
      {"a.bin", std::string(bytes_of(std::array<float, 8>{1, 2, 3, 1, 4, 5, 6, 0}))},
      {"a.las", "LASF" + std::string(92, '\0') + "\xb3\0\0\0\0\0\0\0\0\x18\0\1"s +
                    std::string(71, '\0') + floats},
      {"a.obj", "# note\nv 1 2 3\nvn 0 0 1\nv 4 5 6\nf 1 2 1\n"}};
  for (const auto& [name, good] : files)
    fuzz(name, good, [](const Path& path) { read_cloud(path, {}); });
}

TEST_CASE("fuzz: images") {
  const test::Scratch folder;
  write_grey(folder / "a.bmp", test::make_noise(3, 2), {});
  std::string runs = read_file(folder / "a.bmp").substr(0, 1078) + "\0\3abc\0\0\0\3d\0\1"s;
  runs[30] = 1;
  write_colour(folder / "b.bmp", ColourImage(2, 3));
  write_grey(folder / "a.tif", test::make_noise(3, 2), {});
  for (const std::string& good :
       {"P2 2 2 9 1 2 3 4"s, "P4 9 1\nab"s, "P6\n# note\n1 1 999\nabcdef"s, runs,
        read_file(folder / "b.bmp"), read_file(folder / "a.tif")}) {
    fuzz("image", good, [](const Path& path) { read_page(path); });
  }
}

TEST_CASE("fuzz: our models") {
  fuzz("mlp", fixture_bytes("stored/mlp-1.safetensors"), read_model);
  fuzz("staged", fixture_bytes("stored/mlp-2.safetensors"), read_model);
  fuzz("graph", fixture_bytes("stored/mlp-3.safetensors"), read_any_model);
  fuzz("som", fixture_bytes("stored/som-1.safetensors"), read_map);
  fuzz("cytometry", fixture_bytes("stored/som-2.safetensors"), read_map);
  fuzz("kohonen", fixture_bytes("stored/kohonen-1.safetensors"), read_classifier);
  fuzz("gng", fixture_bytes("stored/gng-1.safetensors"), read_gng_model);
}

TEST_CASE("fuzz: checkpoints") {
  const test::Scratch folder;
  const Matrix<float> rows = test::make_rows(4, 2);
  const som::MapTask map{rows, rows, {.grid = {2, 2}}};
  write_checkpoint(folder / "map", MapCheckpoint{rows, 3}, fingerprint(map));
  fuzz("map", read_file(folder / "map"), [&](const Path& path) { read_checkpoint(path, map); });

  const mlp::TrainingTask task{test::make_network({2, 2}, "identity"), {rows, rows}};
  write_checkpoint(folder / "mlp", {mlp::initial_state(task.network), task.network.parameters()},
                   fingerprint(task));
  fuzz("mlp", read_file(folder / "mlp"), [&](const Path& path) { read_checkpoint(path, task); });
}

TEST_CASE("fuzz: foreign networks") {
  for (const char* name : {"torch-plain", "torch-extras", "sklearn-pipeline", "sklearn-binary",
                           "torch-image", "tables/sklearn-imputer", "tables/gelu-as-erf"}) {
    fuzz(Path(name).filename(), fixture_bytes(fmt::format("foreign/{}.onnx", name)),
         [](const Path& path) { import_any_model(path); });
  }
  fuzz("state", fixture_bytes("foreign/torch-state.safetensors"),
       [](const Path& path) { import_model(path, "relu,relu,relu,relu,relu,identity"); });
}

}  // namespace texelnet::io
