#pragma once

#include <vector>

#include "gemflash/core/formula_table.hh"

namespace gemflash
{

struct IndexLink
{
    uint32_t previous = NoIndex;
    uint32_t next = NoIndex;

    void visit(Archive &archive) { archive(previous, next); }
};

/**
 * Doubly linked lists of numbered items, each in at most one list. The links
 * are indices, not pointers, so that an archive can hold them.
 */
template <class Links> class ListsOver
{
  public:
    explicit ListsOver(size_t lists = 1, size_t items = 0)
        : ends(lists), links(items)
    {}

    uint32_t front(size_t list = 0) const { return ends[list].next; }
    uint32_t next(uint32_t item) const { return links[item].next; }

    void pushBack(size_t list, uint32_t item)
    {
        const uint32_t last = ends[list].previous;
        links[item] = {last, NoIndex};
        linkOf(list, last).next = ends[list].previous = item;
    }

    void remove(size_t list, uint32_t item)
    {
        const IndexLink link = links[item];
        linkOf(list, link.previous).next = link.next;
        linkOf(list, link.next).previous = link.previous;
    }

    void visit(Archive &archive) { archive(ends, links); }

  protected:
    Table<IndexLink> ends;
    Links links;

  private:
    IndexLink &linkOf(size_t list, uint32_t item)
    {
        return item == NoIndex ? ends[list] : links[item];
    }
};

/** Lists whose table of links grows to fit the highest item. */
class IndexLists : public ListsOver<std::vector<IndexLink>>
{
  public:
    using ListsOver::ListsOver;

    void pushBack(size_t list, uint32_t item)
    {
        if (item >= links.size()) {
            links.resize(size_t(item) + 1);
        }
        ListsOver::pushBack(list, item);
    }
};

/**
 * Lists over a fixed, perhaps huge, number of items. An item's links take
 * memory only once they are used.
 */
class FormulaLists : public ListsOver<FormulaTable<IndexLink>>
{
  public:
    /** The items from `first` until `end`. */
    struct Run
    {
        uint32_t first;
        uint32_t end;
    };

    using ListsOver::ListsOver;

    /**
     * Makes list N hold the items of runs[N], in order. Those must lie from N
     * * stride up to (N + 1) * stride.
     */
    void startAs(const std::vector<Run> &runs, uint32_t stride)
    {
        for (size_t list = 0; list < runs.size(); ++list) {
            const auto [first, end] = runs[list];
            ends[list] = first < end ? IndexLink{end - 1, first} : IndexLink{};
        }
        links.define([runs, stride](uint32_t item) {
            const Run run = runs[item / stride];
            if (item < run.first || item >= run.end) {
                return IndexLink{};
            }
            return IndexLink{item > run.first ? item - 1 : NoIndex,
                             item + 1 < run.end ? item + 1 : NoIndex};
        });
    }

    void makeDense() { links.makeDense(); }
    void prefetch(uint32_t item) const { links.prefetch(item); }
    /**
     * Prefetches what remove() will write. It reads the item's own link, so
     * call prefetch() some time before.
     */
    void prefetchNeighbours(uint32_t item) const
    {
        const IndexLink link = links[item];
        prefetch(link.previous == NoIndex ? item : link.previous);
        prefetch(link.next == NoIndex ? item : link.next);
    }
};

} // namespace gemflash
