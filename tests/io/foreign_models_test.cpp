#include "io/model/foreign_models.h"

#include "io/model/onnx.h"
#include "io/model/sequential.h"
#include "io/table/table_file.h"
#include "mlp/reference.h"
#include "support/files.h"
#include "support/networks.h"

namespace texelnet::io {
namespace {

using test::check_mentions;
using test::error_of;

/// Written by tests/fixtures/make_foreign_models.py.
Path fixture(const std::string& name) {
  return test::source_folder() / "tests/fixtures/foreign" / name;
}

constexpr std::string_view state_activations = "tanh,tanh,tanh,tanh,tanh,sigmoid";

}  // namespace

TEST_CASE_TEMPLATE("networks from PyTorch and scikit-learn give their own outputs", P, GL_PATHS,
                   TRAINING_PATHS) {
  const auto backend = P::open();
  const Matrix<float> rows = read_table(fixture("inputs.npy")).values;
  for (const std::string file : {"torch-state.safetensors", "torch-plain.onnx", "torch-extras.onnx",
                                 "torch-dynamo.onnx", "sklearn-classes.onnx", "sklearn-binary.onnx",
                                 "sklearn-regressor.onnx", "sklearn-pipeline.onnx"}) {
    INFO(file);
    const mlp::Network network =
        import_model(fixture(file), file.ends_with("onnx") ? "" : state_activations).network;
    const Matrix<float> theirs = read_table(fixture(file).replace_extension(".npy")).values;
    REQUIRE_EQ(network.outputs(), theirs.columns());
    mlp::reference::Outputs expected{{60, theirs.columns()}, {60, theirs.columns(), 1.0}};
    std::ranges::copy(theirs.values(), expected.values.values().begin());
    CHECK_LE(
        mlp::reference::largest_error(test::run(*backend->load(network), network, rows), expected),
        1e-5);
  }
}

TEST_CASE("scikit-learn's class labels come along") {
  using Words = std::vector<std::string>;
  CHECK(
      (import_model(fixture("sklearn-classes.onnx")).names.classes == Words{"ash", "elm", "oak"}));
  CHECK((import_model(fixture("sklearn-binary.onnx")).names.classes == Words{"0", "1"}));
}

TEST_CASE("what cannot be imported is refused by name") {
  check_mentions(error_of([] { import_model(fixture("unsupported.onnx")); }),
                 "\"Selu\" is not supported, in the node");
  check_mentions(error_of([] { import_model(fixture("torch-state.safetensors")); }),
                 "6 layers need one activation each");
  check_mentions(error_of([] { import_model(fixture("torch-plain.onnx"), "tanh,tanh"); }),
                 "relu,softmax");
  check_mentions(error_of([] { import_model(fixture("inputs.npy")); }), "not an ONNX model");

  const Tensor matrix{{1, 1}, {1}};
  const auto error = [](const Safetensors& file) {
    return error_of([&] { decode_sequential(file, mlp::parse_activations("relu,relu")); });
  };
  check_mentions(error({{{"0.weight", matrix}, {"1.weight", {{1}, {1}}}}}),
                 "\"1.weight\" is not part of a Linear");
  check_mentions(error({{{"out.weight", matrix}, {"hidden.weight", matrix}}}),
                 "which layer is first");
}

TEST_CASE("external weights must lie beside the model") {
  const test::Scratch folder;
  std::string bytes = read_file(fixture("torch-dynamo.onnx"));
  check_mentions(error_of([&] { import_model(folder.write("a.onnx", bytes)); }),
                 "torch-dynamo.onnx.data");
  bytes.replace(bytes.find("torch-dynamo.onnx.data"), 3, "../");
  check_mentions(error_of([&] { import_model(folder.write("a.onnx", bytes)); }),
                 "outside the model's folder");
}

TEST_CASE("a network comes back from ONNX as it left") {
  const MlpModel model(
      test::make_network({5, 4, 6, 3, 4, 2}, "relu,identity,tanh,softmax,sigmoid"));
  CHECK((layers_of(decode_onnx(encode_onnx(model), {})) == model));
}

TEST_CASE("no changed byte of an ONNX file does worse than an error") {
  Random random(3);
  for (const std::string name : {"torch-extras.onnx", "sklearn-binary.onnx"}) {
    const std::string bytes = read_file(fixture(name));
    for (std::size_t i = 0; i < bytes.size(); i += 5) {
      std::string changed = bytes;
      changed[i] = char(random.bits());
      CHECK_NOTHROW(error_of([&] { decode_onnx(changed, {}); }));
    }
  }
}

}  // namespace texelnet::io
