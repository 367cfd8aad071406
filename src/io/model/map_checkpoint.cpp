#include "io/model/map_checkpoint.h"

#include <zlib.h>

#include "io/model/metadata.h"

namespace texelnet::io {
namespace {

constexpr std::string_view map_kind = "som-checkpoint";
constexpr int map_version = 1;

uLong crc_of(std::span<const float> values) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(values.data()), values.size_bytes());
}

std::string describe(const som::Cooling& cooling) {
  return fmt::format("{} to {}{}", cooling.first, cooling.last,
                     cooling.exponential ? " exponential" : "");
}

}  // namespace

std::string fingerprint(const som::MapTask& task) {
  std::vector<float> statistics;
  for (const data::Column& column : task.columns()) {
    statistics.insert(statistics.end(),
                      {float(column.count), float(column.deviation), column.low, column.high});
  }
  const som::MapOptions& options = task.options;
  const som::Neighbourhood& around = options.neighbourhood;
  return fmt::format(
      "{}x{}{}{}, {} rows with CRC {:08x}, {} epochs, {}{}, radius {}{}{}", options.grid.width,
      options.grid.height, options.grid.hexagonal ? " hexagonal" : "",
      options.grid.toroid ? " toroid" : "", task.all_rows(), crc_of(statistics), options.epochs,
      around.bubble ? "bubble" : fmt::format("sigma {}", around.sigma),
      around.cut_off ? "" : " uncut", describe(options.radius), options.spherical ? ", cosine" : "",
      options.online ? fmt::format(", rate {}, seed {}", describe(options.rate), options.seed)
                     : "");
}

void write_checkpoint(const Path& path, const MapCheckpoint& checkpoint,
                      const std::string& fingerprint) {
  const Matrix<float>& units = checkpoint.units;
  Safetensors file{{{"units", tensor_of({units.rows(), units.columns()}, units.values())}},
                   {{"task", fingerprint}}};
  set_json(file, "steps", checkpoint.steps);
  file.set_kind(map_kind, map_version);
  write_file(path, encode_safetensors(file));
}

MapCheckpoint read_checkpoint(const Path& path, const som::MapTask& task) {
  return with_file_context(path, [&]() -> MapCheckpoint {
    const Safetensors file = decode_safetensors(read_file(path));
    file.require_kind(map_kind, map_version);
    require_task(file, fingerprint(task));
    const auto steps = parsed<Index>(file, "steps");
    if (steps < 0 || steps > task.steps()) throw Error("the metadata's \"steps\" is damaged");
    return {checked(file, "units", {task.start.rows(), task.start.columns()}).to_matrix(), steps};
  });
}

}  // namespace texelnet::io
