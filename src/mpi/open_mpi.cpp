// Each exchange opens with a roll call, which a rank that has failed answers too. So no rank waits
// for data that will never come.

#include <mpi.h>

#include <algorithm>
#include <array>
#include <climits>
#include <thread>

#include "core/processor.h"
#include "core/progress.h"
#include "mpi/world.h"

namespace texelnet::mpi {
namespace {

/// Seconds that a failed rank waits for the others, which may be deep in their own work.
constexpr double patience = 5;

/// What a rank is about to do. A sum adds its length.
enum Intent : std::int64_t { ending, gathering_to_all, gathering_to_first, doubles, integers };

class OpenMpi final : public World {
 public:
  OpenMpi() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &share_.number);
    MPI_Comm_size(MPI_COMM_WORLD, &share_.count);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    int neighbours = 1;
    MPI_Comm_rank(machine, &local_rank_);
    MPI_Comm_size(machine, &neighbours);
    MPI_Comm_free(&machine);
    if (std::getenv("OMP_NUM_THREADS") == nullptr) {
      set_cpu_threads(
          std::clamp(int(std::thread::hardware_concurrency()) / neighbours, 1, cpu_threads()));
    }
  }

  Share share() const override { return share_; }
  int local_rank() const override { return local_rank_; }

  void sum(std::span<double> values) const override { sum(values, doubles, MPI_DOUBLE); }
  void sum(std::span<std::int64_t> values) const override { sum(values, integers, MPI_INT64_T); }

  std::vector<std::string> gather(std::string own, To to) const override {
    meet(to == To::all ? gathering_to_all : gathering_to_first);
    return exchange(own, to);
  }

  std::optional<Failure> end(std::optional<Failure> own) override {
    if (!someone_failed_ && !roll_call(ending, own.has_value()) && own) return named(*own, rank());
    if (!someone_failed_) {
      MPI_Finalize();
      return {};
    }
    const std::vector<std::string> reports =
        exchange(own ? char(own->status) + own->message : "", To::first);
    MPI_Finalize();
    const auto report = std::ranges::find_if_not(reports, &std::string::empty);
    if (rank() > 0) return {};
    if (report == reports.end()) return Failure{1, std::string(ranks_disagree_message)};
    const Failure failure{report->front(), report->substr(1)};
    return report == reports.begin() ? failure : named(failure, int(report - reports.begin()));
  }

 private:
  static Failure named(Failure failure, int rank) {
    failure.message = "rank " + std::to_string(rank) + ": " + failure.message;
    return failure;
  }

  /// Returns false if this rank has failed, and the others do not come. Waiting ranks sleep, after
  /// a moment, where MPI would spin.
  bool roll_call(std::int64_t intent, bool failed) const {
    answers_ = {intent, -intent, failed ? 1 : 0};
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, answers_.data(), 3, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD,
                   &request);
    const Stopwatch watch;
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) {
      if (failed && watch.seconds() > patience) return false;
      if (watch.seconds() > 0.002) std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
    someone_failed_ = answers_[2] > 0 || answers_[0] != -answers_[1];
    return true;
  }

  void meet(std::int64_t intent) const {
    if (!someone_failed_) roll_call(intent, false);
    if (someone_failed_) throw RankFailed();
  }

  template <class T>
  void sum(std::span<T> values, Intent kind, MPI_Datatype type) const {
    meet(kind + 8 * std::ssize(values));
    constexpr std::size_t piece = 1 << 28;  // MPI counts in int.
    for (std::size_t first = 0; first < values.size(); first += piece) {
      MPI_Allreduce(MPI_IN_PLACE, &values[first], int(std::min(piece, values.size() - first)), type,
                    MPI_SUM, MPI_COMM_WORLD);
    }
  }

  /// Point to point, in pieces, so that no size is too large for MPI's counts.
  std::vector<std::string> exchange(const std::string& own, To to) const {
    std::vector<std::uint64_t> sizes(count());
    const std::uint64_t size = own.size();
    MPI_Allgather(&size, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);
    const int receivers = to == To::all ? count() : 1;
    std::vector<std::string> parts(rank() < receivers ? count() : 0);
    std::vector<MPI_Request> requests;
    const auto post = [&](auto call, auto& bytes, int other) {
      for (std::size_t first = 0; first < bytes.size(); first += INT_MAX) {
        call(&bytes[first], int(std::min<std::size_t>(INT_MAX, bytes.size() - first)), MPI_BYTE,
             other, 0, MPI_COMM_WORLD, &requests.emplace_back());
      }
    };
    for (int other = 0; other < std::ssize(parts); ++other) {
      parts[other].resize(sizes[other]);
      post(MPI_Irecv, parts[other], other);
    }
    for (int other = 0; other < receivers; ++other) post(MPI_Isend, own, other);
    MPI_Waitall(int(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    return parts;
  }

  Share share_;
  int local_rank_ = 0;
  mutable std::array<std::int64_t, 3> answers_{};  ///< MPI may write here until the process ends
  mutable bool someone_failed_ = false;
};

}  // namespace

std::unique_ptr<World> start_open_mpi() { return std::make_unique<OpenMpi>(); }

}  // namespace texelnet::mpi
