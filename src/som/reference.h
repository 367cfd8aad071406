#pragma once

#include "som/backend.h"

/// The same work in plain loops and double precision, to check the fast paths against.
namespace texelnet::som::reference {

/// The p-norm of the difference, over the cells of `row` that are there. `power` may be infinite.
double distance(std::span<const float> row, std::span<const float> unit, float power = euclidean);

std::vector<Match> search(const data::Rows& rows, const Matrix<float>& units,
                          float power = euclidean);

/// The most by which a found unit is further than the true one, as a share of its distance; for the
/// second unit too. Infinite if a match is missing or malformed.
double search_error(const data::Rows& rows, const Matrix<float>& units,
                    std::span<const Match> found);

/// fp32 cannot order distances that are closer than this share.
constexpr double search_tolerance = 2e-6;

/// The units after `count` steps from step `first`, with `task.start` as the units before them.
Matrix<float> train(const MapTask& task, Index first, Index count);

std::vector<Index> count_clusters(const ByClass& rows, Index cap);
Matrix<float> train(const ByClass& rows, ByClass prototypes, const PaperRule& rule);
Matrix<float> train(const ByClass& rows, ByClass prototypes, const Glvq& rule);

/// The norm of the difference as a share of the norm of `wanted` about its mean row, or as it is if
/// that is zero. Infinite for NaN.
double relative_error(const Matrix<float>& got, const Matrix<float>& wanted);

}  // namespace texelnet::som::reference
