#pragma once

#include "cuda/som/vectors.h"
#include "som/backend.h"

namespace texelnet::cuda {

/// A trainer whose units lie in the device's memory.
class DeviceTrainer : public som::Trainer {
 public:
  DeviceTrainer(const Device& device, Index steps, const Matrix<float>& start)
      : Trainer(steps), device_(device), units_(device, start) {}

  Matrix<float> units() override { return units_.download(); }
  void publish(Target& target) override {
    target.from_device(units_.on_device(), device_.stream());
  }

 protected:
  const Device& device() const { return device_; }
  Vectors current() const { return units_.vectors(); }

 private:
  const Device& device_;
  VectorBuffer units_;
};

std::unique_ptr<som::Trainer> make_online_trainer(const Device& device, const som::MapTask& task);

/// Rows or prototypes on the device, class after class.
struct Classes {
  Vectors vectors;
  const int* starts;
  int count, largest;  ///< the classes, and the vectors in the largest
};

/// Owns the `starts` of such classes.
class ClassStarts {
 public:
  ClassStarts(const Device& device, const som::ByClass& host)
      : starts_(device, std::vector<int>(host.starts.begin(), host.starts.end())),
        count_(int(host.classes())) {
    for (int which = 0; which < count_; ++which)
      largest_ = std::max(largest_, int(host.count(which)));
  }

  Classes of(Vectors vectors) const { return {vectors, starts_.data(), count_, largest_}; }

 private:
  Buffer<int> starts_;
  int count_, largest_ = 0;
};

std::vector<Index> count_clusters(const Device& device, const Classes& rows, Index cap);

std::unique_ptr<som::Trainer> make_class_trainer(const Device& device, const Classes& rows,
                                                 const som::ByClass& start,
                                                 const som::PaperRule& rule);
std::unique_ptr<som::Trainer> make_class_trainer(const Device& device, const Classes& rows,
                                                 const som::ByClass& start, const som::Glvq& rule);

}  // namespace texelnet::cuda
