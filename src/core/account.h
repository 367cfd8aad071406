#pragma once

#include <map>
#include <string>

#include "core/portable.h"

namespace texelnet {

/// Where the pages, rows or points of an input went, so that none can vanish unnoticed.
struct Account {
  Index read = 0;
  Index used = 0;
  std::map<std::string, Index> left_out;  ///< by reason

  void leave_out(const std::string& reason, Index count = 1);

  /// For some that were counted as used until now.
  void withdraw(const std::string& reason, Index count);

  /// Throws unless all that were read are used or left out for a reason.
  void require_balanced() const;

  /// The same, and that `count` are used.
  void require_used(Index count) const;

  Account& operator+=(const Account& other);
};

/// nlohmann's library finds this for the key "account".
template <class Json>
void to_json(Json& json, const Account& account) {
  json = {{"read", account.read}, {"used", account.used}, {"left_out", account.left_out}};
}

}  // namespace texelnet
