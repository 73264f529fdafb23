#pragma once

#include "gemflash/core/index_map.hh"

namespace gemflash
{

/** A bit for each unit: in a hash table, until an array would be smaller. */
class WrittenUnits
{
  public:
    explicit WrittenUnits(uint64_t units) : words(divideUp(units, 64)) {}

    /** Sets the unit's bit, and returns what it was. */
    bool mark(Unit unit)
    {
        if (dense.empty() && outgrownBy(sparse.size())) {
            makeDense();
        }
        uint64_t &word = dense.empty() ? sparse.at(unit.value / 64)
                                       : dense[unit.value / 64];
        const bool before = word >> unit.value % 64 & 1;
        word |= uint64_t(1) << unit.value % 64;
        return before;
    }

    /** So many scattered ones will be marked. */
    void expect(uint64_t units)
    {
        if (dense.empty() && outgrownBy(sparse.size() + units)) {
            makeDense();
        } else if (dense.empty()) {
            sparse.reserve(units);
        }
    }

    void prefetch(Unit unit) const
    {
        if (dense.empty()) {
            sparse.prefetch(unit.value / 64);
        } else {
            fetchSoon(&dense[unit.value / 64]);
        }
    }

    void visit(Archive &archive) { archive(sparse, dense); }

  private:
    /** A word in the hash table takes the room of four to eight. */
    bool outgrownBy(uint64_t keys) const { return 6 * keys >= words; }

    void makeDense()
    {
        dense.resize(words);
        sparse.forEach(
            [this](uint64_t at, uint64_t word) { dense[at] = word; });
        sparse = {};
    }

    uint64_t words;
    IndexMap<uint64_t> sparse;
    Table<uint64_t> dense;
};

} // namespace gemflash
