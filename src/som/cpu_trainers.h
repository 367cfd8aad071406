#pragma once

#include "som/backend.h"

namespace texelnet::som::cpu {

/// A trainer whose units lie in the host's memory.
class HostTrainer : public Trainer {
 public:
  HostTrainer(Index steps, Matrix<float> start) : Trainer(steps), units_(std::move(start)) {}

  Matrix<float> units() override { return units_; }
  void publish(Target& target) override { target.from_host(units_); }

 protected:
  Matrix<float>& current() { return units_; }

 private:
  Matrix<float> units_;
};

std::unique_ptr<Trainer> make_map_trainer(const MapTask& task);

std::unique_ptr<LoadedClasses> load_classes(const ByClass& rows);

}  // namespace texelnet::som::cpu
