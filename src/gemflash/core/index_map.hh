#pragma once

#include <algorithm>
#include <vector>

#include "gemflash/core/archive.hh"
#include "gemflash/core/huge_pages.hh"
#include "gemflash/core/types.hh"

namespace gemflash
{

/**
 * An open-addressing hash map with integer keys. Unlike the node-based maps of
 * the standard library and of Boost before 1.81, it allocates only when it
 * grows.
 */
template <class Value, class Key = uint64_t> class IndexMap
{
  public:
    size_t size() const { return count; }
    size_t bytes() const { return cells.size() * sizeof(Cell); }

    const Value *find(uint64_t key) const
    {
        if (count == 0) {
            return nullptr;
        }
        const Cell &cell = cells[placeOf(key)];
        return cell.key == Vacant ? nullptr : &cell.value;
    }

    void set(uint64_t key, Value value) { at(key, value) = value; }

    /** The key's value, which is set to `absent` if there was none. */
    Value &at(uint64_t key, Value absent = {})
    {
        if (count >= limit) {
            growTo(shift - 1);
        }
        Cell &cell = cells[placeOf(key)];
        if (cell.key == Vacant) {
            ++count;
            cell = {Key(key), absent};
        }
        return cell.value;
    }

    /** Makes room for `keys` keys at once, instead of growing in steps. */
    void reserve(size_t keys)
    {
        if (keys > limit) {
            growTo(
                std::min<uint32_t>(shift - 1, __builtin_clzll(2 * keys - 1)));
        }
    }

    /** The key must be present. */
    void erase(uint64_t key)
    {
        // Later cells shift back into the gap, so no tombstone is needed.
        size_t gap = placeOf(key);
        for (size_t at = (gap + 1) & mask; cells[at].key != Vacant;
             at = (at + 1) & mask) {
            if (((at - homeOf(cells[at].key)) & mask) >= ((at - gap) & mask)) {
                cells[gap] = cells[at];
                gap = at;
            }
        }
        cells[gap].key = Vacant;
        --count;
    }

    void prefetch(uint64_t key) const
    {
        if (count > 0) {
            fetchSoon(&cells[homeOf(key)]);
        }
    }

    template <class Visitor> void forEach(Visitor visit) const
    {
        for (const Cell &cell : cells) {
            if (cell.key != Vacant) {
                visit(cell.key, cell.value);
            }
        }
    }

    /**
     * Visits the keys from `first` until `end` in order, at the cost of the
     * range or of the table, whichever is less. `visit` may erase its key.
     */
    template <class Visitor>
    void forEachKeyIn(uint64_t first, uint64_t end, Visitor visit) const
    {
        if (end - first <= cells.size()) {
            for (uint64_t key = first; key < end && count > 0; ++key) {
                if (find(key)) {
                    visit(key);
                }
            }
            return;
        }
        std::vector<uint64_t> keys;
        forEach([&](uint64_t key, const Value &) {
            if (key >= first && key < end) {
                keys.push_back(key);
            }
        });
        std::sort(keys.begin(), keys.end());
        std::for_each(keys.begin(), keys.end(), visit);
    }

    void visit(Archive &archive)
    {
        archive(cells, count, shift);
        measure();
    }

  private:
    static constexpr Key Vacant = ~Key(0);

    struct Cell
    {
        Key key = Vacant;
        Value value{};

        void visit(Archive &archive)
        {
            archive(key, value);
            // Version 1 held only 64-bit keys, so any padding came last.
            archive.version1Padding(sizeof(Cell) - sizeof key - sizeof value);
        }
    };

    /** The cell where the search for `key` starts (Fibonacci hashing). */
    size_t homeOf(uint64_t key) const
    {
        return key * 0x9e3779b97f4a7c15 >> shift;
    }

    size_t placeOf(uint64_t key) const
    {
        size_t at = homeOf(key);
        while (cells[at].key != key && cells[at].key != Vacant) {
            at = (at + 1) & mask;
        }
        return at;
    }

    /**
     * Derives `mask` and `limit` from the size. A small table is kept emptier,
     * because memory is cheap there and collisions are not.
     */
    void measure()
    {
        mask = cells.size() - 1;
        limit = cells.size() / (cells.size() <= 2048 ? 16 : 2);
    }

    void growTo(uint32_t newShift)
    {
        shift = newShift;
        Table<Cell> old(size_t(1) << (64 - shift));
        old.swap(cells);
        measure();
        // Pack the used cells first, without a branch. A test for each vacant
        // cell would often be mispredicted.
        size_t kept = 0;
        for (const Cell &cell : old) {
            old[kept] = cell;
            kept += cell.key != Vacant;
        }
        for (size_t i = 0; i < kept; ++i) {
            cells[placeOf(old[i].key)] = old[i];
        }
    }

    Table<Cell> cells;
    uint64_t count = 0;
    size_t mask = 0;
    /** The table grows when it holds this many keys. */
    size_t limit = 0;
    /** The table has 2^(64 - shift) cells, once it has any. */
    uint32_t shift = 59;
};

} // namespace gemflash
