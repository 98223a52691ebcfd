// What the cache knows about one position, and how that is packed into 64-bit words.
#pragma once

#include <bit>
#include <functional>

#include "cache/key.hpp"

namespace fewest {

using Words = std::vector<std::uint64_t>;  // what has been learnt, on its way out of the process
using WordSpan = std::span<const std::uint64_t>;

struct Record {
  Key key;
  Bounds bounds;
  unsigned effort;  // the logarithm of the nodes behind it; 0 marks an empty entry

  static unsigned effort_of(std::uint64_t nodes) { return std::bit_width(nodes + 1); }
};

// Checkpoints hold these four words. From its top bit down, `details` has the gap between the
// bounds (32 bits), the effort (8), and 24 zero bits, where the cache keeps its lock.
struct PackedRecord {
  static constexpr std::size_t kWords = 4;
  static constexpr int kGapShift = 32;
  static constexpr int kEffortShift = 24;
  static constexpr std::uint64_t kNoUpper = 0xffffffff;  // also stands for any larger gap

  std::uint64_t key_low, key_high, lower, details;

  static PackedRecord pack(const Record& record) {
    // In a beam search the bounds may cross; the upper one is the fact.
    const Value lower = std::min(record.bounds.lower, record.bounds.upper);
    const auto gap = std::min<std::uint64_t>(record.bounds.upper - lower, kNoUpper);
    const std::uint64_t details = gap << kGapShift | std::uint64_t{record.effort} << kEffortShift;
    return {record.key.low, record.key.high, static_cast<std::uint64_t>(lower), details};
  }

  Record unpack() const {
    const std::uint64_t gap = details >> kGapShift;
    const Value upper = gap == kNoUpper ? kNever : static_cast<Value>(lower + gap);
    const auto effort = static_cast<unsigned>(details >> kEffortShift & 0xff);
    return {{key_low, key_high}, {static_cast<Value>(lower), upper}, effort};
  }
};

inline void append_record(const Record& record, Words& words) {
  const PackedRecord packed = PackedRecord::pack(record);
  words.insert(words.end(), {packed.key_low, packed.key_high, packed.lower, packed.details});
}

// Reads the record at the start of `words`.
inline Record read_record(WordSpan words) {
  return PackedRecord{words[0], words[1], words[2], words[3]}.unpack();
}

// Leaves the `limit` records with the most effort behind them, in no particular order.
inline void keep_costliest(std::vector<Record>& records, std::size_t limit) {
  if (records.size() <= limit) return;
  std::ranges::nth_element(records, records.begin() + limit, std::greater{}, &Record::effort);
  records.resize(limit);
}

}  // namespace fewest
