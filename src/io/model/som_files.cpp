#include "io/model/som_files.h"

#include "io/model/metadata.h"

namespace texelnet::io {
namespace {

void encode_inputs(Safetensors& file, const data::Preparation& steps, const data::Inputs& inputs) {
  encode_names(file, "inputs", inputs.names);
  encode_names(file, "markers", inputs.markers);
  set_json(file, "from_zero", inputs.from_zero);
  set_json(file, "columns", steps.columns);
  set_json(file, "picture_width", steps.picture_width);
  set_json(file, "deskew", steps.deskew);
  set_json(file, "square_root", steps.square_root);
  set_json(file, "unit_length", steps.unit_length);
  if (!steps.factors.empty()) {
    file.tensors["offsets"] = tensor_of({steps.columns}, steps.offsets);
    file.tensors["factors"] = tensor_of({steps.columns}, steps.factors);
  }
  if (!steps.axes.empty()) {
    file.tensors["mean"] = tensor_of({steps.columns}, steps.mean);
    file.tensors["axes"] = tensor_of({steps.axes.rows(), steps.columns}, steps.axes.values());
  }
}

data::Preparation decode_preparation(const Safetensors& file) {
  data::Preparation steps{parsed<Index>(file, "columns"), parsed<Index>(file, "picture_width"),
                          parsed<bool>(file, "deskew"), parsed<bool>(file, "square_root")};
  steps.unit_length = parsed<bool>(file, "unit_length");
  if (steps.columns < 1 || steps.picture_width < (steps.deskew ? 1 : 0) ||
      steps.columns % std::max<Index>(steps.picture_width, 1) != 0) {
    throw Error("the metadata's sizes are damaged");
  }
  if (file.tensors.contains("factors")) {
    steps.offsets = checked(file, "offsets", {steps.columns}).values;
    steps.factors = checked(file, "factors", {steps.columns}).values;
  }
  if (file.tensors.contains("axes")) {
    steps.mean = checked(file, "mean", {steps.columns}).values;
    steps.axes = checked(file, "axes", {-1, steps.columns}).to_matrix();
  }
  return steps;
}

data::Inputs decode_inputs(const Safetensors& file, Index columns) {
  const std::vector<std::string> names = decode_names(file, "inputs", columns);
  return {names, parsed<bool>(file, "from_zero"), decode_names(file, "markers", std::ssize(names))};
}

void encode_channel_steps(Safetensors& file, const data::ChannelSteps& steps) {
  const std::span shares = steps.spillover.shares.values();
  set_json(file, "compensate", steps.compensates);
  set_json(file, "spillover_channels", steps.spillover.channels);
  set_json(file, "spillover", std::vector(shares.begin(), shares.end()));
  set_json(file, "transform", steps.transform.text());
}

data::ChannelSteps decode_channel_steps(const Safetensors& file) {
  data::ChannelSteps steps{parsed<bool>(file, "compensate"),
                           {parsed<std::vector<std::string>>(file, "spillover_channels")}};
  const auto shares = parsed<std::vector<double>>(file, "spillover");
  const Index side = std::ssize(steps.spillover.channels);
  if (std::ssize(shares) != side * side) throw Error("the metadata's \"spillover\" is damaged");
  steps.spillover.shares.reshape(side, side);
  std::ranges::copy(shares, steps.spillover.shares.values().begin());
  try {
    steps.transform = data::Transform::parse(parsed<std::string>(file, "transform"));
  } catch (const UsageError&) {
    throw Error("the metadata's \"transform\" is damaged");
  }
  return steps;
}

}  // namespace

som::Map decode_map(std::string_view bytes) {
  const Safetensors file = decode_safetensors(bytes);
  file.require_kind("som", map_format_version);
  som::Map map;
  map.preparation = decode_preparation(file);
  const Tensor& units = checked(file, "units", {-1, -1, map.preparation.prepared_columns()});
  map.grid = {int(units.shape[1]), int(units.shape[0]), parsed<bool>(file, "hexagonal"),
              parsed<bool>(file, "toroid")};
  map.units.reshape(map.grid.units(), units.shape[2]);
  std::ranges::copy(units.values, map.units.values().begin());
  map.inputs = decode_inputs(file, map.preparation.columns);
  map.labels = decode_names(file, "labels", map.grid.units());
  map.hits = parsed<std::vector<Index>>(file, "hits");
  if (std::ssize(map.hits) != map.grid.units()) throw Error("the metadata's \"hits\" is damaged");
  if (file.metadata.contains("clusters")) map.clusters = parsed<Index>(file, "clusters");
  if (map.clusters < 0) throw Error("the metadata's \"clusters\" is damaged");
  if (file.metadata.contains("label_counts")) {
    map.label_counts = parsed<decltype(map.label_counts)>(file, "label_counts");
    if (std::ssize(map.label_counts) != map.grid.units())
      throw Error("the metadata's \"label_counts\" is damaged");
  }
  if (file.text("format_version") == "1") return map;
  map.inputs.channels = decode_channel_steps(file);
  if (parsed<bool>(file, "average_linkage")) map.linkage = som::Linkage::average;
  return map;
}

som::Classifier decode_classifier(std::string_view bytes) {
  const Safetensors file = decode_safetensors(bytes);
  file.require_kind("kohonen", classifier_format_version);
  som::Classifier model;
  model.preparation = decode_preparation(file);
  som::ByClass& prototypes = model.prototypes;
  prototypes.vectors =
      checked(file, "prototypes", {-1, model.preparation.prepared_columns()}).to_matrix();
  for (const Index count : parsed<std::vector<Index>>(file, "counts")) {
    if (count < 1 || count > prototypes.vectors.rows()) throw Error("the counts are damaged");
    prototypes.starts.push_back(prototypes.starts.back() + count);
  }
  model.inputs = decode_inputs(file, model.preparation.columns);
  model.classes = decode_names(file, "classes", prototypes.classes());
  if (prototypes.starts.back() != prototypes.vectors.rows() || model.classes.empty()) {
    throw Error("the counts and classes do not fit the prototypes");
  }
  return model;
}

som::Map read_map(const Path& path) {
  return with_file_context(path, [&] { return decode_map(read_file(path)); });
}

void write_map(const Path& path, const som::Map& map) { write_file(path, encode_map(map)); }

std::string encode_map(const som::Map& map) {
  Safetensors file;
  // A map that needs nothing of version 2 is still written so that older programs can read it.
  const bool is_plain =
      map.inputs.channels == data::ChannelSteps() && map.linkage == som::Linkage::ward;
  file.set_kind("som", is_plain ? 1 : map_format_version);
  if (!is_plain) {
    encode_channel_steps(file, map.inputs.channels);
    set_json(file, "average_linkage", map.linkage == som::Linkage::average);
  }
  encode_inputs(file, map.preparation, map.inputs);
  file.tensors["units"] =
      tensor_of({map.grid.height, map.grid.width, map.units.columns()}, map.units.values());
  set_json(file, "hexagonal", map.grid.hexagonal);
  set_json(file, "toroid", map.grid.toroid);
  set_json(file, "hits", map.hits);
  encode_names(file, "labels", map.labels);
  if (!map.label_counts.empty()) set_json(file, "label_counts", map.label_counts);
  if (map.clusters > 0) set_json(file, "clusters", map.clusters);
  return encode_safetensors(file);
}

som::Classifier read_classifier(const Path& path) {
  return with_file_context(path, [&] { return decode_classifier(read_file(path)); });
}

void write_classifier(const Path& path, const som::Classifier& classifier) {
  write_file(path, encode_classifier(classifier));
}

std::string encode_classifier(const som::Classifier& classifier) {
  Safetensors file;
  file.set_kind("kohonen", classifier_format_version);
  encode_inputs(file, classifier.preparation, classifier.inputs);
  const Matrix<float>& vectors = classifier.prototypes.vectors;
  file.tensors["prototypes"] = tensor_of({vectors.rows(), vectors.columns()}, vectors.values());
  set_json(file, "counts", classifier.prototypes.counts());
  encode_names(file, "classes", classifier.classes);
  return encode_safetensors(file);
}

}  // namespace texelnet::io
