// The cache, or transposition table: bounds by position, shared by all threads without a lock. It
// may forget, but never lies: keys have 128 bits, and a reader treats an entry that is being
// written as absent.
//
// Different orders of guesses reach the same position, and a position's key covers all that its
// value depends on. So bounds that were found once hold wherever the key comes up again.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <optional>

#include "shell/pages.hpp"
#include "shell/types.hpp"

namespace fewest {

using Words = std::vector<std::uint64_t>;  // what has been learnt, on its way out of the process
using WordSpan = std::span<const std::uint64_t>;

// What the cache knows about one position.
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

class Cache {
 public:
  explicit Cache(std::size_t max_bytes)
      : max_buckets_(std::max<std::size_t>(max_bytes / sizeof(Bucket), 1)),
        buckets_(size_after(0)) {}

  void prefetch(Key key) const { __builtin_prefetch(&bucket(key)); }

  std::optional<Bounds> find(Key key) const {
    const std::optional<Record> record = find_record(key);
    return record ? std::optional(record->bounds) : std::nullopt;
  }

  std::optional<Record> find_record(Key key) const {
    for (const Entry& entry : bucket(key).entries) {
      if (entry.key_high.load(std::memory_order_relaxed) != key.high) continue;
      const std::optional<Record> record = entry.read();
      if (record && record->key == key) return record;
    }
    return std::nullopt;
  }

  // Merges the record with the one under its key, or else replaces the bucket's cheaper record.
  // Returns whether it took an empty entry.
  bool store(Record record) {
    Bucket& home = bucket(record.key);
    Entry* victim = &home.entries[0];
    unsigned victim_effort = ~0u;
    for (Entry& entry : home.entries) {
      const std::optional<Record> old = entry.read();
      if (!old) return false;
      if (old->key == record.key) {
        record.bounds.tighten(old->bounds);
        record.effort = std::max(record.effort, old->effort);
        entry.write(record);
        return false;
      }
      if (old->effort < victim_effort) {
        victim = &entry;
        victim_effort = old->effort;
      }
    }
    victim->write(record);
    return victim_effort == 0;
  }

  // Callers of `store` report, in batches, the empty entries that they took.
  void count_filled(std::size_t entries) { filled_ += entries; }

  // Whether half of the entries are taken, and there is memory for more.
  bool wants_to_grow() const { return filled_ > buckets_.size() && can_grow(); }

  // It starts small, so that small problems touch little memory. No search may be running.
  void grow() {
    const Pages<Bucket> old = std::exchange(buckets_, Pages<Bucket>(size_after(buckets_.size())));
    for_each_record(old, [&](const Record& record) { store(record); });
  }

  // The records with the most effort behind them, `limit` at most. No search may be running.
  Words dump(std::size_t limit) const {
    const unsigned dropped_effort = highest_effort_dropped(limit);
    Words words;
    for_each_record(buckets_, [&](const Record& record) {
      if (record.effort > dropped_effort) append_record(record, words);
    });
    return words;
  }

  // Takes in what `dump` gave. No search may be running.
  void load(WordSpan words) {
    const std::size_t records = words.size() / PackedRecord::kWords;
    // Grow first: the records come in the order of their buckets, and would crowd a small cache.
    while (can_grow() && filled_ + records > buckets_.size()) grow();
    for (std::size_t i = 0; i < records; ++i) {
      const bool took_empty_entry = store(read_record(words.subspan(i * PackedRecord::kWords)));
      if (took_empty_entry) ++filled_;
    }
  }

 private:
  // A packed record under a sequence lock. The free bits of `details` hold a version number, which
  // is odd while a thread writes.
  struct Entry {
    static constexpr std::uint64_t kVersionMask = (1 << PackedRecord::kEffortShift) - 1;

    std::atomic<std::uint64_t> key_low, key_high, lower, details;

    static bool being_written(std::uint64_t details) { return details & 1; }

    // Gives nothing if a thread wrote meanwhile.
    std::optional<Record> read() const {
      constexpr auto acquire = std::memory_order_acquire;
      const std::uint64_t before = details.load(acquire);
      const PackedRecord packed{key_low.load(acquire), key_high.load(acquire), lower.load(acquire),
                                before};
      if (being_written(before) || details.load(acquire) != before) return std::nullopt;
      return packed.unpack();
    }

    // Does nothing if another thread is writing.
    void write(const Record& record) {
      constexpr auto release = std::memory_order_release;
      std::uint64_t before = details.load(std::memory_order_relaxed);
      if (being_written(before) || !details.compare_exchange_strong(before, before + 1)) return;
      const PackedRecord packed = PackedRecord::pack(record);
      key_low.store(packed.key_low, release);
      key_high.store(packed.key_high, release);
      lower.store(packed.lower, release);
      const std::uint64_t next_version = (before + 2) & kVersionMask;
      details.store(packed.details | next_version, release);
    }
  };

  struct Bucket {  // one line of the processor's cache
    Entry entries[2];
  };

  static constexpr std::size_t kGrowth = 4;
  static constexpr std::size_t kMinBuckets = 16384;

  // Growing needs the old buckets and the new at once, so the last size is four fifths of the cap.
  std::size_t final_size() const { return std::max<std::size_t>(max_buckets_ * 4 / 5, 1); }
  bool can_grow() const { return buckets_.size() < final_size(); }
  // The next size up in the series that leads to the last one by factors of kGrowth.
  std::size_t size_after(std::size_t current) const {
    std::size_t size = final_size();
    while (size / kGrowth > std::max(current, kMinBuckets)) size /= kGrowth;
    return size;
  }

  // Scales the key's low word to the number of buckets, which need not be a power of two.
  Bucket& bucket(Key key) const {
    return buckets_[static_cast<std::size_t>(__uint128_t{key.low} * buckets_.size() >> 64)];
  }

  // The least effort such that at most `limit` records have more.
  unsigned highest_effort_dropped(std::size_t limit) const {
    std::array<std::size_t, 256> by_effort{};
    for_each_record(buckets_, [&](const Record& record) { ++by_effort[record.effort]; });
    std::size_t kept = 0;
    for (unsigned effort = by_effort.size() - 1; effort > 0; --effort) {
      kept += by_effort[effort];
      if (kept > limit) return effort;
    }
    return 0;
  }

  template <class Visit>
  static void for_each_record(const Pages<Bucket>& buckets, Visit visit) {
    for (std::size_t i = 0; i < buckets.size(); ++i) {
      for (const Entry& entry : buckets[i].entries) {
        const std::optional<Record> record = entry.read();
        if (record && record->effort > 0) visit(*record);
      }
    }
  }

  std::size_t max_buckets_;
  Pages<Bucket> buckets_;
  alignas(64) std::atomic<std::size_t> filled_ = 0;
};

}  // namespace fewest
