#pragma once

#include <nlohmann/json_fwd.hpp>

#include "extract/page_result.h"
#include "extract/plan.h"

namespace texelnet::extract {

/// A list of objects with `x`, `y`, `width` and `height`.
nlohmann::ordered_json to_json(std::span<const Rect> boxes);

/// The same, each with its `polygon` and `lines` too.
nlohmann::ordered_json to_json(std::span<const TextRegion> regions);

/// A list of objects with `message` and `places`.
nlohmann::ordered_json to_json(std::span<const Warning> warnings);

/// JSON or PAGE XML, by the extension of `task.regions`.
void write_regions(const Task& task, const PageResult& page);

}  // namespace texelnet::extract
