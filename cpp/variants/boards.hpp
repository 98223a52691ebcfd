// Positions of several boards. Every board has had the same guesses, so two of them have the same
// candidates or none in common. A position is its distinct sets, in order: for each, how many
// boards have it, its size and its rows. If the boards that have ended weigh other than 1, it is a
// pair of that and their weight.
//
// docs/internals/proofs.md has the arguments for the floors.
#pragma once
#include <cmath>

#include "variants/table.hpp"

namespace fewest::variants {

class Boards {
 public:
  Boards(const Table& table, bool is_weighted, bool has_strict_cap)
      : sifter(table), table_(table), is_weighted_(is_weighted), has_strict_cap_(has_strict_cap),
        is_seen_(table.rows()), tallies_(table.branches + 1) {
    for (std::size_t size = 0; size <= table.rows(); ++size)
      logs_.push_back(std::log(size + !size));
  }

  Sifter sifter;

  nb::tuple meet(nb::handle position) {
    read(position);
    double size = 1;
    for (const Set& set : sets_) size *= std::pow(set.rows.size(), set.boards);
    const Number weight = is_weighted_ ? weigh() : 1;
    return nb::make_tuple(1, weight.to_python(), size, 0.0, sets_.empty());
  }

  nb::object floor(nb::handle position, double left, nb::handle /* count */) {
    read(position);
    if (!has_strict_cap_) return (left == 0 ? weigh() : 0).to_python();
    const bool needs_depth = !is_weighted_ || left < HUGE_VAL;
    const std::int64_t depth = needs_depth ? find_depth() : 0;
    if (depth > left) return Number::infinity().to_python();
    Number least = depth;
    if (is_weighted_) {
      Number best_hit;
      for (std::size_t at = 0; table_.confirms() && at < sets_.size(); ++at)
        best_hit = std::max(best_hit, weigh_hits(at, sets_[at].heaviest));
      least = weigh_wins() + weigh() - best_hit;
    }
    return (least * table_.cheapest).to_python();
  }

  // One for each way that the boards' replies can go, so the same part may come several times.
  nb::dict parts(nb::handle position, Word guess) {
    read(position);
    std::vector<Piece> pieces;
    std::vector<std::pair<Word, Word>> ranges;  // of pieces, for each board
    for (const Set& set : sets_) {
      const auto first = static_cast<Word>(pieces.size());
      split(set, guess, pieces);
      ranges.insert(ranges.end(), set.boards, {first, static_cast<Word>(pieces.size())});
    }
    Words chosen, open, words;
    for (const auto& [first, end] : ranges) chosen.push_back(first);
    nb::dict parts;
    for (std::size_t turned = 0; turned < chosen.size();) {
      Number ended = ended_;
      open.clear(), words.clear();
      for (const Word each : chosen)
        if (!pieces[each].has_ended) open.push_back(each);
        else if (is_weighted_) ended = ended * pieces[each].weight;
      std::ranges::sort(open, {}, [&](Word each) { return pieces[each].rows[0]; });
      for (auto at = open.begin(); at != open.end();) {
        const Words& rows = pieces[*at].rows;
        const auto boards = static_cast<Word>(std::count(at, open.end(), *at));
        words.insert(words.end(), {boards, static_cast<Word>(rows.size())});
        words.insert(words.end(), rows.begin(), rows.end());
        at += boards;
      }
      parts[nb::int_(parts.size())] =
          ended == 1 ? nb::object(pack(words)) : nb::make_tuple(pack(words), ended.to_python());
      for (turned = 0; turned < chosen.size() && ++chosen[turned] == ranges[turned].second;
           ++turned)
        chosen[turned] = ranges[turned].first;
    }
    return parts;
  }

  // Guesses that may win come first. The others are looked at only once those have failed.
  nb::tuple survey(nb::handle position, nb::handle least, nb::handle /* most */) {
    read(position);
    std::vector<Offer> offers;
    if (offer_sure_win(offers)) return report(offers, Number::infinity());
    start_sifting(true);
    const Number wins = is_weighted_ ? weigh_wins() : count_wins();
    const Number per_guess = has_strict_cap_ ? table_.cheapest : 0;
    const Number after_miss = (wins + (is_weighted_ ? weigh() : 1)) * per_guess;
    const auto offer = [&](Word guess, const Number& bound) {
      if (!sifter.is_image(guess) && !is_idle(guess) && sifter.is_new(guess))
        offers.push_back({guess, bound, rate(guess)});
    };
    if (Number(least) >= after_miss || !table_.confirms()) {
      for (Word guess = 0; guess < table_.guesses(); ++guess) offer(guess, after_miss);
      return report(offers, Number::infinity());
    }
    for (std::size_t at = 0; at < sets_.size(); ++at)
      for (const Word row : sets_[at].rows) {
        const bool must_hit = sets_[at].rows.size() <= sets_[at].boards;
        const Number hits = is_weighted_ ? weigh_hits(at, table_.weights[row]) : must_hit;
        offer(table_.own_guesses[row], after_miss - hits * per_guess);
      }
    return report(offers, after_miss);
  }

