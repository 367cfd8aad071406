#pragma once

#include <cmath>

#include "data/rows.h"

namespace texelnet::data {

/// Larger values are refused: their squared distances would overflow fp32.
constexpr double max_magnitude = 1e15;

/// The cells of one column that are not missing. With none, all is zero.
struct Column {
  Index count = 0;
  double mean = 0, deviation = 0;
  float low = 0, high = 0;

  /// How far a cell can be from `centre`.
  double reach(double centre) const { return std::max(high - centre, centre - low); }

  /// Takes in the cells of `other`.
  TEXELNET_PORTABLE void merge(const Column& other) {
    if (other.count == 0) return;
    low = count == 0 ? other.low : fminf(low, other.low);
    high = count == 0 ? other.high : fmaxf(high, other.high);
    count += other.count;
    const double share = double(other.count) / double(count);
    const double apart = other.mean - mean;
    mean += share * apart;
    deviation = sqrt((1 - share) * (deviation * deviation + share * apart * apart) +
                     share * other.deviation * other.deviation);
  }
};

/// Sums are taken about the first value, so that a column far from zero keeps its deviation.
class RunningMoments {
 public:
  TEXELNET_PORTABLE void add(float value, Index times = 1) {
    if (std::isnan(value) || times == 0) return;
    if (count_ == 0) origin_ = low_ = high_ = value;
    const double offset = double(value) - origin_;
    count_ += times;
    sum_ += double(times) * offset;
    squares_ += double(times) * offset * offset;
    low_ = value < low_ ? value : low_;
    high_ = value > high_ ? value : high_;
  }

  Index count() const { return count_; }

  TEXELNET_PORTABLE Column result() const {
    if (count_ == 0) return {};
    const double mean = sum_ / double(count_);
    return {count_, origin_ + mean, sqrt(fmax(squares_ / double(count_) - mean * mean, 0.0)), low_,
            high_};
  }

 private:
  Index count_ = 0;
  double sum_ = 0, squares_ = 0;
  float origin_ = 0, low_ = 0, high_ = 0;
};

std::vector<Column> describe_columns(const Rows& rows);

/// Of consecutive descriptions of `columns` columns each.
std::vector<Column> merged(std::vector<Column> parts, Index columns);

std::vector<float> means(const std::vector<Column>& columns);

bool any_missing(const std::vector<Column>& columns, Index rows);

/// Whether every cell is missing.
bool is_empty(std::span<const float> row);

/// Scales the cells that are there to length 1. Zeros stay zeros.
void normalise(std::span<float> row);

}  // namespace texelnet::data
