#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/intrusive/list_hook.hpp>

#include "gemflash/channel/transaction.hh"
#include "gemflash/media/tag.hh"
#include "gemflash/nand/die.hh"

namespace gemflash
{

/** A transaction, with what the FTL must remember about it. */
struct alignas(CacheLine) FlashOp : Transaction
{
    enum class Owner : uint8_t
    {
        Host,
        Map,
        Collection
    };

    /** A unit that is programmed, and its writer's name for it. */
    struct Member
    {
        Unit unit;
        uint32_t token;
    };

    /** When it left each stage of the controller; 0 for one skipped. */
    struct Passage
    {
        /** Never, if the controller has no such stages. */
        Time entered = Never;
        Time issued = 0;
        Time fetched = 0;
        Time encoded = 0;
        Time decoded = 0;
        Time delivered = 0;
    };

    uint32_t id = 0;
    uint32_t channel = 0;
    uint32_t group = 0;
    Owner owner = Owner::Host;
    /** The unit was lost earlier, so the read fails whatever flash gives. */
    bool lost = false;
    /** Set by the back end: the block reads so badly that it should move. */
    bool reclaim = false;
    /** Of a read: `count` units from `unit` on, for `token`. */
    uint32_t count = 0;
    Unit unit;
    uint64_t token = 0;
    Slot first;
    /** For the list of its die's reads, which leaves out collection's. */
    boost::intrusive::list_member_hook<
        boost::intrusive::link_mode<boost::intrusive::normal_link>>
        amongReads;
    Passage passage;
    boost::container::small_vector<Member, 1> members;
    /** In verify mode, one for each sector moved. */
    std::vector<Tag> tags;
};

/** What lies between the FTL and the dies. */
class Backend
{
  public:
    virtual ~Backend() = default;
    /** Nothing starts before dispatch(). A read that `failed` is lost. */
    virtual void enqueue(FlashOp &op) = 0;
    virtual void dispatch() = 0;
    /** An operation for that die comes soon. Saves only time. */
    virtual void expect(uint32_t /*channel*/, uint32_t /*die*/) const {}
    /** Dies are numbered channel by channel. */
    virtual Die &die(uint32_t index) const = 0;
};

} // namespace gemflash
