#pragma once

#include "data/standardisation.h"
#include "mlp/trainer.h"

namespace texelnet::mlp {

/// Owns examples. The last `held_out` of them are for validation.
struct Dataset {
  Matrix<float> inputs, targets;
  Index held_out = 0;
  MatrixView<const float> gpu_inputs;  ///< the inputs may lie here instead

  Examples training() const { return rows(0, targets.rows() - held_out); }
  Examples validation() const { return rows(targets.rows() - held_out, held_out); }

 private:
  Examples rows(Index first, Index count) const {
    return {(gpu_inputs.empty() ? inputs.view() : gpu_inputs).row_range(first, count),
            targets.view().row_range(first, count)};
  }
};

/// Row i of `split_dataset` is this one of its inputs.
std::vector<Index> split_order(Index rows, std::uint64_t seed);

/// Shuffles the rows, and holds out `share` of them, rounded down.
Dataset split_dataset(Matrix<float> inputs, Matrix<float> targets, double share,
                      std::uint64_t seed);

/// Moves scalings into the first and the last layer, so that the network takes and gives plain
/// values. `outputs` may be empty, and must be unless the last activation is the identity.
Network absorb_scaling(const Network& network, const data::Standardisation& inputs,
                       const data::Standardisation& outputs);

}  // namespace texelnet::mlp
