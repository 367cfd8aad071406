#include "som/cpu_backend.h"

#include "som/cpu_search.h"
#include "som/cpu_trainers.h"

namespace texelnet::som {
namespace {

class CpuBackend final : public OnCpu<Backend> {
 public:
  std::vector<Match> search_own(const data::RowSet& rows, const Matrix<float>& units,
                                float power) override {
    return cpu::search(rows.own(), units, power, cpu::Search::Wanted::both_units);
  }
  std::unique_ptr<Trainer> make_trainer(const MapTask& task) override {
    return cpu::make_map_trainer(task);
  }
  std::unique_ptr<LoadedClasses> load(const ByClass& rows) override {
    return cpu::load_classes(rows);
  }
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend() { return std::make_unique<CpuBackend>(); }

}  // namespace texelnet::som
