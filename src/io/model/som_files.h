#pragma once

#include "io/file/files.h"
#include "som/classifier.h"
#include "som/map.h"

/// The model files of maps and Kohonen classifiers; docs/files.md describes them.
namespace texelnet::io {

constexpr int map_format_version = 2, classifier_format_version = 1;

som::Map decode_map(std::string_view bytes);
std::string encode_map(const som::Map& map);
som::Map read_map(const Path& path);
void write_map(const Path& path, const som::Map& map);

som::Classifier decode_classifier(std::string_view bytes);
std::string encode_classifier(const som::Classifier& classifier);
som::Classifier read_classifier(const Path& path);
void write_classifier(const Path& path, const som::Classifier& classifier);

}  // namespace texelnet::io
