#pragma once

#include "gemflash/core/log.hh"
#include "gemflash/ftl/flash.hh"

namespace gemflash
{

/**
 * Empties victims, one at a time on each die and a row at a time: read,
 * program, and at the end erase. It shares no buffer with the host.
 */
class Collector
{
  public:
    class Observer
    {
      public:
        virtual ~Observer() = default;
        virtual void unitMoved(Unit unit) = 0;
        virtual void unitLost(Unit unit) = 0;
        /** A victim is done with, so the die may take writes again. */
        virtual void victimEnded() = 0;
    };

    Collector(const FtlSettings &settings, const Layout &shape, Space &tables,
              Flash &chips, FtlStats &counters, Observer &owner, Log *&debug);

    /** Starts a victim on every die that must have one. */
    void serveNeedyDies();
    /** While the host is idle, dies also do their background work. */
    void setHostIdle(bool idle);
    /** One of its own operations has ended. */
    void readEnded(const FlashOp &read);
    void writeEnded(const FlashOp &write);
    /** A read has left the group, which may be a victim that waits for it. */
    void readRetired(uint32_t group)
    {
        if (awaiting > 0) {
            eraseIfUnread(layout.dieOf(group));
        }
    }
    uint32_t activeDies() const { return active; }

    /** While held it starts no victim, and no further row of one. */
    void hold(bool held);
    bool held() const { return holding; }
    /** Only while held, with no operation under way. */
    void visit(Archive &archive) { archive(jobs, active, hostIdle); }

  private:
    struct Move
    {
        Move(Unit moved, uint32_t offset, bool inDie)
            : unit(moved), from(offset), copyback(inDie)
        {}

        Unit unit;
        uint32_t from;
        bool copyback;
    };

    struct alignas(CacheLine) Job
    {
        uint32_t victim = NoIndex;
        /** The next slot to look at, and the next row of each plane. */
        uint32_t cursor = 0;
        std::vector<uint32_t> planeRows;
        /** What was valid from the cursor on, once `listed`. */
        std::vector<Resident> residents;
        uint32_t nextResident = 0;
        bool listed = false;
        std::vector<Move> moves;
        std::vector<Tag> tags;
        uint32_t outstanding = 0;
        bool awaitsReaders = false;
        bool paused = false;

        void visit(Archive &archive)
        {
            archive(victim, cursor, planeRows, paused);
        }
    };

    void begin(uint32_t die);
    void rewind(Job &job) const;
    void nextRow(uint32_t die);
    void gather(Job &job, const Extent &room);
    bool takeUnits(Job &job, uint32_t count);
    bool takePage(Job &job, uint32_t plane);
    void readRow(uint32_t die);
    void programRow(uint32_t die);
    void takeData(Job &job, const FlashOp &read);
    void commit(const Job &job, const FlashOp &program);
    void eraseIfUnread(uint32_t die);
    void erase(uint32_t die);
    void end(uint32_t die);

    const Layout &layout;
    Space &space;
    Flash &flash;
    FtlStats &stats;
    Observer &observer;
    Log *&log;
    Transaction::Priority priority;
    bool copyback;
    bool hostIdle = false;
    bool holding = false;
    std::vector<Job> jobs;
    uint32_t active = 0;
    /** Empty victims that are still being read. */
    uint32_t awaiting = 0;
    std::vector<uint32_t> needy;
};

} // namespace gemflash
