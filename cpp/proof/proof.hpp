// The part of a proof that has been written so far, in the format of docs/internals/proofs.md. All
// threads share it, and it outlives searches that are stopped and begun again.
#pragma once

#include <array>
#include <iomanip>
#include <mutex>
#include <sstream>
#include <string>
#include <utility>

#include "prune/stabilizer_tree.hpp"
#include "shell/types.hpp"

namespace fewest {

// A map that threads share. Unlike the cache, it forgets nothing.
template <class Entry>
class KeyMap {
 public:
  // A key that is absent has the default entry.
  Entry find(Key key) const {
    Shard& shard = shard_of(key);
    const std::lock_guard lock(shard.mutex);
    return shard.find_slot(key).second;
  }

  // The key must not be zero.
  void update(Key key, auto change) {
    Shard& shard = shard_of(key);
    const std::lock_guard lock(shard.mutex);
    if (2 * shard.taken >= shard.slots.size()) shard.grow();
    Slot& slot = shard.find_slot(key);
    shard.taken += std::exchange(slot.first, key) != key;
    change(slot.second);
  }

 private:
  using Slot = std::pair<Key, Entry>;

  struct alignas(64) Shard {
    std::mutex mutex;
    std::vector<Slot> slots = std::vector<Slot>(4);
    std::size_t taken = 0;

    Slot& find_slot(Key key) {
      for (std::size_t place = key.low;; ++place) {
        Slot& slot = slots[place & (slots.size() - 1)];
        if (slot.first == key || slot.first == Key{}) return slot;
      }
    }

    void grow() {
      for (Slot& slot : std::exchange(slots, std::vector<Slot>(2 * slots.size())))
        if (slot.first != Key{}) find_slot(slot.first) = std::move(slot);
    }
  };

  Shard& shard_of(Key key) const { return shards_[key.high % shards_.size()]; }

  mutable std::array<Shard, 256> shards_;
};

class Proof {
 public:
  struct Claim {
    Value lower = 0;
    Index number = kNone;
  };

  // A claim about some set, and the symmetries that take that set to the image that names them all.
  struct Image {
    Value lower = 0;
    Product steps;
  };

  // What a claim says. `after` is the last guess where that decides which guesses are legal.
  struct Statement {
    Key key;
    std::vector<Index> secrets;
    int guesses_left;
    Value lower;
    Index after = kNone;
  };

  // What refutes many of a claim's guesses at once.
  struct Grounds {
    std::vector<Index> symmetries, cites;
    double bit_price = 0;
    bool looks_ahead = false;
  };

  // `guess_numbers` gives the file's number for each guess. Values are in units of 1 / scale, and
  // costs in units of 1 / cost_scale.
  Proof(std::vector<Index> guess_numbers, std::string scale, double cost_scale,
        std::size_t symmetries)
      : guess_numbers_(std::move(guess_numbers)), scale_(std::move(scale)), cost_scale_(cost_scale),
        symmetries_(symmetries) {}

  // The latest claim on a position.
  Claim find(Key key) const { return claims_.find(key); }
  Image find_image(Key image_key) const { return images_.find(image_key); }

  Index number_of(Index guess) const { return guess_numbers_[guess]; }

  // Writes a subgroup's generators, if that is still to do. They are numbered from the result on.
  Index declare(const Lineage& lineage) {
    if (!lineage.parent) return 0;  // the proof begins with the game's own
    if (const Index known = subgroups_.find(lineage.key)) return known;
    const Index above = declare(*lineage.parent);
    const std::lock_guard lock(mutex_);
    if (const Index known = subgroups_.find(lineage.key)) return known;
    const auto first = static_cast<Index>(symmetries_);
    for (const Recipe& recipe : lineage.recipes)
      text_ += '{' + format_list("apply", recipe.apply, above).substr(1) +
               format_list("undo", recipe.undo, above) + "}\n";
    symmetries_ += lineage.recipes.size();
    subgroups_.update(lineage.key, [&](Index& entry) { entry = first; });
    return first;
  }

  // Every guess has been refuted, but for those that the grounds deal with.
  void add_claim(Statement statement, const Grounds& grounds) {
    std::string text;
    if (grounds.bit_price > 0) {
      std::ostringstream number;
      number.imbue(std::locale::classic());
      number << std::setprecision(17) << grounds.bit_price / cost_scale_;
      text += ",\"bit\":" + number.str();
    }
    if (grounds.looks_ahead) text += ",\"ahead\":true";
    if (!grounds.symmetries.empty()) text += format_list("symmetries", grounds.symmetries);
    if (!grounds.cites.empty()) text += format_list("cites", grounds.cites);
    add(std::move(statement), text);
  }

  // The statement follows from the image's claim. `steps` take its secrets to the same image.
  void add_mirrored(Statement statement, Indices steps, const Image& image) {
    add(std::move(statement), format_list("apply", steps) + format_list("undo", image.steps));
  }

  // After the claim itself.
  void note_image(Key image_key, Image image) {
    images_.update(image_key, [&](Image& entry) {
      if (image.lower > entry.lower) entry = std::move(image);
    });
  }

  // The text since the last call. It may be called while the proof is being written.
  std::string take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(text_, {});
  }

 private:
  // With a comma before it.
  static std::string format_list(const std::string& name, Indices numbers, Index offset = 0) {
    std::string text = ",\"" + name + "\":[";
    for (const Index number : numbers) {
      if (text.back() != '[') text += ',';
      text += std::to_string(number + offset);
    }
    return text + ']';
  }

  // A JSON number, or a string.
  std::string format_value(Value value) const {
    if (value >= kNever) return "\"infinite\"";
    const std::string numerator = std::to_string(value);
    return scale_ == "1" ? numerator : '"' + numerator + '/' + scale_ + '"';
  }

  // Unless another thread has claimed as much meanwhile.
  void add(Statement statement, const std::string& grounds) {
    std::ranges::sort(statement.secrets);
    std::string line = format_list("candidates", statement.secrets);
    line[0] = '{';
    if (statement.after != kNone)
      line += ",\"after\":" + std::to_string(number_of(statement.after));
    if (std::cmp_less(statement.guesses_left, statement.secrets.size()))
      line += ",\"left\":" + std::to_string(statement.guesses_left);
    line += ",\"lower\":" + format_value(statement.lower) + grounds + "}\n";
    const std::lock_guard lock(mutex_);
    claims_.update(statement.key, [&](Claim& entry) {
      if (entry.lower >= statement.lower) return;
      text_ += line;
      entry = {statement.lower, claim_count_++};
    });
  }

  std::vector<Index> guess_numbers_;
  std::string scale_;
  double cost_scale_;
  KeyMap<Claim> claims_;
  KeyMap<Image> images_;
  KeyMap<Index> subgroups_;  // the number of each one's first generator
  std::mutex mutex_;         // for all below
  std::size_t symmetries_;
  Index claim_count_ = 0;
  std::string text_;
};

}  // namespace fewest
