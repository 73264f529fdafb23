#pragma once

#include "gemflash/core/random.hh"
#include "gemflash/core/registry.hh"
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
          capacity(groupSlots), clock(unitsWritten)
    {}

    size_t size() const { return index.candidates(domain).size(); }

    Candidate operator[](size_t position) const
    {
        const Group &group = groups[index.candidates(domain)[position]];
        return {group.valid, capacity, group.erases, clock - group.closedAt};
    }

    /** The positions of two candidates, found without a scan. */
    size_t fewestValid() const { return index.cheapest(domain); }
    size_t oldest() const { return index.oldest(domain); }

    /** A seeded random stream, whose state drive images keep. */
    Random &random;

  private:
    VictimIndex &index;
    const Groups &groups;
    uint32_t domain;
    uint32_t capacity;
    uint64_t clock;
};

class VictimPolicy
{
  public:
    virtual ~VictimPolicy() = default;
    /** Returns a position among the candidates. */
    virtual size_t choose(const Candidates &candidates) = 0;
    /** Lists, for checkpoints, whatever it remembers between choices. */
    virtual void visit(Archive &) {}
};

} // namespace gemflash
