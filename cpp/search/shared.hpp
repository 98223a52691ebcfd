// What the threads of one search have in common.
#pragma once

#include <array>
#include <atomic>

#include "cache/transposition_table.hpp"
#include "table/game.hpp"
#include "prune/nogood_pool.hpp"
#include "table/scan.hpp"

namespace fewest {

// Thrown through a search that must end now. Nothing unfinished is stored on the way out.
struct Stopped {};

// The guesses that some thread is working on. It is only advice: a clash costs time, not truth.
class Busy {
 public:
  class Mark {
   public:
    Mark(Busy& busy, Key key) : slot_(busy.slot(key)), mine_(!slot_.load()) {
      if (mine_) slot_.store(key.high);
    }
    Mark(const Mark&) = delete;
    ~Mark() {
      if (mine_) slot_.store(0);
    }

   private:
    std::atomic<std::uint64_t>& slot_;
    bool mine_;
  };

  bool has(Key key) { return slot(key).load() == key.high; }

 private:
  std::atomic<std::uint64_t>& slot(Key key) { return slots_[key.low % slots_.size()]; }
  std::array<std::atomic<std::uint64_t>, 1 << 14> slots_{};
};

struct Shared {
  Shared(Game rules, const Scanners& vector_kernels, std::size_t cache_bytes)
      : game(std::move(rules)), scanners(vector_kernels), cache(cache_bytes), knots(game.secrets) {}

  const Game game;
  const Scanners& scanners;
  Cache cache;
  KnotPool knots;
  Busy busy;
  alignas(64) std::atomic<bool> stop = false;
  alignas(64) std::atomic<std::size_t> tried_at_root = 0, moves_at_root = 0;  // to show progress

  template <class Cell>
  Scanner<Cell> scanner() const {
    if constexpr (sizeof(Cell) == 1) return scanners.narrow;
    else return scanners.wide;
  }

  void check() const {
    if (stop.load(std::memory_order_relaxed)) throw Stopped{};
  }
};

}  // namespace fewest
