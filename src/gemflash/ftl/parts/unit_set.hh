#pragma once

#include "gemflash/core/index_map.hh"

namespace gemflash
{

/** A bit for each unit: in a hash table, until an array would be smaller. */
class UnitSet
{
  public:
    explicit UnitSet(uint64_t units) : words(divideUp(units, 64)) {}

    /** Sets the unit's bit, and returns what it was. */
    bool mark(Unit unit)
    {
        uint64_t &word = wordOf(unit);
        const bool before = word & bitOf(unit);
        word |= bitOf(unit);
        return before;
    }

    void flip(Unit unit) { wordOf(unit) ^= bitOf(unit); }

    bool has(Unit unit) const
    {
        const uint64_t *word = dense.empty() ? sparse.find(unit.value / 64)
                                             : &dense[unit.value / 64];
        return word && *word & bitOf(unit);
    }

    /** Makes room for so many scattered units. */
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
    static uint64_t bitOf(Unit unit) { return uint64_t(1) << unit.value % 64; }

    uint64_t &wordOf(Unit unit)
    {
        if (dense.empty() && outgrownBy(sparse.size())) {
            makeDense();
        }
        return dense.empty() ? sparse.at(unit.value / 64)
                             : dense[unit.value / 64];
    }

    /** A word in the hash table takes four to eight words of memory. */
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
