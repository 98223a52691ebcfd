// Each pruning rule can be switched off, and the answer must not change. The file named beside a
// switch argues why its rule is sound. bindings.cpp gives the names that Python uses.
#pragma once

#include <array>
#include <cstdint>

namespace fewest {

struct Pruning {
  bool scan = true;                // prune/part_counts.hpp and prune/weighted_scan.hpp
  bool information = true;         // prune/information.hpp
  bool symmetry = true;            // prune/symmetry.hpp
  bool images = true;              // prune/symmetry.hpp
  bool candidates = true;          // prune/candidates.hpp
  bool sieve = true;               // prune/sieve.hpp
  bool tiers = true;               // prune/tiers.hpp
  bool branching = true;           // prune/part_counts.hpp
  bool rooms = true;               // prune/part_counts.hpp
  bool similar_sets = true;        // prune/similar_sets.hpp
  bool stages = true;              // search/search.hpp
  bool shares = true;              // search/shares.hpp
  bool aspiration = true;          // search/search.hpp
  bool equivalent_guesses = true;  // prune/equivalent_guesses.hpp
  bool nogoods = true;             // prune/nogoods.hpp
  bool cache = true;               // shell/cache.hpp
};

// How often each pruning rule had an effect, and each size-dependent path was taken. Tests read
// these counts to know that their games reach the code in question.

// A rule's events start with the name of its switch.
#define FEWEST_EVENTS(X)                                                                \
  X(scan_bound)              /* a look-ahead raised a part's lower bound */             \
  X(scan_sizes_bound)        /* so did one at the sizes of every guess's parts */       \
  X(scan_filter)             /* a move list was cut to guesses with enough parts */     \
  X(scan_weights_bound)      /* a look-ahead with weights raised a lower bound */       \
  X(scan_weights_filter)     /* a block of guesses held too much weight together */     \
  X(information_bound)       /* the price of the entropy raised a lower bound */        \
  X(information_drop)        /* a guess told too little for its cost */                 \
  X(symmetry_drop)           /* a move was dropped for another in its orbit */          \
  X(images_hit)              /* a record was found under the key of an image */         \
  X(candidates_exact)        /* a candidate separated all the others */                 \
  X(candidates_bound)        /* none did, which bounds the value */                     \
  X(sieve_drop)              /* scans of a move's parts refuted it */                   \
  X(tiers_drop)              /* that took the guesses that make the most parts */       \
  X(tiers_sizes_drop)        /* or those whose parts have the most room */              \
  X(branching_bound)         /* a smaller branching factor raised a lower bound */      \
  X(rooms_bound)             /* so did less room for some guesses */                    \
  X(similar_sets_bound)      /* the scan of a similar set raised a lower bound */       \
  X(similar_sets_union)      /* a set was scanned together with a similar one */        \
  X(stages_cutoff)           /* a guess failed before any part was searched */          \
  X(stages_share_cutoff)     /* a guess failed when its parts gave their shares */      \
  X(shares_foretold)         /* counting bounds decided the shares */                   \
  X(aspiration_window)       /* a tight budget was tried before a loose one */          \
  X(equivalent_guesses_drop) /* a move was dropped for one that splits the set alike */ \
  X(nogoods_learnt)          /* a nogood was cut out of a part that failed */           \
  X(nogoods_sibling_drop)    /* it refuted a move where it was learnt */                \
  X(nogoods_drop)            /* an older nogood refuted a guess */                      \
  X(cache_hit)               /* a key was found */                                      \
  X(cache_guess_stored)      /* a costly guess at a large set got its own record */     \
  X(cache_guess_cutoff)      /* such a record decided the guess */                      \
  X(path_large_set)          /* a set was large enough for threads to share */          \
  X(path_few_unrefuted)      /* nogoods left too few guesses for a vector scan */       \
  X(path_kept_sizes)         /* a move list came from a look-ahead's sizes */           \
  X(path_block_sizes)        /* a block of guesses was sized with vectors */            \
  X(path_column_sizes)       /* a block's guesses were sized one at a time */           \
  X(path_beam_cut)           /* a move list was cut to the beam's width */

#define FEWEST_ENUMERATOR(name) name,
#define FEWEST_STRING(name) #name,
enum class Event { FEWEST_EVENTS(FEWEST_ENUMERATOR) };
constexpr std::array kEventNames{FEWEST_EVENTS(FEWEST_STRING)};
#undef FEWEST_STRING
#undef FEWEST_ENUMERATOR
#undef FEWEST_EVENTS

// One thread's counts.
struct Counters {
  std::array<std::uint64_t, kEventNames.size()> events{};

  void add(Event event, std::uint64_t times = 1) {
    events[static_cast<std::size_t>(event)] += times;
  }
};

}  // namespace fewest