  // With `may_skip`, only those that may win, if one of them also settles every board.
  std::vector<Offer> rate_all(nb::handle position, bool may_skip) {
    read(position);
    start_sifting(false);
    std::vector<Offer> offers;
    if (offer_sure_win(offers)) return offers;
    if (may_skip && table_.confirms() && table_.cheapest == table_.dearest) {
      for (const Set& set : sets_)
        for (const Word row : set.rows)
          if (const Word guess = table_.own_guesses[row]; settles_all(guess))
            offers.push_back({guess, 0, rate(guess)});
      if (!offers.empty()) return offers;
    }
    for (Word guess = 0; guess < table_.guesses(); ++guess)
      if (!is_idle(guess)) offers.push_back({guess, 0, rate(guess)});
    return offers;
  }

 private:
  static constexpr double kPriceOfDoubt = 1;  // in guesses, for a nat on the average open board

  struct Set {
    Word boards;
    std::span<const Word> rows;
    std::int64_t weight = 0, heaviest = 0;
  };

  struct Piece {
    Words rows;
    std::int64_t weight = 0;
    bool has_ended = true;
  };

  struct Tally {
    Word count = 0;
    std::int64_t weight = 0, heaviest = 0;
  };

  void read(nb::handle position) {
    const bool is_pair = PyTuple_Check(position.ptr());
    ended_ = is_pair ? Number(position[1]) : 1;
    unpack(nb::cast<nb::bytes>(is_pair ? position[0] : nb::borrow(position)), words_);
    sets_.clear();
    for (std::size_t at = 0; at < words_.size(); at += 2 + words_[at + 1]) {
      Set set{words_[at], {&words_[at + 2], words_[at + 1]}};
      for (const Word row : set.rows)
        set.weight += table_.weights[row],
            set.heaviest = std::max(set.heaviest, table_.weights[row]);
      sets_.push_back(set);
    }
  }

  void split(const Set& set, Word guess, std::vector<Piece>& pieces) {
    const Cell* column = table_.column(guess);
    for (const Word row : set.rows) {
      Word& end = tallies_[column[row]].count;  // of the pieces, when this reply's was added
      if (!end) pieces.emplace_back(), end = static_cast<Word>(pieces.size());
      Piece& piece = pieces[end - 1];
      piece.rows.push_back(row), piece.weight += table_.weights[row];
      piece.has_ended &= table_.confirms() ? row == table_.own_rows[guess]
                                           : table_.targets[row] == table_.targets[piece.rows[0]];
    }
    for (const Word row : set.rows) tallies_[column[row]] = {};
  }

  static Number raise(std::int64_t base, Word power) {
    Number result = base;
    while (--power) result = result * base;
    return result;
  }

  // Of all the boards, but for those that have one of the sets.
  Number weigh(std::size_t without = SIZE_MAX) const {
    Number weight = ended_;
    for (std::size_t at = 0; at < sets_.size(); ++at)
      if (at != without) weight = weight * raise(sets_[at].weight, sets_[at].boards);
    return weight;
  }

  // The games in which some board of a set holds a secret of this weight.
  Number weigh_hits(std::size_t at, std::int64_t weight) const {
    const Set& set = sets_[at];
    return (raise(set.weight, set.boards) - raise(set.weight - weight, set.boards)) * weigh(at);
  }

  // Each distinct secret takes a guess: summed over the games, and at worst.
  Number weigh_wins() const {
    Number wins;
    for (std::size_t at = 0; table_.confirms() && at < sets_.size(); ++at) {
      if (sets_[at].boards == 1) wins = wins + weigh();
      else
        for (const Word row : sets_[at].rows) wins = wins + weigh_hits(at, table_.weights[row]);
    }
    return wins;
  }

