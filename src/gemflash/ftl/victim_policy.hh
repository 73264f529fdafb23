#pragma once

#include <algorithm>

#include "gemflash/core/policy.hh"
#include "gemflash/core/random.hh"
#include "gemflash/ftl/parts/group.hh"
#include "gemflash/ftl/parts/victim_index.hh"

namespace gemflash
{

struct Candidate
{
    /** Mapping units that would have to move, out of `capacity`. */
    uint32_t valid;
    uint32_t capacity;
    /** Since the drive's start. */
    uint32_t erases;
    /** Host units written to the drive since the group was filled. */
    uint64_t age;
};

/** A domain's groups that are safe and worthwhile to collect; never empty. */
class Candidates
{
  public:
    Candidates(VictimIndex &indexed, const Groups &all, uint32_t ofDomain,
               uint32_t groupSlots, uint64_t unitsWritten, Random &stream)
        : random(stream), index(indexed), groups(all), domain(ofDomain),
          capacity(groupSlots), clock(unitsWritten),
          list(&indexed.candidates(ofDomain))
    {}

    size_t size() const { return list->size(); }

    Candidate operator[](size_t position) const
    {
        const Group &group = groups[(*list)[position]];
        return {group.valid, capacity, group.erases, clock - group.closedAt};
    }

    /** The positions of two candidates, found without a scan. */
    size_t fewestValid() const
    {
        return narrowed ? leastOf(&Group::valid) : index.cheapest(domain);
    }
    size_t oldest() const
    {
        return narrowed ? leastOf(&Group::closedAt) : index.oldest(domain);
    }

    /** A seeded random stream, whose state drive images keep. */
    Random &random;

  private:
    friend class Separator;
    friend class VictimChooser;

    /** Keeps only those groups, among which a search is a scan. */
    void narrowTo(const std::vector<uint32_t> &some)
    {
        list = &some;
        narrowed = true;
    }

    template <class Field> size_t leastOf(Field field) const
    {
        return std::min_element(list->begin(), list->end(),
                                [&](uint32_t one, uint32_t other) {
                                    return groups[one].*field <
                                           groups[other].*field;
                                }) -
               list->begin();
    }

    VictimIndex &index;
    const Groups &groups;
    uint32_t domain;
    uint32_t capacity;
    uint64_t clock;
    const std::vector<uint32_t> *list;
    bool narrowed = false;
};

class VictimPolicy : public PolicyBase
{
  public:
    /** Returns a position among the candidates. */
    virtual size_t choose(const Candidates &candidates) = 0;
};

} // namespace gemflash
