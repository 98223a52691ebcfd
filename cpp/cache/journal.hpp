// What one thread has put in the cache lately, so that other machines can be told.
#pragma once

#include "cache/transposition_table.hpp"

namespace fewest {

class Journal {
 public:
  // Until then it keeps nothing.
  void restart() { open_ = true, records_.clear(); }

  void add(const Cache::Record& record) {
    if (!open_) return;
    if (records_.size() == kMostRecords) keep_costliest(records_, kMostRecords / 2);
    records_.push_back(record);
  }

  const std::vector<Cache::Record>& records() const { return records_; }

  static void keep_costliest(std::vector<Cache::Record>& records, std::size_t most) {
    if (records.size() <= most) return;
    std::ranges::nth_element(records, records.begin() + most, std::greater{},
                             &Cache::Record::effort);
    records.resize(most);
  }

 private:
  static constexpr std::size_t kMostRecords = 1 << 17;

  bool open_ = false;
  std::vector<Cache::Record> records_;
};

}  // namespace fewest
