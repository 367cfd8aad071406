#include "core/account.h"

#include <fmt/core.h>

#include "core/error.h"

namespace texelnet {

void Account::leave_out(const std::string& reason, Index count) {
  if (count > 0) left_out[reason] += count;
}

void Account::withdraw(const std::string& reason, Index count) {
  used -= count;
  leave_out(reason, count);
}

void Account::require_balanced() const { require_used(used); }

void Account::require_used(Index count) const {
  Index known = count;
  for (const auto& [reason, number] : left_out) known += number;
  if (known != read || count != used) {
    throw Error(fmt::format("{} were read, but {} are accounted for; this is a fault in texelnet",
                            read, known));
  }
}

Account& Account::operator+=(const Account& other) {
  read += other.read;
  used += other.used;
  for (const auto& [reason, count] : other.left_out) leave_out(reason, count);
  return *this;
}

}  // namespace texelnet
