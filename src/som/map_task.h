#pragma once

#include "core/random.h"
#include "data/row_set.h"
#include "som/grid.h"

namespace texelnet::som {

constexpr float euclidean = 2;

struct MapOptions {
  Grid grid;
  Neighbourhood neighbourhood;
  Cooling radius;
  Index epochs = 10;
  /// Row by row, in a new random order each epoch. In a batch epoch, every unit becomes the mean of
  /// all rows, weighted by the neighbourhood; a unit that no row reaches keeps its vector.
  bool online = false;
  Cooling rate{0.5F, 0.01F};  ///< online only
  bool spherical = false;     ///< keeps units at length 1, for the cosine distance
  float power = euclidean;    ///< of the norm; only batch training on the CPU takes another
  std::uint64_t seed = 0;
};

/// A step is an epoch in batch training, and a row in online training.
struct MapTask {
  data::Rows rows;
  Matrix<float> start;
  MapOptions options;
  /// The set that `rows` are the own share of. It is needed for rows on a GPU or on several ranks,
  /// which only batch training takes.
  const data::RowSet* set = nullptr;
  /// How much each row counts; empty for 1. Only the CPU takes them. In online training they are at
  /// most 1, and scale the rate.
  std::span<const float> weights;

  const Ranks& ranks() const { return set != nullptr ? set->ranks() : Ranks::alone(); }
  Index all_rows() const { return set != nullptr ? set->count() : rows.rows(); }
  std::vector<data::Column> columns() const {
    return set != nullptr ? set->columns() : data::describe_columns(rows);
  }

  Index steps() const { return options.epochs * (options.online ? rows.rows() : 1); }

  Index online_row(Index step) const {
    return shuffled(step % rows.rows(), rows.rows(), random_bits(options.seed, step / rows.rows()));
  }
};

/// A square of about 5√rows units, Vesanto's rule.
Grid default_grid(Index rows);

/// Half the shorter side, as in somoclu; more for a long, thin map.
float default_radius(const Grid& grid);

/// Throws if training would not fit into memory. Call it before making the start.
void require_room(const Grid& grid, Index columns);

// Ways to start.

/// A sheet through the mean, two deviations each way along the two largest principal components.
/// The larger runs along the longer side.
Matrix<float> pca_start(const data::RowSet& rows, const Grid& grid);

/// Random rows, all different while they last. Missing cells take their column's mean.
Matrix<float> rows_start(const data::RowSet& rows, Index units, std::uint64_t seed);

/// Uniform from -0.5 to 0.5, as in somoclu.
Matrix<float> uniform_start(Index units, Index columns, std::uint64_t seed);

}  // namespace texelnet::som
