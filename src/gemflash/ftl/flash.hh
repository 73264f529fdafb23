#pragma once

#include <boost/intrusive/list.hpp>

#include "gemflash/core/pool.hh"
#include "gemflash/ftl/space.hh"
#include "gemflash/media/backend.hh"

namespace gemflash
{

/** Turns groups and slots into operations on real blocks, around bad ones. */
class Flash
{
  public:
    Flash(const Layout &shape, Space &tables, Backend &below, bool verifying);

    /** Where a group lies. */
    struct Site
    {
        uint32_t group;
        /** Its die's number in the drive, and then on its channel. */
        uint32_t die;
        uint32_t channel;
        uint32_t dieOnChannel;
        /** Its number among its die's groups. */
        uint32_t inDie;
    };

    Site siteOf(uint32_t group) const
    {
        const uint32_t die = layout.dieOf(group);
        const uint32_t channel = die / layout.diesPerChannel;
        return {group, die, channel, die - channel * layout.diesPerChannel,
                group - die * layout.groupsPerDie};
    }

    /** A read of one slot, which extend() may lengthen before send(). */
    FlashOp &read(const Site &site, uint32_t offset, FlashOp::Owner owner);
    FlashOp &read(Slot slot, FlashOp::Owner owner)
    {
        const uint32_t group = layout.groupOf(slot);
        return read(siteOf(group), slot - layout.slotAt(group, 0), owner);
    }
    /** False unless `slot` comes next in the same page. */
    bool extend(FlashOp &read, Slot slot) const;
    /** A program of the word line at `offset`, with no members yet. */
    FlashOp &program(const Site &site, uint32_t offset, FlashOp::Owner owner);
    /** `index` is the count of its members so far. */
    void addMember(const Site &site, FlashOp &program, uint32_t index,
                   Unit unit, uint32_t token, const Tag *tags);
    /** Makes a program take its page from `source`, inside the die. */
    void copyBack(FlashOp &program, Slot source) const;
    /** Null if the block has reached its endurance. */
    FlashOp *erase(uint32_t group, uint32_t plane);

    /** These two only save time. */
    void expect(uint32_t die) const
    {
        backend.expect(die / layout.diesPerChannel,
                       die % layout.diesPerChannel);
    }
    void send(FlashOp &op, Transaction::Priority priority);
    void dispatch()
    {
        if (sent) {
            sent = false;
            backend.dispatch();
        }
    }
    /** The operation is over. */
    void retire(FlashOp &op);
    /** Reads in flight for others than collection keep a group from erasure.
     */
    bool beingRead(uint32_t group) const;

    /** Swaps in spare blocks; if it cannot, keeps the good ones as spares. */
    bool repair(uint32_t group, uint64_t badPlanes);
    /**
     * Tells the dies which pages a starting state has programmed. `asFilled`:
     * nothing has changed since Space::fill().
     */
    void writeStartingState(bool asFilled);
    /** In verify mode, lets the dies make up the tags of those pages. */
    void offerStartingTags();

    const std::vector<uint32_t> &loads() const { return dieLoads; }
    size_t inFlight() const { return ops.inUse(); }
    void visit(Archive &archive);

    const bool verify;

  private:
    using Reads = boost::intrusive::list<
        FlashOp,
        boost::intrusive::member_hook<FlashOp, decltype(FlashOp::amongReads),
                                      &FlashOp::amongReads>,
        boost::intrusive::constant_time_size<false>>;

    void writeStartingState(uint32_t die, uint32_t from, uint32_t to);
    FlashOp &make(Transaction::Kind kind, FlashOp::Owner owner,
                  const Site &site, uint32_t offset);
    PageAddress addressOf(uint32_t group, SlotPlace place) const;
    uint32_t &blockOf(uint32_t group, uint32_t plane)
    {
        return blocks[size_t(group) * layout.planes + plane];
    }
    void startingTags(uint32_t group, PageAddress at, uint8_t *into) const;

    const Layout &layout;
    Space &space;
    Backend &backend;
    Pool<FlashOp> ops;
    /** By offset, in the first row of a group that is not SLC. */
    std::vector<SlotPlace> firstRow;
    /** Since the last dispatch. */
    bool sent = false;
    std::vector<uint32_t> dieLoads;
    /** By die. */
    std::vector<Reads> reads;
    /** By group, then plane. */
    FormulaTable<uint32_t> blocks;
    /** If not, a die's Nth group has block N, which saves a cache miss. */
    bool remapped = false;
    /** By die, then plane: good blocks whose groups were retired. */
    std::vector<std::vector<uint32_t>> spares;
};

} // namespace gemflash
