// The moves that some thread is working on, by key. It is only advice: if two keys clash, a thread
// puts off the wrong move, which costs time but changes no value.
#pragma once

#include <array>
#include <atomic>

#include "cache/key.hpp"

namespace fewest {

class BusyMoves {
 public:
  // Marks a move as busy for as long as it lives, unless the slot is taken.
  class Mark {
   public:
    Mark(BusyMoves& busy, Key key) : slot_(busy.slot(key)), owns_slot_(slot_.load() == 0) {
      if (owns_slot_) slot_.store(key.high);
    }
    Mark(const Mark&) = delete;
    ~Mark() {
      if (owns_slot_) slot_.store(0);
    }

   private:
    std::atomic<std::uint64_t>& slot_;
    bool owns_slot_;
  };

  bool has(Key key) { return slot(key).load() == key.high; }

 private:
  std::atomic<std::uint64_t>& slot(Key key) { return slots_[key.low % slots_.size()]; }

  std::array<std::atomic<std::uint64_t>, 1 << 14> slots_{};
};

}  // namespace fewest
