// Bounds by position, shared by all threads. It may forget, but never lies: keys have 128 bits, and
// a version number on each entry lets a reader notice a writer and treat the entry as absent.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <optional>
#include <vector>

#include "table/pages.hpp"
#include "search/types.hpp"

namespace fewest {

class Cache {
 public:
  struct Record {
    Key key;
    Bounds bounds;
    unsigned effort;  // the logarithm of the work behind it; the cheaper record is forgotten first
  };

  explicit Cache(std::size_t most_bytes)
      : most_buckets_(std::max<std::size_t>(most_bytes / sizeof(Bucket), 1)),
        buckets_(size_after(0)) {}

  void prefetch(Key key) const { __builtin_prefetch(&bucket(key)); }

  std::optional<Bounds> find(Key key) const {
    for (const Entry& entry : bucket(key).entries)
      if (entry.high.load(std::memory_order_relaxed) == key.high)
        if (const auto record = entry.read(); record && record->key == key) return record->bounds;
    return std::nullopt;
  }

  // Returns whether the record took an empty place.
  bool store(Record record) {
    Entry* victim = nullptr;
    unsigned cheapest = ~0u;
    for (Entry& entry : bucket(record.key).entries) {
      const auto old = entry.read();
      if (!old) return false;
      if (old->key == record.key) {
        record.bounds.tighten(old->bounds);
        record.effort = std::max(record.effort, old->effort);
        entry.write(record);
        return false;
      }
      if (old->effort < cheapest) cheapest = old->effort, victim = &entry;
    }
    victim->write(record);
    return cheapest == 0;
  }

  // Counts records that took empty places, and says whether it is time to grow.
  bool crowded_by(std::size_t fresh) {
    return used_.fetch_add(fresh) + fresh > buckets_.size() && can_grow();
  }

  // No search may be running. Small problems never touch more memory than they need.
  void grow_if_crowded() {
    if (crowded_by(0)) grow();
  }

  // The costliest records, `most` at most, as four words each: the key, the lower bound, and the
  // gap to the upper with the effort. Checkpoints hold these words. No search may be running.
  Words dump(std::size_t most) const {
    std::array<std::size_t, 256> by_effort{};
    visit(buckets_, [&](const Record& record) { ++by_effort[record.effort]; });
    unsigned least = 255;
    for (std::size_t kept = 0; least > 0 && (kept += by_effort[least]) <= most;) --least;
    Words words;
    visit(buckets_, [&](const Record& record) {
      if (record.effort > least) write(record, words);
    });
    return words;
  }

  static void write(const Record& record, Words& words) {
    const auto lower = static_cast<std::uint64_t>(Entry::least_of(record));
    words.insert(words.end(), {record.key.low, record.key.high, lower, Entry::packed(record)});
  }

  void load(std::span<const std::uint64_t> words) {
    // Grow first: the records come in the order of their places, and would crowd a small cache.
    while (can_grow() && used_ + words.size() / 4 > buckets_.size()) grow();
    for (; words.size() >= 4; words = words.subspan(4))
      used_ += store(Entry::unpacked({words[0], words[1]}, static_cast<Value>(words[2]), words[3]));
  }

  static unsigned effort_of(std::uint64_t work) { return std::bit_width(work + 1); }

 private:
  // 32 bytes. `state` packs the gap between the bounds (32 bits), the effort (8) and the version.
  struct Entry {
    static constexpr std::uint64_t kVersionMask = (1 << 24) - 1, kNoUpper = 0xffffffff;
    std::atomic<std::uint64_t> low, high, lower, state;

    std::optional<Record> read() const {
      constexpr auto acquire = std::memory_order_acquire;
      const std::uint64_t before = state.load(acquire);
      const Key key{low.load(acquire), high.load(acquire)};
      const auto least = static_cast<Value>(lower.load(acquire));
      if (before & 1 || state.load(acquire) != before) return std::nullopt;
      return unpacked(key, least, before);
    }

    static Record unpacked(Key key, Value least, std::uint64_t state) {
      const std::uint64_t gap = state >> 32;
      const Value most = gap == kNoUpper ? kNever : least + static_cast<Value>(gap);
      return {key, {least, most}, static_cast<unsigned>(state >> 24 & 0xff)};
    }

    // In a narrow search the bounds may cross; the upper one is the fact.
    static Value least_of(const Record& record) {
      return std::min(record.bounds.lower, record.bounds.upper);
    }

    static std::uint64_t packed(const Record& record) {
      const Value gap = std::max<Value>(record.bounds.upper - record.bounds.lower, 0);
      return std::min<std::uint64_t>(gap, kNoUpper) << 32 | std::uint64_t{record.effort} << 24;
    }

    void write(const Record& record) {
      constexpr auto release = std::memory_order_release;
      std::uint64_t before = state.load(std::memory_order_relaxed);
      if (before & 1 || !state.compare_exchange_strong(before, before + 1)) return;
      low.store(record.key.low, release);
      high.store(record.key.high, release);
      lower.store(static_cast<std::uint64_t>(least_of(record)), release);
      state.store(packed(record) | ((before + 2) & kVersionMask), release);
    }
  };
  struct Bucket {
    Entry entries[2];
  };

  static constexpr std::size_t kGrowth = 4, kFewestBuckets = 4096;

  // The sizes end on four fifths of the cap: while it grows, the cache holds two of them at once.
  std::size_t final_size() const { return std::max<std::size_t>(most_buckets_ * 4 / 5, 1); }
  bool can_grow() const { return buckets_.size() < final_size(); }
  std::size_t size_after(std::size_t current) const {
    std::size_t size = final_size();
    while (size / kGrowth > std::max(current, kFewestBuckets)) size /= kGrowth;
    return size;
  }

  void grow() {
    const Pages<Bucket> old = std::exchange(buckets_, Pages<Bucket>(size_after(buckets_.size())));
    visit(old, [&](const Record& record) { store(record); });
  }

  Bucket& bucket(Key key) const {
    return buckets_[static_cast<std::size_t>(__uint128_t{key.low} * buckets_.size() >> 64)];
  }

  template <class Visit>
  static void visit(const Pages<Bucket>& buckets, Visit visit_record) {
    for (std::size_t i = 0; i < buckets.size(); ++i)
      for (const Entry& entry : buckets[i].entries)
        if (const auto record = entry.read(); record && record->effort) visit_record(*record);
  }

  std::size_t most_buckets_;
  Pages<Bucket> buckets_;
  alignas(64) std::atomic<std::size_t> used_ = 0;
};

}  // namespace fewest
