#pragma once

#include <boost/container/small_vector.hpp>
#include <deque>

#include "gemflash/cache/evictor.hh"
#include "gemflash/controller/buffer/buffer_shares.hh"
#include "gemflash/controller/buffer/buffer_stats.hh"
#include "gemflash/controller/piece.hh"
#include "gemflash/controller/settings.hh"
#include "gemflash/core/event_queue.hh"
#include "gemflash/core/index_lists.hh"
#include "gemflash/core/index_map.hh"
#include "gemflash/core/pool.hh"
#include "gemflash/ftl/ftl_type.hh"
#include "gemflash/media/geometry.hh"

namespace gemflash
{

/**
 * Every write passes through here, one entry for each mapping unit, and is
 * readable here until its program succeeds. With buffer.size 0 the entries
 * are the host's own memory: they have no limit, and nothing completes early.
 */
class WriteBuffer : private Process
{
  public:
    struct alignas(CacheLine) Entry
    {
        enum class State : uint8_t
        {
            /** It takes further writes, and is not yet due for flash. */
            Dirty,
            /** The sectors that it lacks are being read. */
            Filling,
            /** It is whole, and waits for the FTL to take it. */
            Ready,
            Programming
        };

        bool has(const Piece &piece) const;
        void visit(Archive &archive)
        {
            archive(unit, sequence, state, current, lost, missing, present,
                    tags);
            if (archive.version() >= 2) {
                archive(issuer, stream, share);
            }
        }

        uint32_t id = 0;
        /** Who wrote to it last. */
        Issuer issuer;
        Unit unit;
        /** Entries are numbered in the order in which they were made. */
        uint64_t sequence = 0;
        State state = State::Dirty;
        /** No later write or trim has replaced it. */
        bool current = false;
        /** The sectors that it lacked could not be read. */
        bool lost = false;
        /** The sectors that it lacks. */
        uint32_t missing = 0;
        /** Once it is ready, the stream that the FTL has put it in. */
        uint16_t stream = 0;
        /** The share of the buffer that it takes up. */
        uint16_t share = 0;
        /** Writes that complete only when it is in flash. */
        boost::container::small_vector<Request *, 1> waiters;
        /** By sector; meaningful only while some are missing. */
        std::vector<bool> present;
        std::vector<Tag> tags;
    };

    class Observer
    {
      public:
        virtual ~Observer() = default;
        virtual void unitChanged(Unit unit) = 0;
        /** For write-through: the unit is in flash, and leaves the buffer. */
        virtual void unitStored(Unit unit, const std::vector<Tag> &tags) = 0;
        virtual void requestDone(Request &request) = 0;
    };

    /** Throws InputError for a buffer that could not work. */
    static void check(const ControllerSettings &settings,
                      const Geometry &geometry, uint32_t streams);

    WriteBuffer(const ControllerSettings &settings, const Geometry &shape,
                uint32_t streams, BufferStats &counters, Observer &owner);

    void start(EventQueue &events, Ftl &below, bool verifying);
    bool volatileCache() const { return buffered; }

    void write(Request &request);
    void flush(Request &request);
    /** Sends all that it holds now to flash, padded if need be. */
    void flushAll();
    void trim(Unit first, Unit end);

    const Entry *find(Unit unit) const
    {
        const uint32_t *id = newest.find(unit.value);
        return id ? &entries[*id] : nullptr;
    }

    bool holdsAny(Unit first, Unit end) const
    {
        for (; newest.size() > 0 && first < end; first = first + 1) {
            if (newest.find(first.value)) {
                return true;
            }
        }
        return false;
    }

    // What the FTL reports.
    void filled(uint32_t id, const FlashOp &read);
    bool isCurrent(uint32_t id) const { return entries[id].current; }
    void written(uint32_t id, const FlashOp &program);
    /** Admits writes, starts programs and ends flushes, as far as it can. */
    void pump()
    {
        if (unsent() > 0 || stalled > 0 || !flushes.empty()) {
            work();
        }
    }

    /** While held, its timeout sends nothing to flash. */
    void hold(bool held);
    /** Only while held, with no request or flash operation under way. */
    void visit(Archive &archive);

    bool empty() const { return entries.inUse() == 0; }
    /** The units that are not yet in flash, and those not yet on their way. */
    size_t held() const { return entries.inUse(); }
    size_t unsent() const { return dirty + filling + ready; }
    /** Of the latter, those with that placement. It visits every entry. */
    size_t unsentFor(uint16_t placement) const;
    /** How much of the issuer's room, beyond buffer.hold, waits for flash. */
    double backlog(Issuer issuer) const
    {
        const BufferShare &share = shares[shareOf(issuer)];
        return double(share.held - std::min(share.held, keeps)) /
               double(share.room - keeps);
    }
    bool writesWait() const { return stalled > 0; }
    /** Its held() when it last took a write; 0 unless it writes back. */
    size_t heldAtLastWrite = 0;
    std::string describe() const;

  private:
    /** The lists of `queues`: one dirty, and then a ready one for each stream.
     */
    static constexpr size_t DirtyList = 0;
    static constexpr size_t FirstReadyList = 1;

    size_t shareOf(Issuer issuer) const
    {
        return std::min<size_t>(issuer.tenant, lastShare);
    }

    void handle(uint8_t kind, uint32_t argument) override;
    void work();
    bool passThrough(Request &request);
    Entry &makeEntry(Unit unit, size_t share);
    bool admit(Request &request);
    Entry *entryFor(Unit unit, size_t share);
    void store(Entry &entry, const Request &request, const Piece &piece);
    void complete(Entry &entry, const Tag *old);
    void makeReady(Entry &entry);
    void ripen();
    bool readyMustGo(uint32_t stream) const;
    void send(uint32_t stream);
    void visitEvictor(Archive &archive);
    void endFlushes();
    void failAll();
    void release(Request &request);

    const Geometry &geometry;
    BufferStats &stats;
    Observer &observer;
    Ftl *ftl = nullptr;
    bool verify = false;
    /** Writes complete before they are in flash. */
    bool buffered;
    bool writesThrough;
    /** Each whole unit can go to flash by itself, and at once. */
    bool passes = false;
    /** The most entries that it holds. */
    size_t capacity;
    /** The entries that stay dirty, to absorb rewrites. */
    size_t keeps;
    Time timeout;

    Pool<Entry> entries;
    /** From a unit to its current entry. */
    IndexMap<uint32_t> newest;
    IndexLists queues;
    /** Chooses among the dirty entries. With none, the oldest goes first. */
    std::optional<Evictor> evictor;
    /** All entries, oldest first. Only flushes need it, so only if buffered.
     */
    IndexLists byAge;
    // The entries in each state.
    size_t dirty = 0;
    size_t filling = 0;
    size_t ready = 0;
    std::vector<size_t> readyByStream;
    uint64_t sequence = 0;
    /** Entries up to this one go to flash without waiting for company. */
    uint64_t forcedUpTo = 0;

    std::vector<BufferShare> shares;
    size_t lastShare;
    /** The writes that wait for room, in all of them. */
    size_t stalled = 0;
    /** Each with the last entry that it covers. */
    std::deque<std::pair<Request *, uint64_t>> flushes;
    std::vector<UnitWrite> outgoing;
    Time lastWrite = 0;
    Time timerAt = Never;
    bool holding = false;
};

} // namespace gemflash
