#pragma once

#include <boost/intrusive/list.hpp>

#include "gemflash/core/pool.hh"
#include "gemflash/media/block_table.hh"

namespace gemflash
{

/**
 * Makes flash operations from groups and slots, sends them to the back end,
 * and keeps track of those that are under way.
 */
class OpBuilder
{
  public:
    /** Where a group lies, worked out once for a series of operations. */
    struct Site
    {
        uint32_t group;
        uint32_t domain;
        /** The group's number among its domain's groups. */
        uint32_t inDomain;
        /** Meaningful only if the domain is one die. */
        uint32_t channel;
        uint32_t dieOnChannel;
    };

    /** Sees each program of data as it is sent. */
    class ProgramObserver
    {
      public:
        virtual ~ProgramObserver() = default;
        virtual void programSent(const FlashOp &program) = 0;
    };

    OpBuilder(const Geometry &shape, Backend &below, bool verifying);

    Site siteOf(uint32_t group) const
    {
        const uint32_t domain = geometry.domainOf(group);
        // The operations of a stripe each find their own die.
        const uint32_t die = domain;
        const uint32_t channel = die / geometry.diesPerChannel;
        return {group, domain, group - domain * geometry.groupsPerDomain,
                channel, die - channel * geometry.diesPerChannel};
    }

    /** A read of one slot, which extend() may lengthen before send(). */
    FlashOp &read(const Site &site, uint32_t offset, FlashOp::Owner owner,
                  Issuer issuer = DriveItself);
    FlashOp &read(Slot slot, FlashOp::Owner owner, Issuer issuer = DriveItself)
    {
        const uint32_t group = geometry.groupOf(slot);
        return read(siteOf(group), slot - geometry.slotAt(group, 0), owner,
                    issuer);
    }
    /** Adds `slot` to the read if it comes next in the same page. */
    bool extend(FlashOp &read, Slot slot) const;

    /** A program of the word line at `offset`, with no members yet. */
    FlashOp &program(const Site &site, uint32_t offset, FlashOp::Owner owner);
    /** Puts a unit in the word line's slot number `index`. */
    void addMember(FlashOp &program, uint32_t index,
                   const FlashOp::Member &member, const Tag *tags) const;
    /** Makes a program take its page from `source`, inside the die. */
    void copyBack(FlashOp &program, Slot source) const;

    /** Turns an operation, not yet sent, to the same place in the parity. */
    void aimAtParity(FlashOp &op) const;

    /** Null if the block has reached its endurance. */
    FlashOp *erase(uint32_t group, uint32_t lane);

    void send(FlashOp &op, Transaction::Priority priority);
    /** Starts what has been sent. */
    void dispatch()
    {
        if (sent) {
            sent = false;
            backend.dispatch();
        }
    }
    /** Takes back an operation that has finished. */
    void retire(FlashOp &op);

    /** Someone other than collection reads it, so it must not be erased. */
    bool beingRead(uint32_t group) const;
    /** The operations queued or running in the domain. */
    uint32_t load(uint32_t domain) const { return loads[domain]; }
    bool made(const FlashOp &op) const
    {
        return op.id < pool.size() && &pool[op.id] == &op;
    }
    size_t inFlight() const { return pool.inUse(); }

    const Geometry &geometry;
    Backend &backend;
    /** Operations carry a tag for each sector. */
    const bool verify;
    BlockTable blocks;
    ProgramObserver *programObserver = nullptr;

  private:
    using Reads = boost::intrusive::list<
        FlashOp,
        boost::intrusive::member_hook<FlashOp, decltype(FlashOp::amongReads),
                                      &FlashOp::amongReads>,
        boost::intrusive::constant_time_size<false>>;

    FlashOp &make(Transaction::Kind kind, FlashOp::Owner owner,
                  const Site &site, uint32_t offset);

    /** Only an extension's FTL comes here, and its guard adds the name. */
    [[noreturn]] void refuseAim(uint32_t group, uint32_t offset) const;
    /** Sets the operation's channel, die and block, given its plane. */
    void aimAtMember(FlashOp &op, const Site &site, uint32_t member) const;

    Pool<FlashOp> pool;
    /** The places of a normal group's first row, which spare two divisions. */
    std::vector<SlotPlace> firstRow;
    /** Something has been sent since the last dispatch. */
    bool sent = false;
    // Both are by domain.
    std::vector<uint32_t> loads;
    std::vector<Reads> reads;
};

} // namespace gemflash
