#pragma once

#include "extract/page_model.h"

/// The hidden units of a page model's last network, numbered from 0 through all its layers.
namespace texelnet::viewer {

Index count_hidden_units(const extract::PageModel& model);

/// The model whose output is that unit.
extract::PageModel hidden_unit(const extract::PageModel& model, Index unit);

/// What every unit makes of `part` of a page: one picture under the other.
Matrix<float> hidden_pictures(const extract::PageModel& model, const io::Page& page,
                              const Rect& part);

}  // namespace texelnet::viewer
