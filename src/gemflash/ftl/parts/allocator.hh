#pragma once

#include "gemflash/ftl/ftl_stats.hh"
#include "gemflash/ftl/parts/group_table.hh"
#include "gemflash/ftl/parts/write_point.hh"
#include "gemflash/ftl/settings.hh"

namespace gemflash
{

/** Keeps each domain's free groups, and hands their slots to write points. */
class Allocator
{
  public:
    class Observer
    {
      public:
        virtual ~Observer() = default;
        /** The domain has fewer free groups than it had. */
        virtual void groupTaken(uint32_t domain) = 0;
        virtual void groupClosed(uint32_t group) = 0;
    };

    Allocator(const FtlSettings &settings, const Geometry &shape,
              GroupTable &table, FtlStats &counters,
              std::vector<WritePoint> writePoints);

    void reportTo(Observer &one) { observer = &one; }
    /**
     * Starts as if `point` had written so many units in each domain. A group
     * that they do not fill stays open.
     */
    void startFilled(const std::vector<uint64_t> &unitsByDomain,
                     uint32_t point);

    /** The group that the write point is filling, or NoIndex. */
    uint32_t openGroup(uint32_t domain, uint32_t point) const
    {
        return open[size_t(domain) * pointCount + point];
    }
    bool hasRoom(uint32_t domain, uint32_t point) const
    {
        return openGroup(domain, point) != NoIndex || mayOpen(domain, point);
    }
    /** Every write point that has a reserve has room. */
    bool hostHasRoom(uint32_t domain) const;
    /** `point`, or if that has no room, another for moves that has. */
    uint32_t pointForMoves(uint32_t domain, uint32_t point) const;
    /** The slots left in open groups, but for those of the SLC cache. */
    uint64_t openRoom(uint32_t domain, bool onlyForMoves = false) const;
    const GroupShape &shapeOf(uint32_t point) const
    {
        return points[point].slc ? geometry.slc : geometry.normal;
    }
    /** What its next write can cover; no slots unless it hasRoom(). */
    Extent peek(uint32_t domain, uint32_t point) const;
    /** Takes whole word lines for `units`. Each ends with programmed(). */
    Extent allocate(uint32_t domain, uint32_t point, uint32_t units);
    void programmed(uint32_t group, uint32_t wordLines = 1)
    {
        if (groups.programmed(group, wordLines)) {
            close(group);
        }
    }
    /** Closes the write point's group, if any, once its programs have ended.
     */
    void closeEarly(uint32_t domain, uint32_t point);
    /** The group takes no more data. This comes before programmed(). */
    void programFailed(uint32_t group, uint32_t lane);
    /** Calls programFailed() if it did, and then programmed(). */
    void programEnded(const FlashOp &program)
    {
        if (program.failed) {
            programFailed(program.group, geometry.laneOf(program));
        }
        programmed(program.group);
    }
    /** Takes back an erased group; `retire` it if it has lost a block. */
    void release(uint32_t group, bool retire);

    /** While set, write points with a reserve leave one group more. */
    void promiseGroup(uint32_t domain, bool promised)
    {
        domains[domain].promised = promised;
    }
    /** These counts leave out the SLC cache. */
    size_t freeGroups(uint32_t domain) const
    {
        return domains[domain].free.size();
    }
    uint64_t freeGroups() const;
    uint64_t goodGroups() const { return good; }
    /** A program has failed, or a group has been retired. */
    bool isDamaged() const { return damaged; }

    /** What was saved may have fewer write points. */
    void visit(Archive &archive);

  private:
    friend struct Version1Tables;

    struct Domain
    {
        std::vector<uint32_t> free;
        std::vector<uint32_t> freeSlc;
        bool promised = false;

        void visit(Archive &archive) { archive(free, freeSlc, promised); }
    };

    bool mayOpen(uint32_t domain, uint32_t point) const;
    uint32_t openNew(uint32_t domain, uint32_t point);
    void seal(uint32_t group);
    void close(uint32_t group);

    const Geometry &geometry;
    GroupTable &groups;
    FtlStats &stats;
    Observer *observer = nullptr;
    bool leastWornFirst;
    std::vector<WritePoint> points;
    uint32_t pointCount;
    std::vector<Domain> domains;
    /** By domain, then write point. */
    std::vector<uint32_t> open;
    uint64_t good;
    bool damaged = false;
};

} // namespace gemflash
