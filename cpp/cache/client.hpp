// One thread's use of the cache: the `cache` rule.
//
// Different orders of guesses reach the same position, and a position's key covers all that its
// value depends on. So bounds that were found once hold wherever the key comes up again.
#pragma once

#include "cache/journal.hpp"
#include "prune/counters.hpp"
#include "search/shared.hpp"

namespace fewest {

class CacheClient {
 public:
  CacheClient(Shared& shared, Counters& counters) : shared_(shared), counters_(counters) {}

  // Tightens `bounds` by the record under `key`, and returns whether there is one.
  bool probe(Key key, Bounds& bounds) {
    if (!shared_.game.pruning.cache) return false;
    const std::optional<Bounds> known = shared_.cache.find(key);
    if (!known) return false;
    counters_.add(Event::cache_hit);
    bounds.tighten(*known);
    return true;
  }

  // Records bounds that took `nodes` to find. Stops the search if the cache must grow.
  void store(Key key, Bounds bounds, std::uint64_t nodes) {
    if (!shared_.game.pruning.cache) return;
    const Record record{key, bounds, Record::effort_of(nodes)};
    journal_.add(record);
    const bool took_empty_entry = shared_.cache.store(record);
    if (!took_empty_entry) return;
    ++filled_;
    if (filled_ % kBatch != 0) return;
    shared_.cache.count_filled(kBatch);
    if (shared_.cache.wants_to_grow()) shared_.stop = true;
  }

  Journal& journal() { return journal_; }

 private:
  static constexpr std::size_t kBatch = 256;  // so that threads seldom touch the shared count

  Shared& shared_;
  Counters& counters_;
  Journal journal_;
  std::size_t filled_ = 0;
};

}  // namespace fewest
