#include "io/model/checkpoint_file.h"

#include <fmt/core.h>
#include <zlib.h>

#include <charconv>

#include "core/error.h"
#include "io/model/metadata.h"

namespace texelnet::io {
namespace {

constexpr std::string_view mlp_kind = "mlp-checkpoint";
constexpr int mlp_version = 1;

template <class T>
T number(const Safetensors& file, const std::string& key) {
  const std::string& text = file.text(key);
  T value{};
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc() ||
      value < 0) {
    throw Error(fmt::format("the metadata's \"{}\" is damaged", key));
  }
  return value;
}

}  // namespace

std::string fingerprint(const mlp::TrainingTask& task) {
  uLong crc = 0;
  for (const MatrixView<const float> part : {task.examples.inputs, task.examples.targets}) {
    for (Index row = 0; row < part.rows(); ++row) {
      crc = crc32_z(crc, reinterpret_cast<const Bytef*>(&part(row, 0)), part.row(row).size_bytes());
    }
  }
  return fmt::format("{} {}, {} rows with CRC {:08x}, batch {}, rate {}, decay {}, seed {}",
                     task.network.shape(), task.network.activations(), task.examples.size(), crc,
                     task.batch_size(), task.options.learning_rate, task.options.weight_decay,
                     task.options.seed);
}

void write_checkpoint(const Path& path, const mlp::Checkpoint& checkpoint,
                      const std::string& fingerprint) {
  const auto tensor = [](const std::vector<float>& values) {
    return Tensor{{std::ssize(values)}, values};
  };
  Safetensors file{{{"parameters", tensor(checkpoint.state.parameters)},
                    {"mean_gradient", tensor(checkpoint.state.mean_gradient)},
                    {"mean_square", tensor(checkpoint.state.mean_square)},
                    {"best_parameters", tensor(checkpoint.best_parameters)}},
                   {{"task", fingerprint},
                    {"steps", std::to_string(checkpoint.state.steps)},
                    {"best_loss", fmt::format("{}", checkpoint.best_loss)},
                    {"best_epoch", std::to_string(checkpoint.best_epoch)}}};
  file.set_kind(mlp_kind, mlp_version);
  write_file(path, encode_safetensors(file));
}

mlp::Checkpoint read_checkpoint(const Path& path, const mlp::TrainingTask& task) {
  return with_file_context(path, [&]() -> mlp::Checkpoint {
    const Safetensors file = decode_safetensors(read_file(path));
    file.require_kind(mlp_kind, mlp_version);
    require_task(file, fingerprint(task));
    const auto values = [&](const std::string& name) {
      const std::vector<float>& found = file.tensor(name).values;
      if (std::ssize(found) != task.network.parameter_count()) {
        throw Error(fmt::format("the tensor {} has the wrong size", name));
      }
      return found;
    };
    return {{values("parameters"), values("mean_gradient"), values("mean_square"),
             number<Index>(file, "steps")},
            values("best_parameters"),
            number<double>(file, "best_loss"),
            number<Index>(file, "best_epoch")};
  });
}

}  // namespace texelnet::io