  std::int64_t count_wins() const {
    std::int64_t wins = 0;
    for (const Set& set : sets_) wins += std::min<std::size_t>(set.boards, set.rows.size());
    return table_.confirms() ? wins : 0;
  }

  // The wins and a first miss, or else the dearest board by counting.
  std::int64_t find_depth() {
    const auto can_miss = [](const Set& set) { return set.rows.size() > set.boards; };
    std::int64_t deepest = count_wins() + std::ranges::all_of(sets_, can_miss);
    for (const Set& set : sets_) {
      std::size_t targets = 0, room = !table_.confirms();
      for (const Word row : set.rows) targets += !std::exchange(is_seen_[table_.targets[row]], 1);
      for (const Word row : set.rows) is_seen_[table_.targets[row]] = 0;
      std::int64_t depth = 0;
      for (; room < targets; ++depth) room = room * table_.branches + table_.confirms();
      deepest = std::max(deepest, depth);
    }
    return deepest;
  }

  // It must be guessed some time, and the sooner it is, the more its replies help.
  bool offer_sure_win(std::vector<Offer>& offers) const {
    const auto known = std::ranges::find(sets_, 1u, [](const Set& set) { return set.rows.size(); });
    if (known == sets_.end()) return false;
    offers.push_back({table_.own_guesses[known->rows[0]], 0, 0});
    return true;
  }

  void start_sifting(bool uses_symmetries) {
    Words rows, colours;
    for (const Set& set : sets_) {
      rows.insert(rows.end(), set.rows.begin(), set.rows.end());
      colours.resize(rows.size(), set.rows[0] + 1);
    }
    sifter.start(rows, colours, uses_symmetries);
  }

  bool settles_all(Word guess) {
    const Cell* column = table_.column(guess);
    return std::ranges::all_of(sets_, [&](const Set& set) {
      const auto repeat =
          std::ranges::find_if(set.rows, [&](Word row) { return tallies_[column[row]].count++; });
      std::for_each(set.rows.begin(), repeat, [&](Word row) { tallies_[column[row]] = {}; });
      return repeat == set.rows.end();
    });
  }

  bool is_idle(Word guess) const {
    const Cell* column = table_.column(guess);
    return std::ranges::all_of(sets_, [&](const Set& set) {
      return std::ranges::all_of(set.rows,
                                 [&](Word row) { return column[row] == column[set.rows[0]]; });
    });
  }

  // Wins take the same guesses in any strategy, so it estimates the misses: this one, the next,
  // and those that the doubt after it will cost.
  double rate(Word guess) {
    const Cell* column = table_.column(guess);
    double misses_now = 1, misses_next = 1, ends_now = 1, learnt = 0, boards = 0;
    for (const Set& set : sets_) {
      const auto weigh_row = [&](Word row) { return set.weight ? table_.weights[row] : 1; };
      for (const Word row : set.rows) {
        Tally& tally = tallies_[column[row]];
        ++tally.count, tally.weight += weigh_row(row);
        tally.heaviest = std::max(tally.heaviest, weigh_row(row));
      }
      double whole = 0, hits_now = 0, hits_next = 0, doubt = 0;
      const auto add = [&](Word reply) {
        const Tally tally = std::exchange(tallies_[reply], {});
        const Word own = table_.own_rows[guess];
        (own != kNone && reply == column[own] ? hits_now : hits_next) += tally.heaviest;
        whole += tally.weight, doubt += tally.weight * logs_[tally.count];
      };
      if (set.rows.size() < table_.replies[guess])
        for (const Word row : set.rows) add(column[row]);
      else
        for (Word reply = 0; reply < table_.replies[guess]; ++reply) add(reply);
      for (Word board = 0; board < set.boards; ++board) {
        misses_now *= 1 - hits_now / whole, misses_next *= 1 - hits_next / whole;
        ends_now *= hits_now / whole;
      }
      learnt += set.boards * (logs_[set.rows.size()] - doubt / whole), boards += set.boards;
    }
    const double misses = table_.confirms() ? misses_now + misses_next - ends_now - 2 : 0;
    return per_cost(table_, guess, misses - kPriceOfDoubt * learnt / boards);
  }

  const Table& table_;
  const bool is_weighted_, has_strict_cap_;
  Words words_;
  std::vector<Set> sets_;
  Number ended_;
  std::vector<std::uint8_t> is_seen_;  // by target
  std::vector<Tally> tallies_;         // by reply
  std::vector<double> logs_;
};

}  // namespace fewest::variants
