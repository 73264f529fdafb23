#pragma once

#include <boost/circular_buffer.hpp>

#include "gemflash/ftl/parts/eraser.hh"
#include "gemflash/ftl/parts/victim_chooser.hh"
#include "gemflash/ftl/parts/victim_scan.hh"

namespace gemflash
{

/**
 * Garbage collection. In each domain it empties one victim at a time, row by
 * row, and then erases it. A stripe of dies has several rows under way. It
 * shares no buffer with the host.
 */
class Collector
{
  public:
    class Observer
    {
      public:
        virtual ~Observer() = default;
        virtual void unitMoved(Unit unit) = 0;
        /** The unit could not be read, so its copy holds nothing good. */
        virtual void unitLost(Unit unit) = 0;
        /** A victim is done with, so its domain may take writes again. */
        virtual void victimEnded() = 0;
    };

    Collector(const Mover::Tools &shared, Mapping &maps,
              VictimChooser &chooser, Pacer &pace, Separator &separator,
              bool copyback, Observer &owner, Log *&debug);

    /** Takes up the victims that ageing or an image left in the tables. */
    void adoptVictims();
    /** Does what the domain is due: starts a victim, or more rows of it. */
    void serve(uint32_t domain);
    void serveAllDomains();
    /** Starts a victim in every domain that must have one. */
    void serveNeedyDomains();
    /** While the host is idle, domains also do their background work. */
    void setHostIdle(bool idle);
    /** Moves a group that reads badly, unless one of its domain waits to. */
    void reclaim(uint32_t group);

    // The ends of its own operations. A write is a program or an erase.
    void readEnded(const FlashOp &read);
    void writeEnded(const FlashOp &write);
    /** Any read has left the group, which may be a victim that waits for it.
     */
    void readRetired(uint32_t group)
    {
        if (active > 0) {
            Job &job = jobs[geometry.domainOf(group)];
            if (job.eraser.readRetired()) {
                released(job);
            }
        }
    }
    uint32_t activeDomains() const { return active; }

    /** While held it starts no victim, and no further row of one. */
    void hold(bool held);
    bool held() const { return holding; }
    /** Only while held, with no operation under way. */
    void visit(Archive &archive);
    /** See Ftl::adoptVersion1(). */
    void adoptVersion1(const std::vector<uint32_t> &searched,
                       const std::vector<uint32_t> &reclaiming);

  private:
    /**
     * Each row waits on one die for its reads and on another for its program.
     * With so many under way for each die of a stripe, no die runs dry.
     */
    static constexpr uint32_t RowsPerDie = 3;

    /** One domain's collection. */
    struct Job
    {
        bool rowsUnderWay() const { return idle.size() < movers.size(); }

        VictimScan scan;
        MoveSorter sorter;
        Eraser eraser;
        SearchCost search;
        /**
         * The group that waits to be reclaimed. There is one at a time, or a
         * few reads of a worn drive would have all of it rewritten.
         */
        uint32_t reclaiming = NoIndex;
        std::vector<Mover> movers = {};
        std::vector<Mover *> idle = {};
        /** Those that have taken room ahead and not yet programmed it. */
        boost::circular_buffer<Mover *> inOrder =
            boost::circular_buffer<Mover *>();
    };

    void begin(uint32_t domain);
    void advance(uint32_t domain);
    bool startRow(uint32_t domain);
    static void programInOrder(Job &job);
    void commit(const Job &job, const FlashOp &program);
    void released(Job &job);
    void end(Job &job);

    const Mover::Tools tools;
    const Geometry &geometry;
    Mapping &mapping;
    VictimChooser &victims;
    Pacer &pacer;
    Observer &observer;
    Log *&log;
    /** As several rows at once need, and pacing, which counts the room. */
    const bool takesRoomAhead;
    const bool sorts;
    bool hostIdle = false;
    bool holding = false;
    /** By domain. */
    std::vector<Job> jobs;
    uint32_t active = 0;
    /** A copy of the chooser's list, which starting a victim changes. */
    std::vector<uint32_t> needy;
};

} // namespace gemflash
