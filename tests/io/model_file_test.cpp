#include "io/model/model_file.h"

#include "io/model/checkpoint_file.h"
#include "io/model/safetensors.h"
#include "mlp/cpu_backend.h"
#include "support/files.h"
#include "support/networks.h"

namespace texelnet::io {
namespace {

using test::check_mentions;
using test::error_of;

MlpModel image_model() { return MlpModel(test::make_image_model(1, {3}, "tanh,sigmoid")); }

/// The error from a model file after `edit`.
std::string error_after(const std::function<void(Safetensors&)>& edit) {
  Safetensors file = decode_safetensors(encode_model(image_model()));
  edit(file);
  return error_of([&] { decode_model(encode_safetensors(file)); });
}

}  // namespace

TEST_CASE("models come back as they were saved") {
  const MlpModel classifier(test::make_network({2, 3, 2}, "relu,softmax"),
                            {{"a \"b\"", "длина"}, {}, {"x", "y,z"}});
  for (const MlpModel& model : {classifier, image_model()})
    CHECK((decode_model(encode_model(model)) == model));
}

TEST_CASE("tensors have the names and the layout of nn.Sequential") {
  const Safetensors file = decode_safetensors(encode_model(image_model()));
  CHECK((file.tensor("0.weight").shape == std::vector<Index>{3, 9}));
  CHECK((file.tensor("2.bias").shape == std::vector<Index>{1}));
}

TEST_CASE("a damaged model names its cause") {
  check_mentions(error_after([](auto& f) { f.metadata["format_version"] = "4"; }),
                 "version 4 needs a newer");
  check_mentions(error_after([](auto& f) { f.metadata["kind"] = "som"; }), "\"som\"");
  check_mentions(error_after([](auto& f) { f.metadata["activations"] = "gelu,relu"; }), "\"gelu\"");
  check_mentions(error_after([](auto& f) { f.metadata["activations"] = "relu"; }), "4 tensors");
  check_mentions(error_after([](auto& f) { f.metadata["taps"] = "[[0,0,0]]"; }), "1 taps");
  check_mentions(error_after([](auto& f) { f.metadata["taps"] = "[[0,"; }), "\"taps\" is damaged");
  check_mentions(error_after([](auto& f) { f.metadata["preprocessing"] = "[\"hue\"]"; }),
                 "\"hue\"");
  check_mentions(error_after([](auto& f) { f.tensors.erase("2.bias"); }), "\"2.bias\" is missing");
  check_mentions(error_after([](auto& f) { f.tensors["0.weight"].values[4] = NAN; }), "NaN");
  check_mentions(error_after([](auto& f) {
                   f.tensors["0.weight"].shape = {Index{1} << 62, 4};
                 }),
                 "shape");
}

TEST_CASE("a model that is cut anywhere is refused, and no changed byte does worse") {
  const std::string bytes = encode_model(image_model());
  Random random(1);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    CHECK_FALSE(error_of([&] { decode_model(bytes.substr(0, i)); }).empty());
    std::string changed = bytes;
    changed[i] = char(random.bits());
    CHECK_NOTHROW(error_of([&] { decode_model(changed); }));
  }
}

TEST_CASE("a checkpoint comes back whole, and only for its own task") {
  const test::Scratch folder;
  Matrix<float> rows = test::make_rows(20, 2);
  mlp::TrainingTask task{
      test::make_network({2, 3, 2}, "relu,identity"), {rows, rows}, {.epochs = 2}};
  const mlp::Checkpoint run = mlp::train(*mlp::make_cpu_backend(), task, task.examples);
  write_checkpoint(folder / "run", run, fingerprint(task));
  task.options.epochs = 5;
  CHECK((read_checkpoint(folder / "run", task) == run));
  rows(3, 1) += 1;
  check_mentions(error_of([&] { read_checkpoint(folder / "run", task); }), "another run");
}

}  // namespace texelnet::io
