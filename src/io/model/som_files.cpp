#include "io/model/som_files.h"

#include "io/model/metadata.h"

namespace texelnet::io {
namespace {

void encode_inputs(Safetensors& file, const data::Preparation& steps, const data::Inputs& inputs) {
  encode_names(file, "inputs", inputs.names);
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
  return {decode_names(file, "inputs", columns), parsed<bool>(file, "from_zero")};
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
  file.set_kind("som", map_format_version);
  encode_inputs(file, map.preparation, map.inputs);
  file.tensors["units"] =
      tensor_of({map.grid.height, map.grid.width, map.units.columns()}, map.units.values());
  set_json(file, "hexagonal", map.grid.hexagonal);
  set_json(file, "toroid", map.grid.toroid);
  set_json(file, "hits", map.hits);
  encode_names(file, "labels", map.labels);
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
