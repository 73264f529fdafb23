#pragma once

#include <vector>

#include "gemflash/core/archive.hh"
#include "gemflash/core/types.hh"

namespace gemflash
{

/**
 * Doubly linked lists of numbered items, each in at most one list. The links
 * are indices, not pointers, so that an archive can hold them.
 */
class IndexLists
{
  public:
    explicit IndexLists(size_t lists = 1, size_t items = 0)
        : ends(lists), links(items)
    {}

    uint32_t front(size_t list = 0) const { return ends[list].next; }
    uint32_t next(uint32_t item) const { return links[item].next; }

    void pushBack(size_t list, uint32_t item)
    {
        if (item >= links.size()) {
            links.resize(size_t(item) + 1);
        }
        const uint32_t last = ends[list].previous;
        links[item] = {last, NoIndex};
        linkOf(list, last).next = ends[list].previous = item;
    }

    void remove(size_t list, uint32_t item)
    {
        const Link link = links[item];
        linkOf(list, link.previous).next = link.next;
        linkOf(list, link.next).previous = link.previous;
    }

    void visit(Archive &archive) { archive(ends, links); }

  private:
    struct Link
    {
        uint32_t previous = NoIndex;
        uint32_t next = NoIndex;
    };

    Link &linkOf(size_t list, uint32_t item)
    {
        return item == NoIndex ? ends[list] : links[item];
    }

    std::vector<Link> ends;
    std::vector<Link> links;
};

} // namespace gemflash
