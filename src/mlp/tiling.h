#pragma once

#include "core/progress.h"
#include "mlp/backend.h"

namespace texelnet::mlp {

/// Runs any number of rows, as many at a time as the engine takes.
void run_rows(RowEngine& engine, MatrixView<const float> rows, MatrixView<float> outputs,
              const Progress& progress = {});

/// Runs a page of any size. Tiles overlap by the model's reach, so no seam shows.
void run_page(PageEngine& engine, const ImageModel& model, GreyView page,
              const PageOutputs& outputs, const Progress& progress = {});

}  // namespace texelnet::mlp
